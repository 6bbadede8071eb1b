// A view of an image that someone else owns.
#pragma once

#include <cstddef>
#include <cstdint>

#include "portable.h"

namespace surreal {

template <class T>
struct ImageView {
    T* data = nullptr;
    int height = 0, width = 0, channels = 1;

    SURREAL_SHARED T* row(int y) const { return data + size_t(y) * width * channels; }
    SURREAL_SHARED T* pixel(int y, int x) const { return row(y) + size_t(x) * channels; }
    SURREAL_SHARED T& operator()(int y, int x) const { return *pixel(y, x); }
    SURREAL_SHARED T& nearest(int y, int x) const { return *pixel(clamp(y, 0, height - 1), clamp(x, 0, width - 1)); }
    SURREAL_SHARED bool contains(int y, int x) const { return y >= 0 && y < height && x >= 0 && x < width; }
};

using Frame = ImageView<const uint8_t>;  // RGB, top row first

}  // namespace surreal
