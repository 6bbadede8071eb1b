// What the bindings share. surreal_native checks the user's input; the checks here only keep memory safe.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "picture.h"

namespace surreal {

namespace py = pybind11;

template <class T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast>;

inline void require(bool condition, const char* what) {
    if (!condition) throw py::value_error(what);
}

inline Frame frame_of(const Array<uint8_t>& array) {
    require(array.ndim() == 3 && array.shape(2) == 3 && array.size() > 0, "a frame is (H, W, 3)");
    return {array.data(), int(array.shape(0)), int(array.shape(1)), 3};
}

void bind_style(py::module_& module);
void bind_vision(py::module_& module);

}  // namespace surreal
