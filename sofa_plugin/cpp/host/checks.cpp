#include "host/checks.h"

#include <signal.h>
#include <sofa/core/behavior/BaseMechanicalState.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <span>

namespace surreal {
namespace {

using sofa::core::objectmodel::BaseObject;

// The numbers in one of an object's Data, if it has that, and they are of this type.
template <class T>
std::span<const T> numbers(const BaseObject& object, const char* name) {
    const auto* data = object.findData(name);
    const auto* type = data ? data->getValueTypeInfo() : nullptr;
    if (!type || !type->ValidInfo() || !type->SimpleLayout() || *type->ValueType()->type_info() != typeid(T)) return {};
    const void* value = data->getValueVoidPtr();
    if (!type->size(value)) return {};
    return {static_cast<const T*>(type->getValuePtr(value)), type->size(value)};
}

}  // namespace

void check_indices(sofa::simulation::Node& root) {
    for (const BaseObject* object : root.getTreeObjects<BaseObject>()) {
        // Engines may take their indices and their points from different meshes.
        if (!object->toVisualModel() && !object->toBaseLoader() && !object->toTopology()) continue;
        if (object->findData("n")) continue;  // a grid makes its own points
        const size_t points =
            std::max(numbers<SReal>(*object, "position").size(), numbers<SReal>(*object, "vertices").size()) / 3;
        for (const char* name : {"edges", "triangles", "quads", "tetrahedra", "hexahedra"}) {
            const auto indices = numbers<sofa::Index>(*object, name);
            if (points && !indices.empty() && std::ranges::max(indices) >= points)
                msg_error(object) << object->getPathName() << " has " << points << " points, but its " << name
                                  << " use number " << std::ranges::max(indices);
        }
    }
}

std::string find_diverged(sofa::simulation::Node& root) {
    for (const auto* state : root.getTreeObjects<sofa::core::behavior::BaseMechanicalState>())
        if (!std::ranges::all_of(numbers<SReal>(*state, "position"), [](SReal value) { return std::isfinite(value); }))
            return state->getPathName();
    return {};
}

void exit_on_crash(const std::string& line) {
    static std::string last_words;
    static char stack[1 << 16];  // the crash may be a stack overflow
    last_words = line;
    const stack_t alternative{stack, 0, sizeof stack};
    sigaltstack(&alternative, nullptr);
    struct sigaction action = {};
    action.sa_flags = SA_ONSTACK;
    action.sa_handler = [](int) {
        [[maybe_unused]] const auto written = write(STDERR_FILENO, last_words.data(), last_words.size());
        _exit(1);
    };
    for (const int number : {SIGSEGV, SIGBUS, SIGFPE, SIGABRT}) sigaction(number, &action, nullptr);
}

}  // namespace surreal
