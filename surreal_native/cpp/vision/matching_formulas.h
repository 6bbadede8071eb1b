// The matching cost and its guided filter, for the CPU's kernels and CUDA's.
#pragma once

#include "vision/local_model.h"

namespace surreal::stereo {

// The filter's windows are made of 2×2 blocks of pixels: a block has four corners.
constexpr int corners = 4, radius = 3, margin = 2 * radius;
constexpr double eps = 2;
constexpr int out_of_view = 198;

// In quarter levels.
SURREAL_SHARED int16_t luma_of(const uint8_t* rgb) {
    return int16_t((77 * rgb[0] + 150 * rgb[1] + 29 * rgb[2] + 32) >> 6);
}

// From how far apart two pixels are in each feature.
template <class V>
SURREAL_SHARED V cost_of(V colour, V across, V down, V census) {
    const V zero{};
    return 2 * min<V>(colour, zero + 21) + 11 * min<V>(across, zero + 10) + 4 * min<V>(down, zero + 10) +
           6 * min<V>(census, zero + 12);
}

// What the filter needs of a window of the guide, the same for every disparity: the mean colour, and the upper
// triangle of the covariance's inverse. From the means of ColourCovariance::products.
SURREAL_SHARED std::array<Doubles, 9> guide_of(const std::array<Doubles, 9>& m) {
    const ColourCovariance covariance(m.data(), eps);
    const Doubles zero{}, axes[] = {zero, zero, zero + 1, zero, zero};
    const auto r = covariance.solve(axes + 2), g = covariance.solve(axes + 1), b = covariance.solve(axes);
    return {m[0], m[1], m[2], r[0], r[1], r[2], g[1], g[2], b[2]};
}

// The cost as a · colour + b, from a window's means of the cost times red, green, blue and 1.
SURREAL_SHARED std::array<Floats, 4> fit_of(const std::array<Floats, 4>& m, const std::array<Floats, 9>& guide) {
    const Floats r = m[0] - guide[0] * m[3], g = m[1] - guide[1] * m[3], b = m[2] - guide[2] * m[3];
    const Floats ar = guide[3] * r + guide[4] * g + guide[5] * b, ag = guide[4] * r + guide[6] * g + guide[7] * b,
                 ab = guide[5] * r + guide[7] * g + guide[8] * b;
    return {ar, ag, ab, m[3] - ar * guide[0] - ag * guide[1] - ab * guide[2]};
}

// The costs near the lowest form a V, whose tip lies between the whole disparities.
SURREAL_SHARED Floats refined(Floats d, Floats before, Floats lowest, Floats after, int low, int high) {
    const Floats rise = max(max(before, after) - lowest, splat(1e-3f));
    return d > float(low) && d < float(high) ? d + (before - after) / (2 * rise) : d;
}

}  // namespace surreal::stereo
