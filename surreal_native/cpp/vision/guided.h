// The guided filter: the order of its steps. vision/guided_python.py is the twin.
#pragma once

#include <cstddef>
#include <cstdint>

#include "portable.h"

namespace surreal {

// Bytes, which are read as /255, or floats. Rows are `stride` values apart.
struct Image {
    const uint8_t* bytes;
    const float* floats;
    int height, width, channels;
    size_t stride;
};

struct GuidedSettings {
    int radius;
    double eps;
    int subsample;
};

// The guide has 1 or 3 channels, and the result the source's shape.
struct GuidedJob {
    Image guide, source;
    GuidedSettings settings;
    float* result;
    size_t result_stride;
    int channel = 0;  // the first of the source's that is being filtered
};

// Returns whether guide and source are finite.
bool guided_filter(const GuidedJob& job);

template <class Kernels, class Job>
void filter_channels(Job& job) {
    const int factor = job.settings.subsample;
    Kernels kernels(job);
    if (factor == 1) return kernels.filter();
    kernels.shrink();
    kernels.fit_shrunk(max(1, (job.settings.radius + factor / 2) / factor));
    kernels.apply_enlarged();
}

// Kernels<G, P> filters P channels at once, with a guide of G.
template <template <int G, int P> class Kernels, class Job>
void guided_steps(Job& job) {
    const bool grey = job.guide.channels == 1;
    for (; job.channel + 3 <= job.source.channels; job.channel += 3)
        grey ? filter_channels<Kernels<1, 3>>(job) : filter_channels<Kernels<3, 3>>(job);
    for (; job.channel < job.source.channels; ++job.channel)
        grey ? filter_channels<Kernels<1, 1>>(job) : filter_channels<Kernels<3, 1>>(job);
}

}  // namespace surreal
