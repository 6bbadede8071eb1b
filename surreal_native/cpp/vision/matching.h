// Cost-volume filtering, one disparity at a time: the volume is never in memory. The twin is in stereo_python.py.
#pragma once

#include "vision/planes.h"

namespace surreal {

// The best match of each pixel, as two planes.
enum Match { whole, fine };

// Both views' matches. A disparity is x in the left view minus x in the right one, from `low` to `high` inclusive.
// Height and width are even.
void match_views(const Frame& left, const Frame& right, int low, int high, std::array<Planes, 2>& matches);

}  // namespace surreal
