// The measurements behind the visibility score. vision/visibility_python.py is the twin, and defines each.
#pragma once

#include "picture.h"

namespace surreal {

struct VisibilityMeasures {
    double sharpness, mean, deviation, contrast;
};

VisibilityMeasures visibility_measures(const Frame& frame);

}  // namespace surreal
