// The weighted mean and covariance of every class, in one pass over a level.
#pragma once

#include "cuda/style/tile.cuh"

namespace surreal::cuda {

// One class's sums over a frame, weighted by pixels. They are whole numbers, in a unit that the frame's size decides,
// so they do not depend on the order in which the tiles add to them.
template <int C>
struct MomentSums {
    unsigned long long count, first[C], second[C][C];  // of `second`, the diagonal and what is below it

    SURREAL_SHARED double weight() const { return double(count); }
    SURREAL_SHARED double share() const { return count ? 1 / weight() : 0; }  // dividing is slow: do it once
    SURREAL_SHARED double mean(int i, double share) const { return double((long long)first[i]) * share; }

    SURREAL_SHARED float covariance(int i, int j, double share) const {
        return float(double((long long)second[max(i, j)][min(i, j)]) * share - mean(i, share) * mean(j, share));
    }
};

// The finest unit that leaves room for features of about 1000; they have been seen to reach 170.
inline double units_per_pixel(int pixels) { return double((int64_t(1) << 43) / pixels); }

template <class F>
__global__ __launch_bounds__(tile_threads) void sum_moments(F features, double units, MomentSums<F::C>* all) {
    // A thread sums 4×4 products. Where the matrix needs fewer threads than there are, teams share out the cells.
    constexpr int C = F::C, fours = C / 4, teams = tile_threads / (fours * fours);
    __shared__ Tile<F> tile;
    __shared__ Four second[teams][C][fours], first[teams][fours];
    __shared__ float counts[teams];
    const int column = threadIdx.x % fours, row = threadIdx.x / fours % fours, team = threadIdx.x / (fours * fours);

    Four unused[4];
    tile.load(features, unused);
    tile.each_class(features, [&](int k) {
        // The tile's sums are taken about the class's first cell: float32 would lose the small variance of a flat
        // region under its mean.
        int start = 0;
        while (tile.pixels[start] == 0) ++start;
        const Four* origin = tile.values[start];
        const Four row_origin = origin[row], column_origin = origin[column];
        Four products[4] = {}, sums{};
        float count = 0;
        for (int cell = team; cell < Tile<F>::cells; cell += teams) {
            const float pixels = tile.pixels[cell];
            if (pixels == 0) continue;
            const Four weighted = pixels * (tile.values[cell][row] - row_origin);
            const Four centred = tile.values[cell][column] - column_origin;
            SURREAL_UNROLL for (int i = 0; i < 4; ++i) products[i] += weighted[i] * centred;
            sums += weighted, count += pixels;
        }
        SURREAL_UNROLL for (int i = 0; i < 4; ++i) second[team][4 * row + i][column] = products[i];
        if (column == 0) first[team][row] = sums;
        if (column == 0 && row == 0) counts[team] = count;
        __syncthreads();

        const auto add = [=](unsigned long long& sum, double value) {
            atomicAdd(&sum, (unsigned long long)llrint(units * value));
        };
        for (int entry = threadIdx.x; entry < C * C; entry += tile_threads) {
            const int i = entry / C, j = entry % C;
            if (j > i) continue;
            float product = 0, sum_i = 0, sum_j = 0, weight = 0;
            for (int t = 0; t < teams; ++t) {
                product += second[t][i][j / 4][j % 4], weight += counts[t];
                sum_i += first[t][i / 4][i % 4], sum_j += first[t][j / 4][j % 4];
            }
            const double origin_i = origin[i / 4][i % 4], origin_j = origin[j / 4][j % 4];
            const double total_i = sum_i + weight * origin_i;
            add(all[k].second[i][j], product + origin_i * sum_j + origin_j * total_i);
            if (j == 0) add(all[k].first[i], total_i);
            if (i == 0) add(all[k].count, weight);
        }
    });
}

}  // namespace surreal::cuda
