// The tensor cores' one instruction that we use.
#pragma once

#include <cstdint>

namespace surreal::cuda {

// C (16×8 floats) += A (16×16 halves) × B (16×8 halves), by a whole warp. A register holds two neighbouring halves.
// With g = lane / 4 and t = lane % 4, a thread has:
//   a0, a1    A's rows g and g + 8, at columns 2t and 2t + 1;  a2, a3 the same, 8 columns on
//   b0        B's column g, at rows 2t and 2t + 1;             b1 the same, 8 rows on
//   c0, c1    C's row g, at columns 2t and 2t + 1;             c2, c3 the same, 8 rows on
__device__ __forceinline__ void multiply_add(float& c0, float& c1, float& c2, float& c3, uint32_t a0, uint32_t a1,
                                             uint32_t a2, uint32_t a3, uint32_t b0, uint32_t b1) {
#if __CUDA_ARCH__ >= 800
    asm volatile(
        "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
        : "+f"(c0), "+f"(c1), "+f"(c2), "+f"(c3)
        : "r"(a0), "r"(a1), "r"(a2), "r"(a3), "r"(b0), "r"(b1));
#else  // Turing takes it in two halves
    asm volatile(
        "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5}, {%8}, {%0,%1,%2,%3};\n"
        "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%6,%7}, {%9}, {%0,%1,%2,%3};"
        : "+f"(c0), "+f"(c1), "+f"(c2), "+f"(c3)
        : "r"(a0), "r"(a1), "r"(a2), "r"(a3), "r"(b0), "r"(b1));
#endif
}

}  // namespace surreal::cuda
