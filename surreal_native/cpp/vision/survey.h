// A frame's thumbnail, and a veil on its pixels. vision/survey_python.py is the twin, and explains both.
#pragma once

#include "image_view.h"
#include "vision/filters.h"

namespace surreal {

struct Box {
    int top, left, height, width;
};

// `planes` has four, one above the other.
void survey(const Frame& frame, Box box, const ImageView<float>& planes);

struct Veil {
    ImageView<const float> shares;  // on the host
    int factor;
    float airlight, noise;
};

void mix_veil(const Frame& frame, const Veil& veil, const ImageView<uint8_t>& result);

// Along one axis: the pixels that one of `count` cells covers, and how much each counts in its mean.
struct Cell {
    SURREAL_SHARED Cell(int index, int count, int length)
        : start(index * length), end(start + length), count(count), length(length) {}

    SURREAL_SHARED int first() const { return start / count; }
    SURREAL_SHARED int last() const { return (end - 1) / count; }
    SURREAL_SHARED int middle() const { return (start + end) / (2 * count); }
    SURREAL_SHARED float weight(int pixel) const {
        return float(min((pixel + 1) * count, end) - max(pixel * count, start)) / float(length);
    }

    int start, end, count, length;  // the first two in 1/count of a pixel
};

// Of green, at a pixel of the box.
SURREAL_SHARED float residual_at(const Frame& frame, const Box& box, int y, int x) {
    const int before = 3 * max(x - 1, 0), here = 3 * x, after = 3 * min(x + 1, box.width - 1);
    int sum = 0;
    SURREAL_UNROLL for (int i = -1; i <= 1; ++i) {
        const uint8_t* green = frame.pixel(box.top + clamp(y + i, 0, box.height - 1), box.left) + 1;
        sum += (i ? 1 : -2) * (green[before] - 2 * green[here] + green[after]);
    }
    return float(sum) / 6;
}

// `around` is the sum of the 3×3 values about this one.
SURREAL_SHARED Floats veiled(Floats value, Floats around, Floats share, float airlight, float noise) {
    const Floats gain = 1 - share, grain = clamp(value - around * (1 / 9.f), splat(-noise), splat(noise));
    return clamp(airlight + gain * (value - grain - airlight) + grain * (2 / (1 + gain)), Floats{}, splat(255));
}

}  // namespace surreal
