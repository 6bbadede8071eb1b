// Included before each CUDA source, so that the host's compiler takes its kernels. threads.cpp runs them.
#pragma once

#include <cuda_runtime.h>

#include <cmath>
#include <cstdint>
#include <cstring>
#include <functional>

#undef __shared__
#undef __grid_constant__
#undef __launch_bounds__
#undef __forceinline__
#define __shared__ static
#define __grid_constant__
#define __launch_bounds__(...)
#define __forceinline__ inline  // forcing it would take the compiler minutes

inline uint3 threadIdx, blockIdx;
inline dim3 blockDim, gridDim;

namespace emulator {

// What the tests set and read, through ctypes.
struct Controls {
    int64_t reverse;               // runs blocks, warps and lanes from last to first
    int64_t corrupt_tensor_cores;  // as if the GPU laid their operands out in another way
    int64_t memory_limit, memory_used;
    int64_t uploaded, downloaded, launches, replays;
    int64_t opened;          // a bit for each device that has been made current
    int64_t refuse_devices;  // a bit for each on which nothing can be made
};
extern "C" __attribute__((visibility("default"))) Controls controls;

cudaError_t launch(const cudaLaunchConfig_t& configuration, std::function<void()> kernel);
void run_grid(dim3 grid, dim3 block, const std::function<void()>& kernel);

// All threads of the block, or of the warp, must come to the same line.
void wait_for_block(int line);
void wait_for_warp(int line);

inline int lane;
// 0 or 1 in turn: while a warp's last lanes still read one exchange, its first ones write the next.
inline int exchange;

template <class T>
T from_lane(T value, int other, int line) {
    static T values[2][32];
    T* all = values[exchange];
    all[lane] = value;
    wait_for_warp(line);
    return other < 0 ? value : all[other];
}

}  // namespace emulator

#define cudaLaunchKernelEx launch_on_host
template <class... Parameters, class... Arguments>
cudaError_t launch_on_host(const cudaLaunchConfig_t* configuration, void (*kernel)(Parameters...),
                           const Arguments&... arguments) {
    static_assert((sizeof(Parameters) + ...) <= 4096, "a kernel's parameters are too large");
    return emulator::launch(*configuration, [=] { kernel(arguments...); });
}

inline void __syncthreads(int line = __builtin_LINE()) { emulator::wait_for_block(line); }
inline void __syncwarp(int line = __builtin_LINE()) { emulator::wait_for_warp(line); }

template <class T>
T __shfl_up_sync(unsigned, T value, int shift, int line = __builtin_LINE()) {
    return emulator::from_lane(value, emulator::lane - shift, line);
}

template <class T>
T __shfl_xor_sync(unsigned, T value, int bits, int line = __builtin_LINE()) {
    return emulator::from_lane(value, emulator::lane ^ bits, line);
}

template <class T>
void atomicAdd(T* sum, std::type_identity_t<T> value) {
    *sum += value;
}

inline int atomicCAS(int* place, int expected, int value) {
    return __sync_val_compare_and_swap(place, expected, value);
}

inline int __popc(unsigned bits) { return __builtin_popcount(bits); }

inline unsigned __vcmpeq4(unsigned a, unsigned b) {
    unsigned equal = 0;
    for (unsigned byte = 0xff; byte; byte <<= 8) equal |= (a ^ b) & byte ? 0 : byte;
    return equal;
}

inline unsigned __vsadu4(unsigned a, unsigned b) {
    unsigned sum = 0;
    for (int shift = 0; shift < 32; shift += 8) sum += std::abs(int(a >> shift & 0xff) - int(b >> shift & 0xff));
    return sum;
}
