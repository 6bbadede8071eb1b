#include "cuda/dlpack.h"

#include <optional>
#include <string_view>

#include "bindings.h"

namespace surreal::cuda {
namespace {

constexpr std::string_view kinds = "iuf???b";  // by DLPack's type codes
constexpr const char *unused = "dltensor", *used = "used_dltensor";

struct Loan {
    Array array;
    DLPackTensor tensor;
};

}  // namespace

Array borrow(const py::object& owner) {
    if (py::isinstance<Array>(owner)) {
        // Nobody tells us on which stream the taker of a lent array may be writing to it.
        const Array array = owner.cast<Array>();
        if (array.lent()) without_gil([] { check(cudaDeviceSynchronize()); }, array.device);
        return array;
    }
    const int device = owner.attr("__dlpack_device__")()[py::int_(1)].cast<int>();
    const OnDevice on_device(device);  // PyTorch lends only from the current one
    const auto ours = without_gil([] { return reinterpret_cast<uintptr_t>(stream()); });
    const py::object capsule = owner.attr("__dlpack__")(py::arg("stream") = ours);
    auto* tensor = static_cast<DLPackTensor*>(PyCapsule_GetPointer(capsule.ptr(), unused));
    if (!tensor) throw py::error_already_set();
    require(tensor->device_id == device, "it is not on the GPU that it names");
    require(tensor->code < kinds.size() && kinds[tensor->code] != '?' && tensor->lanes == 1 && tensor->bits % 8 == 0,
            "NumPy has no such type of number");

    Array array;
    array.device = device;
    array.type = {kinds[tensor->code], tensor->bits / 8};
    array.pack({tensor->shape, tensor->shape + tensor->ndim});
    if (tensor->strides) array.strides.assign(tensor->strides, tensor->strides + tensor->ndim);
    array.first = static_cast<char*>(tensor->data) + tensor->byte_offset;
    require(array.type.bytes > 0 && reinterpret_cast<uintptr_t>(array.first) % array.type.bytes == 0,
            "its elements are not aligned");
    PyCapsule_SetName(capsule.ptr(), used);
    array.borrowed = std::shared_ptr<DLPackTensor>(tensor, [device](DLPackTensor* done) {
        {
            std::optional<py::gil_scoped_release> release;  // this may be a call's long wait, and on any thread
            if (Py_IsInitialized() && PyGILState_Check()) release.emplace();
            clean_up(device, synchronize);
        }
        if (done->deleter) done->deleter(done);
    });
    return array;
}

py::capsule lend(const Array& array) {
    without_gil(
        [&] {
            synchronize();
            if (array.own) array.own->lend();
        },
        array.device);
    auto* loan = new Loan{array, {}};
    loan->tensor = {.data = array.first,
                    .device_type = DLPackTensor::on_cuda,
                    .device_id = array.device,
                    .ndim = int32_t(array.ndim()),
                    .code = uint8_t(kinds.find(array.type.kind)),
                    .bits = uint8_t(8 * array.type.bytes),
                    .lanes = 1,
                    .shape = loan->array.lengths.data(),
                    .strides = loan->array.strides.data(),
                    .byte_offset = 0,
                    .context = loan,
                    .deleter = [](DLPackTensor* tensor) { delete static_cast<Loan*>(tensor->context); }};
    return py::capsule(&loan->tensor, unused, [](PyObject* capsule) {
        if (!PyCapsule_IsValid(capsule, unused)) return;  // the taker has renamed it, and calls the deleter
        auto* tensor = static_cast<DLPackTensor*>(PyCapsule_GetPointer(capsule, unused));
        tensor->deleter(tensor);
    });
}

}  // namespace surreal::cuda
