// What visibility measures at a pixel or in a block, for the CPU's kernels and CUDA's.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstdlib>

#include "portable.h"

namespace surreal::visibility {

constexpr int weak_gradient = 32, strong_gradient = 80;  // Canny's thresholds, on |dx| + |dy|
constexpr int axis_tangent = 147368;                     // of 8°, times 2^20
constexpr int edge_block = 32, deviation_block = 11;
constexpr int sharpest_percent = 22;

SURREAL_SHARED int luma_of(const uint8_t* rgb) {
    return (9798 * rgb[0] + 19235 * rgb[1] + 3735 * rgb[2] + 16384) >> 15;
}

// Over 11×11 blocks. A block counts by its share in the mask.
struct LumaSums {
    double pixels = 0, luma = 0, blocks = 0, deviation = 0;

    SURREAL_SHARED static LumaSums of_block(double count, double sum, double squares, double area) {
        return {count, sum, count / area, sqrt(count * squares - sum * sum) / area};
    }

    SURREAL_SHARED void operator+=(const LumaSums& more) {
        pixels += more.pixels, luma += more.luma, blocks += more.blocks, deviation += more.deviation;
    }
};

// Sums over a 32×32 block.
struct EdgeBlock {
    double contrast = 0, widths = 0;
    int edges = 0, in_mask = 0;
};

struct alignas(4) Gradient {
    int16_t dx, dy;

    SURREAL_SHARED int16_t sum() const { return int16_t(std::abs(dx) + std::abs(dy)); }
    SURREAL_SHARED float size() const { return sqrtf(float(dx) * dx + float(dy) * dy); }
};

// Of the luma at `p`, which has a border.
SURREAL_SHARED Gradient sobel(const uint8_t* p, int stride) {
    const int16_t falling = int16_t(p[stride + 1] - p[-stride - 1]), rising = int16_t(p[-stride + 1] - p[stride - 1]);
    return {int16_t(falling + rising + 2 * (p[1] - p[-1])), int16_t(falling - rising + 2 * (p[stride] - p[-stride]))};
}

// |I − ω| / (I + ω), from the 3×3 sums of the gradient's size and of luma times it.
SURREAL_SHARED float contrast_of(float luma, float weight, float weighted) {
    return fabsf(luma * weight - weighted) / (luma * weight + weighted + 1e-12f);
}

// What the edge map knows of a pixel.
enum Mark : uint8_t { peak = 1, edge = 2, measurable = 4 };

// Canny's non-maximum suppression, with OpenCV's sectors and its rule for ties. The rows hold Gradient::sum, and
// point at this pixel's column.
SURREAL_SHARED uint8_t mark_of(int16_t dx, int16_t dy, const int16_t* above, const int16_t* here,
                               const int16_t* below) {
    const int16_t m = here[0], across = int16_t(std::abs(dx)), down = int16_t(std::abs(dy));
    const int16_t flat_below = int16_t((across * 27146) >> 16);  // tan 22.5°
    const bool flat = down <= flat_below, steep = down > int16_t(flat_below + 2 * across);
    const bool falling = int16_t(dx ^ dy) >= 0;
    const int16_t sideways = max(here[-1], int16_t(here[1] - 1)), upright = max(above[0], int16_t(below[0] - 1));
    const int16_t fall = max(above[-1], below[1]), rise = max(above[1], below[-1]);
    const int16_t rival = flat ? sideways : steep ? upright : falling ? fall : rise;
    const bool on_axis = min(across, down) <= (max(across, down) * axis_tangent) >> 20;
    const uint8_t mark = uint8_t(peak | (m > strong_gradient ? edge : 0) | (on_axis ? measurable : 0));
    return (m > rival) & (m > weak_gradient) ? mark : 0;
}

// From extremum to extremum, over the cosine. The border repeats the last pixel, so both walks end there.
SURREAL_SHARED float edge_width(const uint8_t* p, int stride) {
    const Gradient gradient = sobel(p, stride);
    const bool sideways = std::abs(gradient.dx) > std::abs(gradient.dy);
    const int along = sideways ? gradient.dx : gradient.dy, uphill = (sideways ? 1 : stride) * (along > 0 ? 1 : -1);
    int steps = 0;
    for (const uint8_t* q = p; q[uphill] > q[0]; q += uphill) ++steps;
    for (const uint8_t* q = p; q[-uphill] < q[0]; q -= uphill) ++steps;
    return float(steps) * gradient.size() / float(std::abs(along));
}

}  // namespace surreal::visibility
