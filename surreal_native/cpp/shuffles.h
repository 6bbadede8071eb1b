// Moving values between the lanes of vectors.
#pragma once

#include <utility>

#include "simd.h"

namespace surreal {

// Lane i becomes lane pick(i) of a and b laid end to end.
template <class Pick>
[[gnu::always_inline]] inline Floats shuffled(Floats a, Floats b, Pick) {
    return [&]<int... Lane>(std::integer_sequence<int, Lane...>) {
        return __builtin_shufflevector(a, b, Pick{}(Lane)...);
    }(std::make_integer_sequence<int, lanes>());
}

inline void store_alternately(float* to, Floats even, Floats odd) {
    store(to, shuffled(even, odd, [](int i) { return i / 2 + i % 2 * lanes; }));
    store(to + lanes, shuffled(even, odd, [](int i) { return (lanes + i) / 2 + i % 2 * lanes; }));
}

// Of `lanes` vectors. Each round swaps one bit of a value's row with that bit of its lane.
template <int Bit = lanes / 2>
[[gnu::always_inline]] inline void transpose(Floats* rows) {
    SURREAL_UNROLL for (int row = 0; row < lanes; ++row) {
        if (row & Bit) continue;
        const Floats a = rows[row], b = rows[row + Bit];
        rows[row] = shuffled(a, b, [](int i) { return i & Bit ? i - Bit + lanes : i; });
        rows[row + Bit] = shuffled(a, b, [](int i) { return i & Bit ? i + lanes : i + Bit; });
    }
    if constexpr (Bit > 1) transpose<Bit / 2>(rows);
}

}  // namespace surreal
