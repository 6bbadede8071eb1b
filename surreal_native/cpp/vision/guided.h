// The guided filter. vision/guided_python.py is the twin.
#pragma once

#include <variant>

#include "vision/planes.h"

namespace surreal {

// Bytes, which are read as /255, or floats. Rows are `stride` values apart.
struct Image {
    std::variant<const uint8_t*, const float*> data;
    int height, width, channels;
    size_t stride;

    static Image of(const Planes& planes, int plane) {
        return {planes.row(plane), planes.height(), planes.width(), 1, planes.row_stride()};
    }
};

// The guide has 1 or 3 channels, and the result the source's shape. Returns whether guide and source are finite.
bool guided_filter(const Image& guide, const Image& source, int radius, double eps, int subsample, float* result,
                   size_t result_stride);

}  // namespace surreal
