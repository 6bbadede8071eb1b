#pragma once

#include "vision/guided.h"

namespace surreal::cuda {

// Does not wait for the GPU. It raises the flag, if there is one, where the images are not finite.
void queue_guided_filter(const GuidedJob& job, int* spoiled = nullptr);

}  // namespace surreal::cuda
