// Products and roots of the small square matrices that WCT works with, row-major.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "simd.h"
#include "style/formulas.h"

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
    const int tiled = count / tile * tile;
    for (int row = 0; row < tiled; row += tile) multiply_tile<C, tile>(rows, matrix, row, finish);
    for (int row = tiled; row < count; ++row) multiply_tile<C, 1>(rows, matrix, row, finish);
}

template <int C>
Matrix<C> product(const float* a, const float* b, float scale = 1) {
    Matrix<C> result;
    multiply<C>(a, C, b, [to = result.data(), scale](int i, int j, Floats v) { store(to + i * C + j, v * scale); });
    return result;
}

// (covariance + ridge I)^(-1/2)
template <int C>
Matrix<C> inverse_root(const Matrix<C>& covariance, float ridge) {
    double squares = 0;
    for (const float value : covariance) squares += double(value) * value;
    RootSteps steps(float(std::sqrt(squares)), ridge);

    Matrix<C> y, z{};
    for (int i = 0; i < C * C; ++i) y[i] = covariance[i] * (1 / steps.norm);
    for (int i = 0; i < C; ++i) y[i * C + i] += steps.ridge / steps.norm, z[i * C + i] = 1;
    while (steps.next()) {
        Matrix<C> step = product<C>(z.data(), y.data(), steps.cubic);
        for (int i = 0; i < C; ++i) step[i * C + i] += steps.linear;
        y = product<C>(y.data(), step.data());
        z = product<C>(step.data(), z.data());
    }
    for (float& value : z) value *= 1 / std::sqrt(steps.norm);
    return z;
}

}  // namespace surreal
