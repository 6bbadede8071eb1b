// The types that formulas on pixels are written in: a vector of pixels on the CPU, and one pixel in a CUDA thread.
#pragma once

#ifndef SURREAL_CUDA
#include "simd.h"
#else

#include <cmath>
#include <cstdint>

#include "portable.h"

namespace surreal {

using Floats = float;
using Doubles = double;
using Words = uint32_t;
using Ints = int32_t;

SURREAL_SHARED Floats splat(float value) { return value; }
SURREAL_SHARED Floats relu(Floats value) { return max(value, 0.f); }
SURREAL_SHARED Floats to_floats(Ints value) { return float(value); }
SURREAL_SHARED Floats log(Floats value) { return logf(value); }

}  // namespace surreal
#endif
