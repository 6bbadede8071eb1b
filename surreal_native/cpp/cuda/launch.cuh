// Launching kernels on the core's stream.
#pragma once

#include "cuda/memory.h"

namespace surreal::cuda {

constexpr int warp_size = 32;
constexpr unsigned whole_warp = 0xffffffff;

template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), dim3 grid, dim3 block, const Arguments&... arguments) {
    if (grid.x == 0) return;
    cudaLaunchConfig_t configuration{};
    configuration.gridDim = grid, configuration.blockDim = block, configuration.stream = stream();
    check(cudaLaunchKernelEx(&configuration, kernel, arguments...));
}

template <class Body>
__global__ __launch_bounds__(8 * warp_size) void visit_pixels(int height, int width,
                                                              const __grid_constant__ Body body) {
    const int y = blockIdx.y * blockDim.y + threadIdx.y, x = blockIdx.x * blockDim.x + threadIdx.x;
    if (y < height && x < width) body(y, x);
}

// Calls body(y, x) on the GPU. Whatever it captures is copied there, so it captures views, never `this`.
template <class Body>
void each_pixel(int height, int width, const Body& body) {
    launch(visit_pixels<Body>, dim3(blocks(width, warp_size), blocks(height, 8)), dim3(warp_size, 8), height, width,
           body);
}

template <class T, class Body>
void each_pixel(const ImageView<T>& image, const Body& body) {
    each_pixel(image.height, image.width, body);
}

// What any thread may set to 1.
class Flag {
  public:
    Flag() { value_.clear(); }
    int* data() const { return value_.data(); }

    bool raised() const {
        int value = 0;
        value_.read({&value, 1});
        return value != 0;
    }

  private:
    Buffer<int> value_{1};
};

}  // namespace surreal::cuda
