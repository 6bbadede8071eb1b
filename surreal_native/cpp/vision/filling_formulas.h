// From both views' matches to a dense map, for the CPU's kernels and CUDA's.
#pragma once

#include <cmath>

#include "lanes.h"

namespace surreal::stereo {

constexpr float jump = 1.5f;  // between neighbours, more than this is the border of an object
constexpr int ramp_length = 40;
constexpr int median_step = 4, median_side = 7, median_samples = median_side * median_side;
constexpr float median_space = 12, median_colour = 0.1f * 255;

// One row of a view's best disparities.
struct MatchRow {
    const float *whole, *fine;
};

SURREAL_SHARED bool is_consistent(MatchRow own, MatchRow other, int x, int width) {
    const int there = x - int(own.whole[x]);
    return there >= 0 && there < width &&
           (other.whole[there] == own.whole[x] || fabsf(other.fine[there] - own.fine[x]) <= 0.5f);
}

// Continues the surface that starts at `edge`, the outermost consistent pixel, out to the image's border.
SURREAL_SHARED void extend_ramp(const float* found, const bool* consistent, int edge, int inward, int width, float low,
                                float high, float* out) {
    double n = 0, sx = 0, sy = 0, sxx = 0, sxy = 0;
    float last = found[edge];
    for (int i = 0, x = edge; i < ramp_length && x >= 0 && x < width; ++i, x += inward) {
        if (!consistent[x]) continue;
        if (fabsf(found[x] - last) > jump) break;
        last = found[x];
        n += 1, sx += i, sy += found[x], sxx += i * i, sxy += i * double(found[x]);
    }
    if (n < ramp_length / 2) return;
    const double slope = (n * sxy - sx * sy) / (n * sxx - sx * sx), start = (sy - slope * sx) / n;
    for (int i = -1, x = edge - inward; x >= 0 && x < width; --i, x -= inward)
        out[x] = clamp(float(start + slope * i), low, high);
}

// `out` comes as a copy of `found`.
SURREAL_SHARED void fill_row(const float* found, const bool* consistent, int width, float low, float high, float* out) {
    int first = -1, last = -1;
    for (int x = 0; x < width; ++x) {
        if (!consistent[x]) continue;
        for (int gap = last + 1; gap < x; ++gap) out[gap] = last < 0 ? found[x] : min(found[last], found[x]);
        if (first < 0) first = x;
        last = x;
    }
    if (first < 0) return;
    for (int gap = last + 1; gap < width; ++gap) out[gap] = found[last];
    extend_ramp(found, consistent, first, 1, width, low, high, out);
    extend_ramp(found, consistent, last, -1, width, low, high, out);
}

SURREAL_SHARED int median_offset(int index) { return (index - median_side / 2) * median_step; }

// Between a pixel and one of its median's samples, from how far apart they are in colour and place.
template <class V>
SURREAL_SHARED V sample_distance(V r, V g, V b, int dy, int dx) {
    return (r * r + g * g + b * b) * (1 / (median_colour * median_colour)) +
           (dx * dx + dy * dy) * (1 / (median_space * median_space));
}

// Nearly exp(-distance).
SURREAL_SHARED Floats sample_weight(Floats distance) {
    Floats weight = relu(1 - distance / 16);
    for (int squarings = 0; squarings < 4; ++squarings) weight *= weight;
    return weight;
}

template <class V>
SURREAL_SHARED V middle(V a, V b, V c) {
    return clamp(c, min(a, b), max(a, b));
}

// Of 3×3 values, from the lowest, middle and highest of each column.
SURREAL_SHARED float median_of(const float* lows, const float* mids, const float* highs) {
    return middle(max(max(lows[0], lows[1]), lows[2]), middle(mids[0], mids[1], mids[2]),
                  min(min(highs[0], highs[1]), highs[2]));
}

SURREAL_SHARED bool at_border(const float* lows, const float* highs) {
    return max(max(highs[0], highs[1]), highs[2]) - min(min(lows[0], lows[1]), lows[2]) > jump;
}

}  // namespace surreal::stereo
