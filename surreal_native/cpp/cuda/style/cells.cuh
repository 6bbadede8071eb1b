// Features in half precision. An image holds its cells one after the other, each with all its channels.
#pragma once

#include <cuda_fp16.h>

#include <cstring>

#include "cuda/vec.cuh"
#include "image_view.h"

namespace surreal::cuda {

// Two neighbouring channels, each the sum of `Parts` halves: a second part holds what the first rounded away.
template <int Parts>
struct Pair {
    uint32_t parts[Parts];

    SURREAL_SHARED static Pair of(float first, float second) {
        Pair pair;
        SURREAL_UNROLL for (int i = 0; i < Parts; ++i) {
            const __half2_raw rounded = __floats2half2_rn(first, second);
            pair.parts[i] = rounded.x | uint32_t(rounded.y) << 16;
            first -= pair.part(i, 0), second -= pair.part(i, 1);
        }
        return pair;
    }

    SURREAL_SHARED float operator[](int channel) const {
        return Parts == 1 ? part(0, channel) : part(0, channel) + part(Parts - 1, channel);
    }

    SURREAL_SHARED void rectify() {
        const uint32_t negative = (parts[0] >> 15 & 0x10001) * 0xffff;
        SURREAL_UNROLL for (int i = 0; i < Parts; ++i) parts[i] &= ~negative;
    }

  private:
    SURREAL_SHARED float part(int i, int channel) const {
        __half_raw half;
        half.x = uint16_t(parts[i] >> 16 * channel);
        return __half2float(half);
    }
};

// N neighbouring channels.
template <int N, int Parts>
using Packed = Vec<Pair<Parts>, N / 2>;

template <int Parts, int N>
SURREAL_SHARED Packed<N, Parts> packed(const Vec<float, N>& values) {
    Packed<N, Parts> pairs;
    SURREAL_UNROLL for (int i = 0; i < N / 2; ++i) pairs[i] = Pair<Parts>::of(values[2 * i], values[2 * i + 1]);
    return pairs;
}

template <int Parts, int Pairs>
SURREAL_SHARED Vec<float, 2 * Pairs> unpacked(const Vec<Pair<Parts>, Pairs> pairs) {
    Vec<float, 2 * Pairs> values;
    SURREAL_UNROLL for (int i = 0; i < 2 * Pairs; ++i) values[i] = pairs[i / 2][i % 2];
    return values;
}

template <int C, int Parts>
struct Cells {
    void* data;
    int height, width;

    // The index-th N channels of a cell.
    template <int N>
    SURREAL_SHARED Packed<N, Parts>& at(int y, int x, int index) const {
        return static_cast<Packed<N, Parts>*>(data)[(y * width + x) * (C / N) + index];
    }

    SURREAL_SHARED bool contains(int y, int x) const { return y < height && x < width; }
};

}  // namespace surreal::cuda
