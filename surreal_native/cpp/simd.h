// The widest vector of floats that this build of the core has, and its few operations.
#pragma once

#include <cstdint>
#include <cstring>
#include <new>
#include <vector>

#ifdef __SSE2__
#include <immintrin.h>
#endif

#include "portable.h"

namespace surreal {

#if defined(__AVX512F__)
constexpr int lanes = 16, registers = 32;
#elif defined(__AVX2__)
constexpr int lanes = 8, registers = 16;
#else
constexpr int lanes = 4, registers = 16;
#endif

using Floats = float __attribute__((vector_size(4 * lanes)));
using Doubles = double __attribute__((vector_size(4 * lanes)));

inline Floats splat(float value) { return value - Floats{}; }
inline Floats relu(Floats values) { return values > 0 ? values : Floats{}; }
inline Floats abs(Floats values) { return max(values, -values); }

inline Floats load(const float* from) {
    Floats values;
    std::memcpy(&values, from, sizeof values);
    return values;
}

inline void store(float* to, Floats values) { std::memcpy(to, &values, sizeof values); }

// Integers: a lane of Ints is a sum, or a pair of 16-bit factors.
using Ints = int32_t __attribute__((vector_size(4 * lanes)));
using Words = uint32_t __attribute__((vector_size(4 * lanes)));
using Shorts = int16_t __attribute__((vector_size(2 * lanes)));
using Pairs = int16_t __attribute__((vector_size(4 * lanes)));

inline Ints lane_numbers() {
    Ints numbers{};
    SURREAL_UNROLL for (int i = 0; i < lanes; ++i) numbers[i] = i;
    return numbers;
}

// Of values that are not negative.
inline Pairs bit_counts(Pairs bits) {
#ifdef __AVX2__
    const __m128i of_a_nibble = _mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4);
    const auto look_up = [&](Pairs nibbles) {
#ifdef __AVX512F__
        return Pairs(_mm512_shuffle_epi8(_mm512_maskz_broadcast_i32x4(0xffff, of_a_nibble), __m512i(nibbles)));
#else
        return Pairs(_mm256_shuffle_epi8(_mm256_broadcastsi128_si256(of_a_nibble), __m256i(nibbles)));
#endif
    };
    bits = look_up(bits & 0x0f0f) + look_up(bits >> 4 & 0x0f0f);
#else
    bits -= bits >> 1 & 0x5555;
    bits = (bits & 0x3333) + (bits >> 2 & 0x3333);
    bits = (bits + (bits >> 4)) & 0x0f0f;
#endif
    return (bits & 0xff) + (bits >> 8);
}

inline Floats to_floats(Ints values) { return __builtin_convertvector(values, Floats); }

// Of positive values, to about 1e-7.
inline Floats log(Floats values) {
    const Ints exponent = (Ints(values) - 0x3f3504f3) >> 23;  // leaves a factor between √½ and √2
    const Floats factor = Floats(Ints(values) - (exponent << 23)), t = (factor - 1) / (factor + 1), u = t * t;
    return 0.69314718f * to_floats(exponent) + t * (2 + u * (2 / 3.f + u * (2 / 5.f + u * (2 / 7.f))));
}

inline Floats load(const int16_t* from) {
    Shorts values;
    std::memcpy(&values, from, sizeof values);
#if defined(__AVX512F__)  // the compiler would convert the two halves apart
    return to_floats(Ints(_mm512_maskz_cvtepi16_epi32(0xffff, __m256i(values))));
#elif defined(__AVX2__)
    return to_floats(Ints(_mm256_cvtepi16_epi32(__m128i(values))));
#else
    return to_floats(__builtin_convertvector(values, Ints));
#endif
}

// Rounds to nearest; the values must fit.
inline void store(int16_t* to, Floats values) {
    // Adding 1.5 × 2^23 leaves the rounded integer in a float's low bits.
    const Shorts rounded = __builtin_convertvector(Ints(values + 12582912.f), Shorts);
    std::memcpy(to, &rounded, sizeof rounded);
}

// sums + the dot product of each lane's two pairs
inline Ints dot(Ints sums, Ints a, Ints b) {
#if defined(__AVX512VNNI__)
    return Ints(_mm512_dpwssd_epi32(__m512i(sums), __m512i(a), __m512i(b)));
#elif defined(__SSE2__)
#ifdef __AVX2__
    sums += Ints(_mm256_madd_epi16(__m256i(a), __m256i(b)));
#else
    sums += Ints(_mm_madd_epi16(__m128i(a), __m128i(b)));
#endif
    asm("" : "+x"(sums));  // or the compiler reorders the additions, and runs out of registers
    return sums;
#else
    return sums + (a << 16 >> 16) * (b << 16 >> 16) + (a >> 16) * (b >> 16);
#endif
}

// A std::vector that starts on a cache line.
template <class T>
struct AlignedAllocator {
    using value_type = T;
    static constexpr std::align_val_t line{64};
    AlignedAllocator() = default;
    template <class U>
    AlignedAllocator(const AlignedAllocator<U>&) {}
    T* allocate(size_t count) { return static_cast<T*>(::operator new(count * sizeof(T), line)); }
    void deallocate(T* memory, size_t) { ::operator delete(memory, line); }
    bool operator==(const AlignedAllocator&) const = default;
};

template <class T>
using Buffer = std::vector<T, AlignedAllocator<T>>;

}  // namespace surreal
