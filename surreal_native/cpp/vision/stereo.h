// Stereo matching: the order of its steps. vision/stereo_python.py is the twin, and explains them.
#pragma once

#include "image_view.h"

namespace surreal {

// A disparity is x in the left view minus x in the right one, from `low` to `high` inclusive. `consistent` is where the
// left-right check passed. Height and width are even.
void match_stereo(const Frame& left, const Frame& right, int low, int high, const ImageView<float>& disparity,
                  const ImageView<bool>& consistent);

namespace stereo {

template <class Kernels>
void steps(Kernels& kernels, const Frame& left, const Frame& right, int low, int high,
           const ImageView<float>& disparity, const ImageView<bool>& consistent) {
    kernels.match(left, right, low, high);
    kernels.check_and_fill(float(low), float(high), consistent);
    kernels.smooth_borders(left, consistent);
    kernels.take_median(disparity);
}

}  // namespace stereo
}  // namespace surreal
