// Cost-volume filtering, a few disparities at a time: the volume is never in memory. The twin is in stereo_python.py.
#pragma once

#include "vision/planes.h"

namespace surreal::stereo {

// The best match of each pixel, as two planes.
enum Match { whole, fine };

// Both views' matches.
void match_views(const Frame& left, const Frame& right, int low, int high, std::array<Planes, 2>& matches);

}  // namespace surreal::stereo
