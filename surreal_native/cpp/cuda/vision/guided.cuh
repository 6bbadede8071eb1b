#pragma once

#include "vision/guided.h"

namespace surreal::cuda {

// The guided filter of pictures that are known to be finite. It does not wait for the GPU.
void filter_finite(GuidedJob job);

}  // namespace surreal::cuda
