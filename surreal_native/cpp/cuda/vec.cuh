// A few values that lie together, aligned so that a thread loads them with one instruction.
#pragma once

#include "portable.h"

namespace surreal::cuda {

constexpr size_t widest_alignment(size_t bytes) { return bytes % 16 == 0 ? 16 : bytes & -bytes; }

template <class T, int N>
struct alignas(widest_alignment(N * sizeof(T))) Vec {
    T values[N];

    SURREAL_SHARED T& operator[](int i) { return values[i]; }
    SURREAL_SHARED const T& operator[](int i) const { return values[i]; }

    SURREAL_SHARED Vec& operator+=(const Vec& more) {
        SURREAL_UNROLL for (int i = 0; i < N; ++i) values[i] += more[i];
        return *this;
    }

    SURREAL_SHARED friend Vec operator+(Vec a, Vec b) { return a += b; }

    SURREAL_SHARED friend Vec operator-(Vec a, Vec b) {
        SURREAL_UNROLL for (int i = 0; i < N; ++i) a[i] -= b[i];
        return a;
    }

    SURREAL_SHARED friend Vec operator*(T factor, Vec a) {
        SURREAL_UNROLL for (int i = 0; i < N; ++i) a[i] *= factor;
        return a;
    }
};

using Four = Vec<float, 4>;

}  // namespace surreal::cuda
