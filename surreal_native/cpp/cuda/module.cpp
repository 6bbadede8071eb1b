// The CUDA core as a Python module: the operations of the CPU's, on arrays that are on the GPU.
#include "bindings.h"
#include "cuda/dlpack.h"
#include "cuda/pixels.h"

namespace surreal {
namespace {

using Shape = std::vector<int64_t>;

cuda::Type type_of(const py::dtype& dtype) { return {dtype.kind(), int(dtype.itemsize())}; }
py::dtype dtype_of(const Pixels& array) { return py::dtype(array.type.kind + std::to_string(array.type.bytes)); }

Pixels resampled_as(const Pixels& array, int64_t height, int64_t width, int step, cuda::Type type) {
    require((array.ndim() == 2 || array.ndim() == 3) && array.size() > 0 && height > 0 && width > 0 && step > 0,
            "an image is (H, W) or (H, W, C)");
    Shape shape = array.lengths;
    shape[0] = height, shape[1] = width;
    return without_gil(
        [&] {
            const Pixels result(type, shape);
            cuda::resample(array, step, result);
            return result;
        },
        array.device);
}

Pixels resampled(const Pixels& array, int64_t height, int64_t width, int step) {
    return resampled_as(array, height, width, step, array.type);
}

Pixels packed_as(const Pixels& array, cuda::Type type) {
    return array.type == type && array.contiguous() ? array
                                                    : resampled_as(array, array.shape(0), array.shape(1), 1, type);
}

Pixels upload(const py::array& values) {
    require(values.flags() & py::array::c_style, "only contiguous arrays are uploaded");
    const cuda::Type type = type_of(values.dtype());
    const Shape shape(values.shape(), values.shape() + values.ndim());
    return without_gil([&] {
        const Pixels array(type, shape);
        cuda::upload(array.first, values.data(), array.bytes());
        return array;
    });
}

py::array download(const py::object& self, const py::args&, const py::kwargs&) {
    const Pixels array = cuda::borrow(self);
    const Pixels packed = packed_as(array, array.type);
    py::array values(dtype_of(array), array.lengths);
    without_gil([&, to = values.mutable_data()] { cuda::download(to, packed.first, packed.bytes()); }, array.device);
    return values;
}

Pixels reshape(const Pixels& array, const Shape& shape) {
    Pixels result = packed_as(array, array.type);
    result.pack(shape);
    require(result.size() == array.size() && std::ranges::all_of(shape, [](int64_t length) { return length > 0; }),
            "the new shape has another size");
    return result;
}

template <class T>
Pixels look_up(const Pixels& labels, const Array<int64_t>& known, const py::array_t<T, py::array::c_style>& values) {
    require(values.size() == known.size() + 1, "a value for each known label, and one for the others");
    const LabelValues map = labels_of(labels);
    const auto [result, out] = new_image<T>(labels.lengths);
    without_gil([&] {
        cuda::look_up<T>(map, {known.data(), size_t(known.size())}, {values.data(), size_t(values.size())}, out);
    });
    return result;
}

bool any(const Pixels& mask) {
    require(mask.ndim() == 2, "a mask is (H, W)");
    const cuda::OnDevice on_device(mask.device);
    return without_gil([map = image_view_of<uint8_t>(mask)] { return cuda::any(map); });
}

Pixels keep_unchanged(const Pixels& frame, const Pixels& stylized, const Pixels& smooth) {
    require(frame.lengths == stylized.lengths && frame.lengths == smooth.lengths, "three images of one size");
    const auto [result, out] = new_frame(frame_of(frame));
    without_gil([&] { cuda::keep_unchanged(frame_of(frame), frame_of(stylized), image_view_of<float>(smooth), out); });
    return result;
}

Pixels keep_border(const Pixels& restored, const Pixels& frame, int level) {
    require(frame.lengths == restored.lengths, "two frames of one size");
    const auto [result, out] = new_frame(frame_of(frame));
    without_gil([&] { cuda::keep_border(frame_of(restored), frame_of(frame), level, out); });
    return result;
}

Pixels apply_curves(const Pixels& pixels, const py::array_t<uint8_t, py::array::c_style>& tables,
                    const std::optional<Pixels>& which) {
    require(tables.size() > 0 && tables.size() % (3 * 256) == 0, "tables with a curve for each channel");
    const Frame frame = frame_of(pixels);
    const auto rows = map_of<uint8_t>(which, frame);
    const auto [result, out] = new_frame(frame);
    without_gil([&] { cuda::apply_curves(frame, {tables.data(), size_t(tables.size())}, rows, out); });
    return result;
}

void bind_arrays(py::module_& module) {
    py::class_<Pixels>(module, "DeviceArray", py::module_local(), "An array on the GPU. np.asarray downloads it.")
        .def_property_readonly("shape", [](const Pixels& array) { return py::tuple(py::cast(array.lengths)); })
        .def_property_readonly("dtype", &dtype_of)
        .def_property_readonly("ndim", &Pixels::ndim)
        .def_property_readonly("size", &Pixels::size)
        .def("reshape", &reshape)
        .def("copy", [](const Pixels& array) { return resampled(array, array.shape(0), array.shape(1), 1); })
        .def("any", &any)
        .def("__array__", &download)
        .def("__dlpack_device__",
             [](const Pixels& array) { return std::pair(cuda::DLPackTensor::on_cuda, array.device); })
        .def("__dlpack__", [](const Pixels& array, const py::kwargs& wishes) {
            const py::object device = wishes.attr("get")("dl_device"), copy = wishes.attr("get")("copy");
            if (!device.is_none() && !device.equal(py::make_tuple(cuda::DLPackTensor::on_cuda, array.device)))
                throw py::buffer_error("this array stays on its GPU; np.asarray downloads it");
            return cuda::lend(py::bool_(copy) ? resampled(array, array.shape(0), array.shape(1), 1) : array);
        });
    module.def("upload", &upload);
    module.def("borrow", &cuda::borrow);
    module.def("packed", [](const Pixels& array, const py::dtype& dtype) { return packed_as(array, type_of(dtype)); });
    module.def("resampled", &resampled);
    module.def("look_up", &look_up<uint8_t>).def("look_up", &look_up<float>);
    module.def("keep_unchanged", &keep_unchanged);
    module.def("keep_border", &keep_border);
    module.def("apply_curves", &apply_curves);
}

void translate(std::exception_ptr thrown) {
    const auto raise = [](const char* name, const std::exception& error) {
        py::set_error(py::module_::import("surreal_native.errors").attr(name), error.what());
    };
    try {
        std::rethrow_exception(thrown);
    } catch (const cuda::OutOfMemory& error) {
        raise("OutOfMemoryError", error);
    } catch (const cuda::Failure& error) {
        raise("UnavailableError", error);
    }
}

}  // namespace
}  // namespace surreal

PYBIND11_MODULE(_core_cuda, module) {
    using namespace surreal;
    py::register_local_exception_translator(&translate);
    module.def("device_count", [] {
        try {
            return cuda::device_count();
        } catch (const cuda::Absent&) {
            return 0;
        }
    });
    module.def("current_device", &cuda::current_device);
    module.def("device_name", &cuda::device_name);
    module.def("call_on", [](int device, const py::function& function) {
        const cuda::OnDevice on_device(device);
        return function();
    });
    module.def("synchronize", [] { without_gil(cuda::synchronize); });
    bind_arrays(module);
    bind_style(module);
    bind_vision(module);
}
