#include "vision/stereo.h"

#include <utility>

#include "vision/matching.h"

namespace surreal {
namespace {

constexpr float jump = 1.5f;  // between neighbours, more than this is the border of an object
constexpr int ramp_length = 40;
constexpr int median_step = 4, median_side = 7, median_samples = median_side * median_side;
constexpr float median_space = 12, median_colour = 0.1f * 255;

void check(const std::array<Planes, 2>& matches, int y, bool* consistent) {
    const float *own = matches[0].row(whole, y), *own_fine = matches[0].row(fine, y);
    const float *other = matches[1].row(whole, y), *other_fine = matches[1].row(fine, y);
    for (int x = 0, width = matches[0].width(); x < width; ++x) {
        const int there = x - int(own[x]);
        consistent[x] = there >= 0 && there < width &&
                        (other[there] == own[x] || std::abs(other_fine[there] - own_fine[x]) <= 0.5f);
    }
}

// Continues the surface that starts at `edge`, the outermost consistent pixel, out to the picture's border.
void extend_ramp(const float* found, const bool* consistent, int edge, int inward, int width, float low, float high,
                 float* out) {
    double n = 0, sx = 0, sy = 0, sxx = 0, sxy = 0;
    float last = found[edge];
    for (int i = 0, x = edge; i < ramp_length && x >= 0 && x < width; ++i, x += inward) {
        if (!consistent[x]) continue;
        if (std::abs(found[x] - std::exchange(last, found[x])) > jump) break;
        n += 1, sx += i, sy += found[x], sxx += i * i, sxy += i * double(found[x]);
    }
    if (n < ramp_length / 2) return;
    const double slope = (n * sxy - sx * sy) / (n * sxx - sx * sx), start = (sy - slope * sx) / n;
    for (int i = -1, x = edge - inward; x >= 0 && x < width; --i, x -= inward)
        out[x] = std::clamp(float(start + slope * i), low, high);
}

void fill(const float* found, const bool* consistent, int width, float low, float high, float* out) {
    std::copy_n(found, width, out);
    int first = -1, last = -1;
    for (int x = 0; x < width; ++x) {
        if (!consistent[x]) continue;
        if (last + 1 < x) std::fill(out + last + 1, out + x, last < 0 ? found[x] : std::min(found[last], found[x]));
        if (first < 0) first = x;
        last = x;
    }
    if (first < 0) return;
    std::fill(out + last + 1, out + width, found[last]);
    extend_ramp(found, consistent, first, 1, width, low, high, out);
    extend_ramp(found, consistent, last, -1, width, low, high, out);
}

float weighted_median(const Frame& frame, const Planes& filled, int y, int x) {
    constexpr int padded = round_up(median_samples, lanes);
    alignas(64) float values[padded] = {}, weights[padded];
    std::fill(weights + median_samples, weights + padded, 1e9f);
    int columns[median_side];
    for (int j = 0; j < median_side; ++j)
        columns[j] = std::clamp(x + (j - median_side / 2) * median_step, 0, frame.width - 1);
    const uint8_t* centre = frame.row(y) + 3 * x;
    const int r = centre[0], g = centre[1], b = centre[2];
    for (int i = 0; i < median_side; ++i) {
        const int dy = (i - median_side / 2) * median_step, row = std::clamp(y + dy, 0, frame.height - 1);
        const float* disparities = filled.row(0, row);
        SURREAL_UNROLL for (int j = 0; j < median_side; ++j) {
            const uint8_t* p = frame.row(row) + 3 * columns[j];
            const int dx = (j - median_side / 2) * median_step;
            const int colour = (p[0] - r) * (p[0] - r) + (p[1] - g) * (p[1] - g) + (p[2] - b) * (p[2] - b);
            values[i * median_side + j] = disparities[columns[j]];
            weights[i * median_side + j] = colour * (1 / (median_colour * median_colour)) +
                                           (dx * dx + dy * dy) * (1 / (median_space * median_space));
        }
    }
    for (int i = 0; i < padded; i += lanes) {
        Floats weight = relu(1 - load(weights + i) / 16);  // its 16th power is nearly exp(-distance)
        for (int squarings = 0; squarings < 4; ++squarings) weight *= weight;
        store(weights + i, weight);
    }
    // For each sample, the weight of those that are not above it.
    Floats below[padded / lanes] = {};
    float total = 0;
    for (int j = 0; j < median_samples; ++j) {
        total += weights[j];
        SURREAL_UNROLL for (int i = 0; i < padded / lanes; ++i) below[i] +=
            values[j] <= load(values + i * lanes) ? splat(weights[j]) : Floats{};
    }
    std::fill(values + median_samples, values + padded, 1e9f);
    Floats least = splat(1e9f);
    for (int i = 0; i < padded / lanes; ++i)
        least = below[i] >= total / 2 ? min(least, load(values + i * lanes)) : least;
    float median = least[0];
    for (int i = 1; i < lanes; ++i) median = std::min(median, least[i]);
    return median;
}

// The lowest, middle and highest of each column of three rows, with the border repeated on both sides.
void sort_columns(const Planes& planes, int plane, int y, Planes& sorted) {
    const int width = planes.width();
    for (int x = 0; x < width; x += lanes) {
        const Floats a = load(planes.nearest_row(plane, y - 1) + x), b = load(planes.row(plane, y) + x);
        const Floats c = load(planes.nearest_row(plane, y + 1) + x);
        store(sorted.row(0) + x + 1, min(min(a, b), c));
        store(sorted.row(1) + x + 1, clamp(c, min(a, b), max(a, b)));
        store(sorted.row(2) + x + 1, max(max(a, b), c));
    }
    for (int i = 0; i < 3; ++i) sorted.row(i)[0] = sorted.row(i)[1], sorted.row(i)[width + 1] = sorted.row(i)[width];
}

float middle(float a, float b, float c) { return std::clamp(c, std::min(a, b), std::max(a, b)); }

struct Buffers {
    std::array<Planes, 2> matches;
    Planes maps;  // filled, and smoothed
    PerWorker<Planes> sorted;
};

}  // namespace

void match_stereo(const Frame& left, const Frame& right, int low, int high, const Picture<float>& disparity,
                  const Picture<bool>& consistent) {
    thread_local Buffers kept;
    Buffers& buffers = kept;  // the workers must see this thread's
    Planes& maps = buffers.maps;
    const int height = left.height, width = left.width;
    maps.resize(2, height, width);
    for (Planes& sorted : buffers.sorted) sorted.resize(3, 1, width + 2);

    match_views(left, right, low, high, buffers.matches);
    parallel_for(height, [&](int y, int) {
        check(buffers.matches, y, consistent.row(y));
        fill(buffers.matches[0].row(fine, y), consistent.row(y), width, float(low), float(high), maps.row(0, y));
    });
    parallel_for(height, [&](int y, int worker) {
        sort_columns(maps, 0, y, buffers.sorted[worker]);
        const float *lows = buffers.sorted[worker].row(0), *highs = buffers.sorted[worker].row(2);
        for (int x = 0; x < width; ++x) {
            const float range =
                std::max({highs[x], highs[x + 1], highs[x + 2]}) - std::min({lows[x], lows[x + 1], lows[x + 2]});
            maps.row(1, y)[x] =
                range > jump || !consistent.row(y)[x] ? weighted_median(left, maps, y, x) : maps.row(0, y)[x];
        }
    });
    parallel_for(height, [&](int y, int worker) {
        Planes& sorted = buffers.sorted[worker];
        sort_columns(maps, 1, y, sorted);
        const float *lows = sorted.row(0), *mids = sorted.row(1), *highs = sorted.row(2);
        float* out = disparity.row(y);
        for (int x = 0; x < width; ++x)
            out[x] =
                middle(std::max(std::max(lows[x], lows[x + 1]), lows[x + 2]), middle(mids[x], mids[x + 1], mids[x + 2]),
                       std::min(std::min(highs[x], highs[x + 1]), highs[x + 2]));
    });
}

}  // namespace surreal
