// From both views' matches to a dense disparity map. vision/stereo_python.py is the twin, and explains the steps.
#pragma once

#include "picture.h"

namespace surreal {

// `consistent` is where the left-right check passed.
void match_stereo(const Frame& left, const Frame& right, int low, int high, const Picture<float>& disparity,
                  const Picture<bool>& consistent);

}  // namespace surreal
