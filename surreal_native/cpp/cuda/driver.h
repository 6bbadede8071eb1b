// The thread's context, which CUDA's runtime can neither tell nor clear. The driver is loaded by then, not linked.
#pragma once

#include <cuda.h>
#include <dlfcn.h>

namespace surreal::cuda {

template <class Function>
Function* from_driver(const char* name) {
    void* driver = dlopen("libcuda.so.1", RTLD_NOW);
    return reinterpret_cast<Function*>(driver ? dlsym(driver, name) : nullptr);
}

// Null in a thread that has not used a GPU.
inline CUcontext current_context() {
    static const auto get = from_driver<CUresult(CUcontext*)>("cuCtxGetCurrent");
    CUcontext context = nullptr;
    return get && get(&context) == CUDA_SUCCESS ? context : nullptr;
}

inline void set_context(CUcontext context) {
    static const auto set = from_driver<CUresult(CUcontext)>("cuCtxSetCurrent");
    if (set) set(context);
}

}  // namespace surreal::cuda
