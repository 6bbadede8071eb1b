// What the bindings share. They serve the CPU's modules, whose images are NumPy arrays, and CUDA's, whose images
// are on the device. surreal_native checks the user's input; the checks here only keep memory safe.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "image_view.h"
#include "style/label_map.h"

#ifdef SURREAL_CUDA
#include "cuda/array.h"
#endif

namespace surreal {

namespace py = pybind11;

// Tables and weights are on the host for every back end.
template <class T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast>;

#ifdef SURREAL_CUDA
using Pixels = cuda::Array;

template <class T>
bool holds(const Pixels& array) {
    return array.type == cuda::Type::of<T>() && array.contiguous() && array.device == cuda::current_device();
}

template <class Work>
auto without_gil(const Work& work, int device = cuda::current_device()) {
    const py::gil_scoped_release release;
    const cuda::Turn turn(device);
    return work();
}

template <class T>
Pixels new_pixels(const std::vector<int64_t>& shape) {
    return without_gil([&] { return Pixels(cuda::Type::of<T>(), shape); });
}
#else
using Pixels = py::array;

template <class T>
bool holds(const Pixels& array) {
    return py::isinstance<Array<T>>(array);
}

template <class Work>
auto without_gil(const Work& work) {
    const py::gil_scoped_release release;
    return work();
}

template <class T>
Pixels new_pixels(const std::vector<int64_t>& shape) {
    return Array<T>(shape);
}
#endif

inline void require(bool condition, const char* what) {
    if (!condition) throw py::value_error(what);
}

template <class T>
ImageView<const T> image_view_of(const Pixels& array) {
    require(holds<T>(array) && (array.ndim() == 2 || array.ndim() == 3) && array.size() > 0,
            "an image is contiguous, of the right type, in the right place, and (H, W) or (H, W, C)");
    return {static_cast<const T*>(array.data()), int(array.shape(0)), int(array.shape(1)),
            array.ndim() == 3 ? int(array.shape(2)) : 1};
}

inline Frame frame_of(const Pixels& array) {
    const Frame frame = image_view_of<uint8_t>(array);
    require(frame.channels == 3, "a frame is (H, W, 3)");
    return frame;
}

inline void require_map(const Pixels& array, const Frame& frame) {
    require(array.ndim() == 2 && array.shape(0) == frame.height && array.shape(1) == frame.width,
            "a map has the frame's size");
}

// One that may be absent, and then has no data.
template <class T>
ImageView<const T> map_of(const std::optional<Pixels>& array, const Frame& frame) {
    if (!array) return {};
    require_map(*array, frame);
    return image_view_of<T>(*array);
}

inline LabelValues labels_of(const Pixels& array) {
    require(array.ndim() == 2, "labels are (H, W)");
    if (holds<uint8_t>(array)) return image_view_of<uint8_t>(array);
    if (holds<uint16_t>(array)) return image_view_of<uint16_t>(array);
    if (holds<int32_t>(array)) return image_view_of<int32_t>(array);
    return image_view_of<int64_t>(array);
}

// A new array, and a view of it to fill without the GIL.
template <class T>
std::pair<Pixels, ImageView<T>> new_image(const std::vector<int64_t>& shape) {
    Pixels array = new_pixels<T>(shape);
    return {
        array,
        {static_cast<T*>(array.mutable_data()), int(shape[0]), int(shape[1]), shape.size() == 3 ? int(shape[2]) : 1}};
}

inline auto new_frame(const Frame& like) { return new_image<uint8_t>({like.height, like.width, 3}); }

void bind_style(py::module_& module);
void bind_vision(py::module_& module);

}  // namespace surreal
