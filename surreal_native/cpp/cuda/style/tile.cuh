// What WCT's two passes over a level share: a block's tile of cells, and the classes in it.
#pragma once

#include "cuda/style/frame_ends.cuh"

namespace surreal::cuda {

constexpr int tile_threads = 256;

// A level's features. `Size` is a cell's side in pixels.
template <int Channels, int Size, int PartCount>
struct Features {
    static constexpr int C = Channels, size = Size, parts = PartCount;

    Cells<C, parts> plain, coarse;  // `coarse` is the coarser level's change, and may have no data
    ClassMap map;
    int classes;

    // Enlarged bilinearly.
    __device__ Four change(int y, int x, int four) const {
        const int far_y = clamp(y / 2 + y % 2 * 2 - 1, 0, coarse.height - 1);
        const auto column = [&](int at) {
            return 0.75f * unpacked(coarse.template at<4>(y / 2, at, four)) +
                   0.25f * unpacked(coarse.template at<4>(far_y, at, four));
        };
        return 0.75f * column(x / 2) + 0.25f * column(clamp(x / 2 + x % 2 * 2 - 1, 0, coarse.width - 1));
    }
};

// Lives in shared memory. Each thread looks after the same four channels of four cells.
template <class F>
struct Tile {
    static constexpr int C = F::C, fours = C / 4, cells = 4096 / C, width = C < 64 ? 16 : 8, height = cells / width;

    Four values[cells][fours + 1];  // features plus change; the spare one keeps cells in different banks
    float pixels[cells];            // of the class in hand
    bool present[max_classes + 1];

    static dim3 grid(const F& features) {
        return dim3(blocks(features.plain.width, width), blocks(features.plain.height, height));
    }

    __device__ static int own_four() { return threadIdx.x % fours; }
    __device__ static int own_cell(int i) { return threadIdx.x / fours + i * (cells / 4); }
    __device__ static int y(int cell) { return blockIdx.y * height + cell / width; }
    __device__ static int x(int cell) { return blockIdx.x * width + cell % width; }

    // Leaves the coarser level's change at this thread's cells in `change`.
    __device__ void load(const F& features, Four (&change)[4]) {
        const auto row = [&](int i) { return min(y(own_cell(i)), features.plain.height - 1); };
        const auto column = [&](int i) { return min(x(own_cell(i)), features.plain.width - 1); };
        SURREAL_UNROLL for (int i = 0; i < 4; ++i) change[i] = {};
        if (features.coarse.data) {
            SURREAL_UNROLL for (int i = 0; i < 4; ++i) change[i] = features.change(row(i), column(i), own_four());
        }
        SURREAL_UNROLL for (int i = 0; i < 4; ++i) values[own_cell(i)][own_four()] =
            unpacked(features.plain.template at<4>(row(i), column(i), own_four())) + change[i];
    }

    // Calls visit(class) for those that the tile has, when `values` and `pixels` are ready. Most tiles have one.
    template <class Visit>
    __device__ __forceinline__ void each_class(const F& features, const Visit& visit) {
        constexpr int sharers = tile_threads / cells, words = F::size * F::size / 4 / sharers;
        const int cell = threadIdx.x / sharers, part = threadIdx.x % sharers;
        const bool inside = features.plain.contains(y(cell), x(cell));
        Vec<uint32_t, words> own{};
        if (inside)
            own = reinterpret_cast<const decltype(own)*>(features.map.at(y(cell) * F::size, x(cell) * F::size))[part];

        present[threadIdx.x] = false;
        __syncthreads();
        if (inside) {
            SURREAL_UNROLL for (int i = 0; i < 4 * words; ++i) present[own[i / 4] >> i % 4 * 8 & 0xff] = true;
        }
        __syncthreads();
        for (int k = 0; k < features.classes; ++k) {
            if (!present[k]) continue;
            int bits = 0;
            SURREAL_UNROLL for (int i = 0; i < words; ++i) bits += __popc(__vcmpeq4(own[i], k * 0x01010101u));
            SURREAL_UNROLL for (int other = 1; other < sharers; other *= 2) bits +=
                __shfl_xor_sync(whole_warp, bits, other);
            if (part == 0) pixels[cell] = inside ? float(bits / 8) : 0;
            __syncthreads();
            visit(k);
            __syncthreads();
        }
    }
};

}  // namespace surreal::cuda
