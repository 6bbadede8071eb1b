// What a camera and bad conditions do to an image: the order of the steps, and their formulas.
// vision/optics_python.py is the twin, and explains each effect.
#pragma once

#include "image_view.h"
#include "vision/filters.h"

namespace surreal {

struct Effects {
    float blur, sharpen, aperture, focus, glare, haze, light, vignette, uneven, noise;
    uint32_t key;
};

// `depth` and `gains` may have no data.
void apply_effects(const Frame& frame, const ImageView<const float>& depth, const ImageView<const float>& gains,
                   const Effects& effects, const ImageView<uint8_t>& result);

namespace optics {

constexpr int shrunk = 8, step_count = 6;
constexpr float glare_threshold = 200, haze_level = 200, most_defocus = 16;
constexpr float detail = 1 / 400.f;  // the σ of sharpening, as a share of the height

// One of the blurs that depth of field is mixed from. Each pixel takes the two around its own.
struct Step {
    float below, sigma, above;
    Bell bell;

    SURREAL_SHARED float share(float own) const {
        return max(min((own - below) * (1 / (sigma - below)), (above - own) * (1 / (above - sigma))), 0.f);
    }
};

using Steps = std::array<Step, step_count>;

template <class Kernels>
void steps(Kernels& kernels, const Frame& frame, const ImageView<const float>& depth,
           const ImageView<const float>& gains, const Effects& effects, const ImageView<uint8_t>& result) {
    constexpr float sigmas[step_count + 2] = {-1, 0, 1, 2, 4, 8, most_defocus, 2 * most_defocus};
    Steps blurs;
    for (int i = 0; i < step_count; ++i) {
        const float sigma = std::hypot(effects.blur, sigmas[i + 1]);
        const Bell wider(std::hypot(sigma, frame.height * detail));
        blurs[i] = {sigmas[i], sigmas[i + 1], sigmas[i + 2], Bell(sigma).sharpened(effects.sharpen, wider)};
    }
    kernels.read_light(frame, gains);
    if (effects.glare > 0) kernels.find_glare(Bell(frame.height / 30.f / shrunk));
    kernels.develop(depth, blurs, effects, result);
}

SURREAL_SHARED float defocus_at(float depth, const Effects& effects) {
    return min(effects.aperture * fabsf(1 - effects.focus / depth), most_defocus);  // also where that is NaN
}

SURREAL_SHARED Words scramble(Words bits) {
    bits = (bits ^ bits >> 16) * 0x7feb352d;
    bits = (bits ^ bits >> 15) * 0x846ca68b;
    return bits ^ bits >> 16;
}

SURREAL_SHARED Floats unit_noise(Words index, uint32_t key) {
    const Words bits = scramble(scramble(index) + key), pairs = (bits & 0xff00ff) + (bits >> 8 & 0xff00ff);
    return (to_floats(Ints((pairs & 0xffff) + (pairs >> 16))) - 510) * (1 / 147.8f);
}

// Haze, the lamp and noise, on pixels that are already blurred.
SURREAL_SHARED Rgb expose(Rgb rgb, int y, Ints x, int height, int width, const Effects& effects) {
    const float dy = y - (height - 1) / 2.f, corner = (float(height) * height + float(width) * width) / 4;
    const Floats dx = to_floats(x) - (width - 1) / 2.f, along = 0.5f - 0.8f / width * dx - 0.2f / height * dy;
    const Floats light = effects.light * (1 - effects.vignette / corner * (dx * dx + dy * dy)) *
                         (1 - effects.uneven * along * along * (3 - 2 * along));
    SURREAL_UNROLL for (int c = 0; c < 3; ++c) {
        Floats value = light * (rgb[c] + effects.haze * (haze_level - rgb[c]));
        if (effects.noise > 0) value += effects.noise * unit_noise(Words((x + y * width) * 3 + c), effects.key);
        rgb[c] = clamp(value, Floats{}, splat(255));
    }
    return rgb;
}

}  // namespace optics
}  // namespace surreal
