// A view of a picture that someone else owns.
#pragma once

#include <cstddef>
#include <cstdint>

namespace surreal {

template <class T>
struct Picture {
    T* data = nullptr;
    int height = 0, width = 0, channels = 1;

    T* row(int y) const { return data + size_t(y) * width * channels; }
};

using Frame = Picture<const uint8_t>;  // RGB, top row first

}  // namespace surreal
