// Stereo's kernels on the CPU, from both views' matches on.
#include "vision/stereo.h"

#include "vision/filling_formulas.h"
#include "vision/matching.h"

namespace surreal {
namespace stereo {
namespace {

float weighted_median(const Frame& frame, const Planes& filled, int y, int x) {
    constexpr int padded = round_up(median_samples, lanes);
    alignas(64) float values[padded] = {}, weights[padded];
    std::fill(weights + median_samples, weights + padded, 1e9f);
    int columns[median_side];
    for (int j = 0; j < median_side; ++j) columns[j] = std::clamp(x + median_offset(j), 0, frame.width - 1);
    const uint8_t* centre = frame.pixel(y, x);
    for (int i = 0; i < median_side; ++i) {
        const int dy = median_offset(i), row = std::clamp(y + dy, 0, frame.height - 1);
        const float* disparities = filled.row(0, row);
        SURREAL_UNROLL for (int j = 0; j < median_side; ++j) {
            values[i * median_side + j] = disparities[columns[j]];
            weights[i * median_side + j] =
                sample_distance(centre, frame.row(row) + 3 * columns[j], dy, median_offset(j));
        }
    }
    for (int i = 0; i < padded; i += lanes) store(weights + i, sample_weight(load(weights + i)));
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

class Kernels {
  public:
    void match(const Frame& left, const Frame& right, int low, int high) {
        maps_.resize(2, left.height, left.width);
        for (Planes& sorted : sorted_) sorted.resize(3, 1, left.width + 2);
        match_views(left, right, low, high, matches_);
    }

    void check_and_fill(float low, float high, const Picture<bool>& consistent) {
        parallel_for(maps_.height(), [&](int y, int) {
            const MatchRow own{matches_[0].row(whole, y), matches_[0].row(fine, y)};
            const MatchRow other{matches_[1].row(whole, y), matches_[1].row(fine, y)};
            const int width = maps_.width();
            bool* passed = consistent.row(y);
            for (int x = 0; x < width; ++x) passed[x] = is_consistent(own, other, x, width);
            std::copy_n(own.fine, width, maps_.row(filled, y));
            fill_row(own.fine, passed, width, low, high, maps_.row(filled, y));
        });
    }

    void smooth_borders(const Frame& left, const Picture<bool>& consistent) {
        parallel_for(maps_.height(), [&](int y, int worker) {
            const Planes& sorted = sort_columns(filled, y, worker);
            const float *lows = sorted.row(0), *highs = sorted.row(2), *from = maps_.row(filled, y);
            const bool* passed = consistent.row(y);
            float* out = maps_.row(smoothed, y);
            for (int x = 0, width = maps_.width(); x < width; ++x)
                out[x] = at_border(lows + x, highs + x) || !passed[x] ? weighted_median(left, maps_, y, x) : from[x];
        });
    }

    void take_median(const Picture<float>& disparity) {
        parallel_for(maps_.height(), [&](int y, int worker) {
            const Planes& sorted = sort_columns(smoothed, y, worker);
            const float *lows = sorted.row(0), *mids = sorted.row(1), *highs = sorted.row(2);
            float* out = disparity.row(y);
            for (int x = 0, width = maps_.width(); x < width; ++x) out[x] = median_of(lows + x, mids + x, highs + x);
        });
    }

  private:
    enum Map { filled, smoothed };

    // The lowest, middle and highest of each column of three rows, with the border repeated on both sides.
    const Planes& sort_columns(Map map, int y, int worker) {
        Planes& sorted = sorted_[worker];
        const int width = maps_.width();
        for (int x = 0; x < width; x += lanes) {
            const Floats a = load(maps_.nearest_row(map, y - 1) + x), b = load(maps_.row(map, y) + x);
            const Floats c = load(maps_.nearest_row(map, y + 1) + x);
            store(sorted.row(0) + x + 1, min(min(a, b), c));
            store(sorted.row(1) + x + 1, middle(a, b, c));
            store(sorted.row(2) + x + 1, max(max(a, b), c));
        }
        for (int i = 0; i < 3; ++i)
            sorted.row(i)[0] = sorted.row(i)[1], sorted.row(i)[width + 1] = sorted.row(i)[width];
        return sorted;
    }

    std::array<Planes, 2> matches_;
    Planes maps_;
    PerWorker<Planes> sorted_;
};

}  // namespace
}  // namespace stereo

void match_stereo(const Frame& left, const Frame& right, int low, int high, const Picture<float>& disparity,
                  const Picture<bool>& consistent) {
    thread_local stereo::Kernels kernels;
    stereo::steps(kernels, left, right, low, high, disparity, consistent);
}

}  // namespace surreal
