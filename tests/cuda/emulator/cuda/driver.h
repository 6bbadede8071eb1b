// In the place of the core's header of this name.
#pragma once

#include <cuda.h>

namespace surreal::cuda {

CUcontext current_context();
void set_context(CUcontext context);

}  // namespace surreal::cuda
