#include "vision/matching.h"

#include <limits>

#include "vision/windows.h"

namespace surreal {
namespace {

constexpr int radius = 6;
constexpr double eps = 2;
constexpr int out_of_view = 198;
constexpr int band_height = 192;  // whatever the number of threads, so that the result does not depend on it

// What the cost compares.
enum Feature { red, green, blue, across, down, census, feature_count };
// What the guided filter needs of a view, the same for every disparity.
enum Guide { colour = 0, mean = 3, inverse = 6, guide_count = 12 };
// What is kept of the filtered costs so far.
enum Best { lowest, disparity, before, after, previous, best_count };

class Features {
  public:
    void compute(const Frame& frame) {
        const int height = frame.height, width = frame.width;
        stride_ = round_up(width + 32, 32);
        values_.resize(size_t(height) * feature_count * stride_);
        luma_.resize(size_t(height) * stride_);
        parallel_for(height, [&](int y, int) {
            const uint8_t* rgb = frame.row(y);
            int16_t *r = row(red, y), *g = row(green, y), *b = row(blue, y), *luma = &luma_[size_t(y) * stride_ + 1];
#pragma omp simd
            for (int x = 0; x < width; ++x) {
                r[x] = rgb[3 * x], g[x] = rgb[3 * x + 1], b[x] = rgb[3 * x + 2];
                luma[x] = int16_t((77 * r[x] + 150 * g[x] + 29 * b[x] + 32) >> 6);
            }
            luma[-1] = luma[0], luma[width] = luma[width - 1];
        });
        parallel_for(height, [&](int y, int) {
            const int16_t* luma[5];
            for (int i = 0; i < 5; ++i) luma[i] = &luma_[size_t(std::clamp(y + i - 2, 0, height - 1)) * stride_ + 1];
            int16_t *dx = row(across, y), *dy = row(down, y), *bits = row(census, y);
#pragma GCC ivdep
            for (int x = 0; x < width; ++x) {
                dx[x] = int16_t(luma[2][x + 1] - luma[2][x - 1]);
                dy[x] = int16_t(luma[3][x] - luma[1][x]);
                int16_t darker = 0;
                SURREAL_UNROLL for (int i = 0; i < 15; ++i) darker |=
                    int16_t(luma[i / 3][x + i % 3 - 1] < luma[2][x] ? 1 << i : 0);
                bits[x] = darker;
            }
        });
    }

    int16_t* row(Feature feature, int y) { return &values_[(size_t(y) * feature_count + feature) * stride_]; }
    int stride() const { return stride_; }

  private:
    Buffer<int16_t> values_, luma_;
    int stride_ = 0;
};

// Whole numbers, and small enough for their windowed products with bytes to be exact in float32.
// It reads and writes up to two vectors beyond `count`.
void costs(const int16_t* own, const int16_t* other, int stride, int count, float* out) {
    using Wide = int16_t __attribute__((vector_size(sizeof(Floats))));
    for (int x = 0; x < count; x += 2 * lanes) {
        const auto at = [&](const int16_t* features, Feature feature) {
            Wide values;
            std::memcpy(&values, features + feature * stride + x, sizeof values);
            return values;
        };
        const auto apart = [&](Feature feature) {
            const Wide difference = at(own, feature) - at(other, feature);
            return difference < 0 ? -difference : difference;
        };
        const auto capped = [](Wide values, int16_t cap) { return values < cap ? values : cap - Wide{}; };
        Wide bits = at(own, census) ^ at(other, census);
        bits -= bits >> 1 & 0x5555;
        bits = (bits & 0x3333) + (bits >> 2 & 0x3333);
        bits = (bits + (bits >> 4)) & 0x0f0f;
        const Wide cost = 2 * capped(apart(red) + apart(green) + apart(blue), 21) + 11 * capped(apart(across), 10) +
                          4 * capped(apart(down), 10) + 6 * capped((bits & 0xff) + (bits >> 8), 12);
        int16_t halves[2][lanes];
        std::memcpy(halves, &cost, sizeof cost);
        store(out + x, load(halves[0]));
        store(out + x + lanes, load(halves[1]));
    }
}

// The guided filter of one disparity's costs, which ends in the search for the lowest.
struct Slice {
    static constexpr int inputs = 1, products = 4, coefficients = 4;
    using Four = std::array<Floats, 4>;

    Features &own, &other;
    const Planes& guide;  // rows from `first_row` on
    Planes& best;         // rows from `top` on
    int first_row, top, sign, d;

    void read(int y, float* out, int) const {
        const int width = guide.width(), shift = sign * d;
        const int first = std::clamp(shift, 0, width), last = std::clamp(width + shift, first, width);
        if (first < last)
            costs(own.row(red, y) + first, other.row(red, y) + first - shift, own.stride(), last - first, out + first);
        std::fill(out, out + first, out_of_view);
        std::fill(out + last, out + width, out_of_view);
        std::fill_n(out + width, lanes, 0.f);
    }

    auto guide_at(int y) const {
        return [row = guide.nearest_row(0, y - first_row), stride = guide.stride()](int plane, int x) {
            return load(row + plane * stride + x);
        };
    }

    auto products_of(int y) const {
        return [at = guide_at(y)](int x, std::array<Floats, 1> cost) {
            return Four{at(colour, x) * cost[0], at(colour + 1, x) * cost[0], at(colour + 2, x) * cost[0], cost[0]};
        };
    }

    auto fit(int y) const {
        return [at = guide_at(y)](int x, const Four& m) __attribute__((always_inline)) {
            const Floats mr = at(mean, x), mg = at(mean + 1, x), mb = at(mean + 2, x);
            const Floats r = m[0] - mr * m[3], g = m[1] - mg * m[3], b = m[2] - mb * m[3];
            const auto times = [&](int i, int j, int k) {
                return at(inverse + i, x) * r + at(inverse + j, x) * g + at(inverse + k, x) * b;
            };
            const Floats ar = times(0, 1, 2), ag = times(1, 3, 4), ab = times(2, 4, 5);
            return Four{ar, ag, ab, m[3] - ar * mr - ag * mg - ab * mb};
        };
    }

    auto finish(int y) const {
        return [at = guide_at(y), row = best.row(0, y - top), stride = best.stride(), d = float(d)](
                   int x, auto, const Four& fit) __attribute__((always_inline)) {
            const Floats cost =
                fit[0] * at(colour, x) + fit[1] * at(colour + 1, x) + fit[2] * at(colour + 2, x) + fit[3];
            const auto kept = [&](Best plane) { return row + plane * stride + x; };
            const auto set_if = [&](Ints condition, Best plane, Floats value) {
                store(kept(plane), condition ? value : load(kept(plane)));
            };
            const Ints better = cost < load(kept(lowest));
            set_if(load(kept(disparity)) == d - 1, after, cost);
            set_if(better, before, load(kept(previous)));
            set_if(better, lowest, cost);
            set_if(better, disparity, splat(d));
            store(kept(previous), cost);
        };
    }

    void done(int) const {}
};

class Band {
  public:
    void match(const Frame& frame, Features& own, Features& other, int sign, int low, int high, int top, int bottom,
               Planes& matches) {
        const int height = frame.height, width = frame.width, first_row = std::max(top - 2 * radius, 0);
        prepare_guide(frame, first_row, top, bottom);
        best_.resize(best_count, band_height, width);
        for (int y = 0; y < bottom - top; ++y)
            std::fill_n(best_.row(lowest, y), width, std::numeric_limits<float>::max());
        for (int d = low; d <= high; ++d) {
            Slice slice{own, other, guide_, best_, first_row, top, sign, d};
            filter_.run(height, width, radius, top, bottom, slice);
        }
        // The costs near the lowest form a V, whose tip lies between the whole disparities.
        for (int y = top; y < bottom; ++y)
            for (int x = 0; x < width; x += lanes) {
                const auto kept = [&](Best plane) { return load(best_.row(plane, y - top) + x); };
                const Floats d = kept(disparity),
                             rise = max(max(kept(before), kept(after)) - kept(lowest), splat(1e-3f));
                store(matches.row(whole, y) + x, d);
                store(matches.row(fine, y) + x,
                      (d > float(low)) & (d < float(high)) ? d + (kept(before) - kept(after)) / (2 * rise) : d);
            }
    }

  private:
    void prepare_guide(const Frame& frame, int first_row, int top, int bottom) {
        using L = Lanes<Doubles>;
        const int height = frame.height;
        guide_.resize(guide_count, band_height + 4 * radius, frame.width);
        const int stride = guide_.stride();
        for (int y = first_row; y < std::min(bottom + 2 * radius, height); ++y)
            split<3>(frame.row(y), 3, frame.width, 1, guide_.row(colour, y - first_row), stride);
        const auto products = [&](int y, int x) {
            const float* rgb = guide_.row(colour, y - first_row) + x;
            return ColourCovariance<Doubles>::products(L::widen(rgb), L::widen(rgb + stride),
                                                       L::widen(rgb + 2 * stride));
        };
        const auto invert = [&](int y, int x, const std::array<Doubles, 9>& m) {
            const ColourCovariance<Doubles> covariance(m.data(), eps);
            const Doubles zero{}, one = zero + 1;
            const auto r = covariance.solve(one, zero, zero), g = covariance.solve(zero, one, zero),
                       b = covariance.solve(zero, zero, one);
            float* to = guide_.row(mean, y - first_row) + x;
            for (const Doubles value : {m[0], m[1], m[2], r[0], r[1], r[2], g[1], g[2], b[2]})
                L::narrow(to, value), to += stride;
        };
        windows_.start(height, frame.width, radius);
        windows_.run(std::max(top - radius, 0), std::min(bottom + radius, height), products, invert, [](int) {});
    }

    Planes guide_, best_;
    Windows<Doubles, 9> windows_;
    LocalFit<Floats, Slice> filter_;
};

struct Matcher {
    Features features[2];
    PerWorker<Band> workers;
};

}  // namespace

void match_views(const Frame& left, const Frame& right, int low, int high, std::array<Planes, 2>& matches) {
    thread_local Matcher kept;
    Matcher& matcher = kept;  // the workers must see this thread's
    const Frame* frames[] = {&left, &right};
    for (int view = 0; view < 2; ++view) {
        matcher.features[view].compute(*frames[view]);
        matches[view].resize(2, left.height, left.width);
    }
    const int bands = blocks(left.height, band_height);
    parallel_for(2 * bands, [&](int task, int worker) {
        const int view = task / bands, band = task % bands;
        matcher.workers[worker].match(*frames[view], matcher.features[view], matcher.features[1 - view], view ? -1 : 1,
                                      low, high, left.height * band / bands, left.height * (band + 1) / bands,
                                      matches[view]);
    });
}

}  // namespace surreal
