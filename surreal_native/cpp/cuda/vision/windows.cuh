// Means over square windows in double precision, with nothing in between written to memory. Windows end at the border.
//
// A block walks down a strip of the image. Each thread keeps, for the rows in the window, the sum of the column that
// enters the window at its pixel less that of the column that leaves; running sums across the block then give the
// windows. The block's first threads are helpers, which hold the rest of the strip's first window.
#pragma once

#include "cuda/scan.cuh"
#include "vision/filters.h"

namespace surreal::cuda {

constexpr int window_threads = 256;

struct Strips {
    int height, width, radius;
    int helpers, rows;  // of a block
};

template <int N, class Terms, class Take>
__global__ __launch_bounds__(window_threads, 2) void walk_strips(Strips strips, Terms terms, Take take) {
    const int height = strips.height, width = strips.width, radius = strips.radius, thread = threadIdx.x;
    const int left = blockIdx.x * (window_threads - strips.helpers), x = left + thread - strips.helpers;
    const bool helper = thread < strips.helpers;
    const int first = helper ? max(left - radius, 0) + thread : x + radius, step = max(strips.helpers, 1);
    const int end = min(helper ? left + radius : first + 1, width);
    const bool leaves = x > left && x < width && x > radius;

    std::array<double, N> sums{};
    const auto move = [&](int y, double sign) {
        const auto add = [&](int column, bool counts, double factor) {
            // With no branch, the loads of both columns are under way at once.
            const std::array<double, N> values = terms(clamp(y, 0, height - 1), clamp(column, 0, width - 1));
            factor = counts && y >= 0 && y < height ? factor : 0;
            SURREAL_UNROLL for (int i = 0; i < N; ++i) sums[i] += factor * values[i];
        };
        add(first, first < end, sign);
        add(x - radius - 1, leaves, -sign);
        SURREAL_NO_UNROLL for (int column = first + step; column < end; column += step) add(column, true, sign);
    };

    const int top = blockIdx.y * strips.rows, bottom = min(top + strips.rows, height);
    SURREAL_NO_UNROLL for (int y = max(top - radius, 0); y < min(top + radius, height); ++y) move(y, 1);
    for (int y = top; y < bottom; ++y) {
        move(y + radius, 1);
        std::array<double, N> means = running_sums<window_threads>(sums);
        if (!helper && x < width) {
            const double share = 1. / (window_span(y, radius, height) * window_span(x, radius, width));
            SURREAL_UNROLL for (int i = 0; i < N; ++i) means[i] *= share;
            take(y, x, means);
        }
        move(y - radius, -1);
    }
}

// Calls take(y, x, means) with the window's means of the N values that terms(y, x) gives.
template <int N, class Terms, class Take>
void window_means(int height, int width, int radius, const Terms& terms, const Take& take) {
    radius = min(radius, max(height, width));
    // At most as many blocks as a large GPU runs at once. The number is fixed, so that every GPU adds in the same
    // order.
    constexpr int most_blocks = 264;
    const int helpers = min(2 * radius, window_threads / 2), count = blocks(width, window_threads - helpers);
    const Strips strips{height, width, radius, helpers,
                        max(max(radius, 16), blocks(height, max(most_blocks / count, 1)))};
    const dim3 grid(count, blocks(height, strips.rows));
    launch(walk_strips<N, Terms, Take>, grid, window_threads, strips, terms, take);
}

}  // namespace surreal::cuda
