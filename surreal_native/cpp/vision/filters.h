// The numbers of filters that the CPU's kernels and CUDA's share.
#pragma once

#include <array>
#include <cmath>

#include "lanes.h"

namespace surreal {

using Rgb = std::array<Floats, 3>;

SURREAL_SHARED Floats luma_of(const Rgb& rgb) { return 0.299f * rgb[0] + 0.587f * rgb[1] + 0.114f * rgb[2]; }

// What a blur sees beyond the image.
enum class Border { repeated, zeros };

// One half of a Gaussian, cut off at three σ unless told otherwise.
struct Bell {
    static constexpr int widest = 205;  // the glare of the highest frame
    int radius = 0;
    float weights[widest + 1] = {1};

    Bell() = default;
    explicit Bell(float sigma, int reach = -1) : radius(min(reach >= 0 ? reach : int(std::ceil(3 * sigma)), widest)) {
        float total = 1;
        for (int i = 1; i <= radius; ++i) total += 2 * (weights[i] = std::exp(-0.5f * i * i / (sigma * sigma)));
        for (int i = 0; i <= radius; ++i) weights[i] /= total;
    }

    // An unsharp mask along one axis: this, plus `amount` times what a wider bell lacks of it.
    Bell sharpened(float amount, const Bell& wider) const {
        if (amount == 0) return *this;
        Bell result = wider;
        for (int i = 0; i <= wider.radius; ++i)
            result.weights[i] = weights[i] + amount * (weights[i] - wider.weights[i]);
        return result;
    }
};

// Where a pixel lies among the `count` of an image that was shrunk by a factor.
SURREAL_SHARED float shrunk_position(int at, int factor, int count) {
    return clamp((at + 0.5f) / factor - 0.5f, 0.f, float(count - 1));
}

// How many pixels of a window lie in the image, along one axis.
SURREAL_SHARED int window_span(int at, int radius, int length) {
    return min(at + radius, length - 1) - max(at - radius, 0) + 1;
}

}  // namespace surreal
