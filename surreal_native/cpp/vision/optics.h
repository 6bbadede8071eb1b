// What a camera and bad conditions do to a picture. vision/optics_python.py is the twin, and explains each effect.
#pragma once

#include "picture.h"

namespace surreal {

struct Effects {
    float blur, aperture, focus, glare, haze, light, vignette, uneven, noise;
    uint32_t key;
};

// `depth` and `gains` may have no data.
void apply_effects(const Frame& frame, const Picture<const float>& depth, const Picture<const float>& gains,
                   const Effects& effects, const Picture<uint8_t>& result);

}  // namespace surreal
