// Stereo's kernels on the CPU, from both views' matches on.
#include "vision/stereo.h"

#include "vision/filling_formulas.h"
#include "vision/matching.h"

namespace surreal {
namespace stereo {
namespace {

bool any(Ints conditions) {
    int all = 0;
    SURREAL_UNROLL for (int i = 0; i < lanes; ++i) all |= conditions[i];
    return all;
}

// Between a float's bits and an integer of the same order, which compares faster.
Ints ordered(Ints bits) { return bits ^ (bits >> 31 & 0x7fffffff); }

constexpr int reach = median_side / 2 * median_step;

// What the weighted median samples, with the border repeated on both sides. A colour's three bytes share a float.
enum Sampled { packed_colours, disparities };

// Of `lanes` pixels, from x on.
Floats weighted_median(const Planes& sampled, int y, int x) {
    const auto colours_at = [&](int y, int x) {
        const Ints packed = __builtin_convertvector(load(sampled.nearest_row(packed_colours, y) + x + reach), Ints);
        return std::array{to_floats(packed & 255), to_floats(packed >> 8 & 255), to_floats(packed >> 16)};
    };
    const auto centre = colours_at(y, x);
    Ints values[median_samples];
    Floats weights[median_samples], total{};
    for (int i = 0; i < median_samples; ++i) {
        const int dy = median_offset(i / median_side), dx = median_offset(i % median_side);
        const auto [r, g, b] = colours_at(y + dy, x + dx);
        values[i] = ordered(Ints(load(sampled.nearest_row(disparities, y + dy) + x + dx + reach)));
        total += weights[i] = sample_weight(sample_distance(r - centre[0], g - centre[1], b - centre[2], dy, dx));
    }
    // The median lies from `low` to `high`, which are samples. Halving that leaves one after a few rounds.
    Ints low = values[0], high = values[0];
    for (const Ints value : values) low = min(low, value), high = max(high, value);
    while (any(low < high)) {
        const Ints pivot = min(ordered(Ints((Floats(ordered(low)) + Floats(ordered(high))) / 2)), max(low, high - 1));
        Floats below{};
        Words next_below = ~Words{}, next_above = ~Words{};  // from the pivot; those on the other side wrap around
        for (int row = 0; row < median_samples; row += median_side) {
            Floats weight{};
            SURREAL_UNROLL for (int j = row; j < row + median_side; ++j) {
                const Words distance = Words(pivot) - Words(values[j]);
                weight = values[j] <= pivot ? weight + weights[j] : weight;
                next_below = min(next_below, distance), next_above = min(next_above, ~distance);
            }
            below += weight;
        }
        const Ints enough = (below >= total / 2) | (low == high);
        low = enough ? low : Ints(Words(pivot) + 1 + next_above),
        high = enough ? Ints(Words(pivot) - next_below) : high;
    }
    return Floats(ordered(low));
}

class Kernels {
  public:
    void match(const Frame& left, const Frame& right, int low, int high) {
        maps_.resize(2, left.height, left.width);
        for (Planes& sorted : sorted_) sorted.resize(3, 1, left.width + 2);
        match_views(left, right, low, high, matches_);
    }

    void check_and_fill(float low, float high, const ImageView<bool>& consistent) {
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

    void smooth_borders(const Frame& left, const ImageView<bool>& consistent) {
        const int width = maps_.width();
        sampled_.resize(2, left.height, round_up(width, lanes) + 2 * reach);
        parallel_for(left.height, [&](int y, int) {
            float *colours = sampled_.row(packed_colours, y) + reach, *values = sampled_.row(disparities, y) + reach;
            const uint8_t* rgb = left.row(y);
#pragma omp simd
            for (int x = 0; x < width; ++x) colours[x] = float(rgb[3 * x] | rgb[3 * x + 1] << 8 | rgb[3 * x + 2] << 16);
            std::copy_n(maps_.row(filled, y), width, values);
            for (float* row : {colours, values})
                std::fill(row - reach, row, row[0]),
                    std::fill(row + width, row + sampled_.width() - reach, row[width - 1]);
        });
        parallel_for(left.height, [&](int y, int worker) {
            Planes& sorted = sort_columns(filled, y, worker);
            const float *lows = sorted.row(0), *highs = sorted.row(2), *from = maps_.row(filled, y);
            const bool* passed = consistent.row(y);
            float *wanted = sorted.row(1), *out = maps_.row(smoothed, y);
#pragma omp simd
            for (int x = 0; x < width; ++x) wanted[x] = at_border(lows + x, highs + x) | !passed[x];
            for (int x = 0; x < width; x += lanes) {
                const Ints chosen = load(wanted + x) == 1;
                store(out + x,
                      any(chosen) ? chosen ? weighted_median(sampled_, y, x) : load(from + x) : load(from + x));
            }
        });
    }

    void take_median(const ImageView<float>& disparity) {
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
    Planes& sort_columns(Map map, int y, int worker) {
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
    Planes maps_, sampled_;
    PerWorker<Planes> sorted_;
};

}  // namespace
}  // namespace stereo

void match_stereo(const Frame& left, const Frame& right, int low, int high, const ImageView<float>& disparity,
                  const ImageView<bool>& consistent) {
    thread_local stereo::Kernels kernels;
    stereo::steps(kernels, left, right, low, high, disparity, consistent);
}

}  // namespace surreal
