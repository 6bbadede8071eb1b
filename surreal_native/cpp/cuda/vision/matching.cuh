// Cost-volume filtering on the GPU: the volume is never in memory.
#pragma once

#include <array>

#include "cuda/memory.h"

namespace surreal::cuda {

// Each pixel's best disparity.
struct Matches {
    Plane<float> whole, fine;
};

// Of the left view, and of the right one.
std::array<Matches, 2> match_views(const Frame& left, const Frame& right, int low, int high);

}  // namespace surreal::cuda
