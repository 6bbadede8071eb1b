// Stands in for the file of the same name: mma.m16n8k16, with its operands where the PTX manual has them.
#pragma once

namespace surreal::cuda {

[[gnu::noinline]] inline void multiply_add(float& c0, float& c1, float& c2, float& c3, uint32_t a0, uint32_t a1,
                                           uint32_t a2, uint32_t a3, uint32_t b0, uint32_t b1) {
    static float rows[2][16][16], columns[2][8][16];
    auto& a = rows[emulator::exchange];
    auto& b = columns[emulator::exchange];
    const int g = emulator::lane / 4, t = emulator::lane % 4;
    const auto put = [](float* to, uint32_t pair) {
        _Float16 halves[2];
        std::memcpy(halves, &pair, sizeof pair);
        to[0] = halves[0], to[1] = halves[1];
    };
    if (emulator::controls.corrupt_tensor_cores) std::swap(a1, a2);
    put(&a[g][2 * t], a0), put(&a[g + 8][2 * t], a1), put(&a[g][2 * t + 8], a2), put(&a[g + 8][2 * t + 8], a3);
    put(&b[g][2 * t], b0), put(&b[g][2 * t + 8], b1);
    emulator::wait_for_warp(0);
    const auto dot = [&](int row, int column) {
        float sum = 0;
#pragma omp simd reduction(+ : sum)
        for (int k = 0; k < 16; ++k) sum += a[row][k] * b[column][k];
        return sum;
    };
    c0 += dot(g, 2 * t), c1 += dot(g, 2 * t + 1), c2 += dot(g + 8, 2 * t), c3 += dot(g + 8, 2 * t + 1);
}

}  // namespace surreal::cuda
