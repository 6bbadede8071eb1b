// What lets one piece of code serve both the CPU's kernels and CUDA's.
#pragma once

#ifdef __CUDACC__
#define SURREAL_SHARED __host__ __device__ __forceinline__
#else
#define SURREAL_SHARED __attribute__((always_inline)) inline
#endif

#if defined(__CUDA_ARCH__)
#define SURREAL_UNROLL _Pragma("unroll")
#define SURREAL_NO_UNROLL _Pragma("unroll 1")
#elif defined(__CUDACC__)
#define SURREAL_UNROLL
#define SURREAL_NO_UNROLL
#else
#define SURREAL_UNROLL _Pragma("GCC unroll 64")
#define SURREAL_NO_UNROLL
#endif

namespace surreal {

// For numbers and for vectors of them. Unlike std::min they take values, so device code can pass them a constant.
template <class V>
SURREAL_SHARED V min(V a, V b) {
    return a < b ? a : b;
}

template <class V>
SURREAL_SHARED V max(V a, V b) {
    return a > b ? a : b;
}

template <class V>
SURREAL_SHARED V clamp(V value, V low, V high) {
    return surreal::min(surreal::max(value, low), high);
}

SURREAL_SHARED constexpr int round_up(int value, int step) { return (value + step - 1) / step * step; }

SURREAL_SHARED constexpr int blocks(int length, int size) { return (length + size - 1) / size; }

}  // namespace surreal
