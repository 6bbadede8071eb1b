// The measurements behind the visibility score. vision/visibility_python.py is the twin, and defines each.
#pragma once

#include "picture.h"

namespace surreal {

struct VisibilityMeasures {
    double sharpness, mean, deviation, contrast;
};

// Over the pixels where `mask` is 1, of which there must be some; over all, if it has no data.
VisibilityMeasures visibility_measures(const Frame& frame, const Picture<const uint8_t>& mask);

}  // namespace surreal
