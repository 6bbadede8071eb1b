// The core as a Python module.
#include "bindings.h"
#include "threads.h"

namespace {

// Best first. The names are those of the modules that CMake builds.
std::vector<std::string> instruction_sets() {
    std::vector<std::string> sets;
#ifdef __x86_64__
    const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    const bool avx512 = avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl") &&
                        __builtin_cpu_supports("avx512vnni");
    if (avx512) sets.push_back("avx512");
    if (avx2) sets.push_back("avx2");
#endif
    sets.push_back("baseline");
    return sets;
}

}  // namespace

PYBIND11_MODULE(SURREAL_MODULE, module) {
    module.def("instruction_sets", &instruction_sets);
    module.def("worker_count", &surreal::worker_count);
    surreal::bind_style(module);
    surreal::bind_vision(module);
}
