// Products and roots of the small square matrices that WCT works with, row-major.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "simd.h"

namespace surreal {

template <int C>
struct alignas(64) Matrix : std::array<float, C * C> {};

// Count rows of C values times a C×C matrix. Each vector of the product goes to finish(row, column, values).
template <int C, int Count, class Finish>
void multiply_tile(const float* rows, const float* matrix, int first, Finish finish) {
    constexpr int vectors = std::min(C / lanes, Count == 1 ? 4 : 2);
    for (int column = 0; column < C; column += vectors * lanes) {
        Floats sums[Count][vectors] = {};
        _Pragma("GCC unroll 2") for (int k = 0; k < C; ++k) {
            SURREAL_UNROLL for (int i = 0; i < Count; ++i) {
                SURREAL_UNROLL for (int j = 0; j < vectors; ++j) sums[i][j] +=
                    rows[(first + i) * C + k] * load(matrix + k * C + column + j * lanes);
            }
        }
        SURREAL_UNROLL for (int i = 0; i < Count; ++i) {
            SURREAL_UNROLL for (int j = 0; j < vectors; ++j) finish(first + i, column + j * lanes, sums[i][j]);
        }
    }
}

template <int C, class Finish>
void multiply(const float* rows, int count, const float* matrix, Finish finish) {
    constexpr int tile = registers / 4;
    int row = 0;
    for (; row + tile <= count; row += tile) multiply_tile<C, tile>(rows, matrix, row, finish);
    for (; row < count; ++row) multiply_tile<C, 1>(rows, matrix, row, finish);
}

template <int C>
Matrix<C> product(const float* a, const float* b, float scale = 1) {
    Matrix<C> result;
    multiply<C>(a, C, b, [to = result.data(), scale](int i, int j, Floats v) { store(to + i * C + j, v * scale); });
    return result;
}

// (covariance + ridge I)^(-1/2), by the coupled Newton-Schulz iteration. The ridge bounds the eigenvalues from below,
// so each step can be scaled for the fastest convergence (Chen and Chow 2014) and their number is known: about ten.
template <int C>
Matrix<C> inverse_root(const Matrix<C>& covariance, float ridge) {
    double squares = 0;
    for (const float value : covariance) squares += double(value) * value;
    const double size = std::sqrt(squares);
    ridge = std::max(ridge, float(1e-6 * size));  // below this, rounding could make an eigenvalue negative
    const double norm = 1.05 * (size + ridge);

    Matrix<C> y, z{};
    for (int i = 0; i < C * C; ++i) y[i] = covariance[i] * float(1 / norm);
    for (int i = 0; i < C; ++i) y[i * C + i] += float(ridge / norm), z[i * C + i] = 1;
    for (double low = 0.8 * std::sqrt(ridge / norm); low < 1 - 1e-6;) {
        const double scale = std::sqrt(3 / (1 + low + low * low));
        Matrix<C> step = product<C>(z.data(), y.data(), float(-0.5 * scale * scale * scale));
        for (int i = 0; i < C; ++i) step[i * C + i] += float(1.5 * scale);
        y = product<C>(y.data(), step.data());
        z = product<C>(step.data(), z.data());
        low *= 0.5 * scale * (3 - scale * scale * low * low);
    }
    for (float& value : z) value *= float(1 / std::sqrt(norm));
    return z;
}

}  // namespace surreal
