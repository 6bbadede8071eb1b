// What restoration does to a pixel, for the CPU's kernels and CUDA's.
#pragma once

#include "vision/restoration.h"

namespace surreal::restoration {

constexpr float offset = 8, kappa = 125, eta = 46, bin_width = 2, evening = 0.5;

SURREAL_SHARED Floats brightest(const Rgb& rgb) { return max(max(rgb[0], rgb[1]), rgb[2]); }
SURREAL_SHARED Floats headroom(const Rgb& rgb) { return 255 / max(brightest(rgb), splat(1)); }
SURREAL_SHARED Floats unit_luma(const Rgb& rgb) { return max(luma_of(rgb), splat(0.1f)) * (1 / 255.f); }

// What is blurred: the colours, 1, and the logarithm of luma. All are 0 where a pixel is not lit.
enum Term { lit = 3, log_luma, term_count };

SURREAL_SHARED std::array<Floats, term_count> terms_of(const Rgb& rgb, float black) {
    const Floats on = brightest(rgb) > black ? splat(1) : Floats{};
    return {on * (rgb[0] + offset), on * (rgb[1] + offset), on * (rgb[2] + offset), on,
            on * log(luma_of(rgb) + offset)};
}

// Of one colour, from its three blurs and those of `lit`.
SURREAL_SHARED Floats surround_of(const Rgb& colour, const Rgb& share) {
    Floats product = splat(1);
    SURREAL_UNROLL for (int i = 0; i < 3; ++i) product *= (colour[i] + 1e-9f * offset) / (share[i] + 1e-9f);
    return log(product) / 3;
}

SURREAL_SHARED Floats lighting_of(Floats blurred, Floats share) { return blurred / (share + 1e-9f); }

// Among the histogram's bins.
SURREAL_SHARED Floats retinex_position(Rgb rgb, const Rgb& surround) {
    const Floats total = log((rgb[0] + rgb[1] + rgb[2] + 3 * offset) * (1 / kappa));
    SURREAL_UNROLL for (int c = 0; c < 3; ++c) {
        const Floats logarithm = log(rgb[c] + offset);
        rgb[c] = eta * (logarithm - total) * (logarithm - surround[c]);
    }
    return clamp(luma_of(rgb) / bin_width + Restoration::bins / 2, Floats{}, splat(Restoration::bins - 0.5f));
}

// How much more a place gains for lying below the average lighting.
SURREAL_SHARED float shade_of(float lighting, float average) {
    return lighting < average ? expf(evening * (average - lighting)) : 1;
}

SURREAL_SHARED float curve_at(const float* curve, float position) {
    const int bin = int(position);
    return curve[bin] + (position - float(bin)) * (curve[bin + 1] - curve[bin]);
}

// The luma of the two images that are fused.
struct Candidates {
    Floats plain, equalized;
};

SURREAL_SHARED Candidates candidates(const Rgb& rgb, Floats wanted, Floats shade, Restoration::Gains gains) {
    const Floats luma = unit_luma(rgb), limit = min(headroom(rgb), splat(gains.in_shade));
    const Floats floor = luma * min(gains.least * shade, limit), ceiling = luma * min(gains.most * shade, limit);
    return {floor, clamp(wanted * (1 / 255.f), floor, ceiling)};
}

SURREAL_SHARED float laplacian_size(const float* above, const float* here, const float* below, int left, int x,
                                    int right) {
    return fabsf(above[x] + below[x] + here[left] + here[right] - 4 * here[x]);
}

SURREAL_SHARED Floats exposure(Floats luma) {
    const Floats arch = 4 * luma * (1 - luma) + 0.02f;
    return arch * arch;
}

// Of the equalized image.
SURREAL_SHARED Floats weight_of(Candidates luma, Candidates edges) {
    const Floats claim = (edges.equalized + 1e-3f) * exposure(luma.equalized);
    return claim / (claim + (edges.plain + 1e-3f) * exposure(luma.plain));
}

// `base` is the smooth part of the difference between the candidates.
SURREAL_SHARED Rgb fused(const Rgb& rgb, Candidates luma, Floats base, Floats for_base, Floats for_detail) {
    const Floats detail = luma.equalized - luma.plain - base, zero{}, one = splat(1);
    const Floats wanted = luma.plain + clamp(for_base, zero, one) * base + clamp(for_detail, zero, one) * detail;
    const Floats gain = clamp(wanted / unit_luma(rgb), one, headroom(rgb));
    return {gain * rgb[0], gain * rgb[1], gain * rgb[2]};
}

}  // namespace surreal::restoration
