// Running sums across the threads of a block, always added in the same order.
#pragma once

#include <array>

#include "cuda/launch.cuh"

namespace surreal::cuda {

// Each thread gets the sums of its own values and of those of the threads before it; so the last one gets the totals.
// The block has one dimension, and all its threads must call this.
template <int Threads, class T, size_t N>
__device__ __forceinline__ std::array<T, N> running_sums(std::array<T, N> values) {
    __shared__ T totals[Threads / warp_size][N];
    const int lane = threadIdx.x % warp_size, warp = threadIdx.x / warp_size;
    SURREAL_UNROLL for (int shift = 1; shift < warp_size; shift *= 2) {
        SURREAL_UNROLL for (size_t i = 0; i < N; ++i) {
            values[i] += T(lane >= shift) * __shfl_up_sync(whole_warp, values[i], shift);
        }
    }
    __syncthreads();  // the call before this one has read its totals
    if (lane == warp_size - 1) {
        SURREAL_UNROLL for (size_t i = 0; i < N; ++i) totals[warp][i] = values[i];
    }
    __syncthreads();
    for (int other = 0; other < warp; ++other) {
        SURREAL_UNROLL for (size_t i = 0; i < N; ++i) values[i] += totals[other][i];
    }
    return values;
}

}  // namespace surreal::cuda
