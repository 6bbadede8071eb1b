// Whitening and colouring in float32: each class's affine map, solved on the device, and what it changes.
#pragma once

#include "cuda/scan.cuh"
#include "cuda/style/moments.cuh"

namespace surreal::cuda {

template <int C>
struct alignas(16) Look {
    float root[C][C], mean[C];
};

// One class at one level. Its map is x ↦ x + x gain + offset.
template <int C>
struct alignas(16) Transform {
    float gain[C][C], offset[C];
    float covariance[C][C];  // smoothed
    History history;
};

template <int C>
__global__ void forget_past(Transform<C>* all) {
    Transform<C>& transform = all[blockIdx.x];
    for (int i = 0; i < C; ++i) transform.covariance[i][threadIdx.x] = 0;
    if (threadIdx.x == 0) transform.history = History();
}

// A block of 16×16 threads holds a C×C matrix, each thread a square of it.
template <int C>
struct Square {
    static constexpr int side = C / 16;
    using Row = Vec<float, side>;

    Row rows[side];

    __device__ static int top() { return threadIdx.x / 16 * side; }
    __device__ static int left() { return threadIdx.x % 16 * side; }

    // Calls visit(value, row, column).
    template <class Visit>
    __device__ __forceinline__ void each(const Visit& visit) {
        SURREAL_UNROLL for (int i = 0; i < side * side; ++i)
            visit(rows[i / side][i % side], top() + i / side, left() + i % side);
    }

    __device__ __forceinline__ static Square product(const float (&a)[C][C], const float (&b)[C][C]) {
        Square result{};
        for (int k = 0; k < C; k += 4) {
            Row of_b[4];
            SURREAL_UNROLL for (int j = 0; j < 4; ++j) of_b[j] = reinterpret_cast<const Row&>(b[k + j][left()]);
            SURREAL_UNROLL for (int i = 0; i < side; ++i) {
                const Four of_a = reinterpret_cast<const Four&>(a[top() + i][k]);
                SURREAL_UNROLL for (int j = 0; j < 4; ++j) result.rows[i] += of_a[j] * of_b[j];
            }
        }
        return result;
    }

    __device__ __forceinline__ void store(float (&to)[C][C]) {
        each([&](float value, int i, int j) { to[i][j] = value; });
    }
};

// A block for each class.
template <int C>
__global__ __launch_bounds__(tile_threads) void solve_transforms(const MomentSums<C>* moments, const Look<C>* looks,
                                                                 Transform<C>* all, float ridge, float smoothing,
                                                                 bool second_view) {
    struct alignas(16) Shared {
        float y[C][C], z[C][C];
        float mean[C], squares;
    };
    __shared__ Shared shared;
    auto &y = shared.y, &z = shared.z;
    const MomentSums<C>& now = moments[blockIdx.x];
    Transform<C>& transform = all[blockIdx.x];

    History history = transform.history;
    const float fresh = history.admit(now.weight(), smoothing, second_view);
    __syncthreads();
    if (threadIdx.x == 0) transform.history = history;
    if (fresh == 0) return;

    const double share = now.share();
    Square<C> own_y, own_z;
    std::array<float, 1> squares{};
    own_y.each([&](float& value, int i, int j) {
        value = transform.covariance[i][j] =
            (1 - fresh) * transform.covariance[i][j] + fresh * now.covariance(i, j, share);
        squares[0] += value * value;
    });
    squares = running_sums<tile_threads>(squares);
    if (threadIdx.x == tile_threads - 1) shared.squares = squares[0];
    if (threadIdx.x < C) shared.mean[threadIdx.x] = float(now.mean(threadIdx.x, share));
    __syncthreads();

    RootSteps steps(sqrtf(shared.squares), ridge);
    own_y.each([&](float value, int i, int j) {
        y[i][j] = (value + (i == j ? steps.ridge : 0)) / steps.norm, z[i][j] = i == j;
    });
    __syncthreads();
    // A third matrix would not fit in shared memory, so the step takes the place of Y, and then of Z.
    while (steps.next()) {
        Square<C> step = Square<C>::product(z, y);
        step.each([&](float& value, int i, int j) { value = steps.cubic * value + (i == j ? steps.linear : 0); });
        own_z.each([&](float& value, int i, int j) { value = z[i][j]; });
        __syncthreads();
        step.store(z);
        __syncthreads();
        own_y = Square<C>::product(y, z);
        __syncthreads();
        own_z.store(y);
        __syncthreads();
        own_z = Square<C>::product(z, y);
        __syncthreads();
        own_y.store(y), own_z.store(z);
        __syncthreads();
    }

    Square<C>::product(z, looks[blockIdx.x].root).each([&, scale = 1 / sqrtf(steps.norm)](float value, int i, int j) {
        y[i][j] = scale * value;
        transform.gain[i][j] = y[i][j] - (i == j);
    });
    __syncthreads();
    if (threadIdx.x >= C) return;
    float mapped = 0;
    for (int i = 0; i < C; ++i) mapped += shared.mean[i] * y[i][threadIdx.x];
    transform.offset[threadIdx.x] = looks[blockIdx.x].mean[threadIdx.x] - mapped;
}

// The coarser level's change, plus each class's by its share of the cell.
template <class F>
__global__ __launch_bounds__(tile_threads) void apply_transforms(F features, const Transform<F::C>* all,
                                                                 Cells<F::C, F::parts> result) {
    using Own = Tile<F>;
    __shared__ Own tile;
    Four change[4];
    tile.load(features, change);
    tile.each_class(features, [&](int k) {
        const auto own_four = [](const float* row) { return reinterpret_cast<const Four*>(row)[Own::own_four()]; };
        float shares[4], total = 0;
        SURREAL_UNROLL for (int i = 0; i < 4; ++i) total += shares[i] =
            tile.pixels[Own::own_cell(i)] / (F::size * F::size);
        if (total == 0) return;
        Four sums[4] = {};
        for (int four = 0; four < Own::fours; ++four) {
            Four gains[4];
            SURREAL_UNROLL for (int j = 0; j < 4; ++j) gains[j] = own_four(all[k].gain[4 * four + j]);
            SURREAL_UNROLL for (int i = 0; i < 4; ++i) {
                const Four values = tile.values[Own::own_cell(i)][four];
                SURREAL_UNROLL for (int j = 0; j < 4; ++j) sums[i] += values[j] * gains[j];
            }
        }
        SURREAL_UNROLL for (int i = 0; i < 4; ++i) change[i] += shares[i] * (sums[i] + own_four(all[k].offset));
    });
    SURREAL_UNROLL for (int i = 0; i < 4; ++i) {
        const int y = Own::y(Own::own_cell(i)), x = Own::x(Own::own_cell(i));
        if (result.contains(y, x)) result.template at<4>(y, x, Own::own_four()) = packed<F::parts>(change[i]);
    }
}

}  // namespace surreal::cuda
