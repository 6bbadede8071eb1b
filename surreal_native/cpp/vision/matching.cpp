#include "vision/matching.h"

#include "vision/matching_formulas.h"
#include "vision/windows.h"

namespace surreal::stereo {
namespace {

// In blocks. A tile stays in the cache, and does not depend on the number of threads, so neither does the result.
constexpr int tile_height = 96, tile_width = 244;

// What the cost compares.
enum Feature { red, green, blue, across, down, census, feature_count };
// What the guided filter needs of a view, the same for every disparity.
// A block's four pixels lie in planes of their own, so that nothing has to be moved between the lanes of a vector.
enum Guide { colour = 0, window = 3 * corners, guide_count = window + 9 };
// What is kept of the filtered costs so far.
enum Best { lowest, disparity, before, after, previous, best_count };

class Features {
  public:
    void compute(const Frame& frame) {
        const int height = frame.height, width = frame.width, luma_stride = width + 2;
        if (columns != width / 2)
            values_.clear();  // or one feature's old values would pad another, and overflow its sums
        columns = width / 2;
        stride = round_up(columns + 32, 32);
        values_.resize(size_t(height) * 2 * feature_count * stride);
        luma_.resize(size_t(height) * luma_stride);
        parallel_for(height, [&](int y, int) {
            const uint8_t* rgb = frame.row(y);
            int16_t* luma = &luma_[size_t(y) * luma_stride + 1];
#pragma omp simd
            for (int x = 0; x < width; ++x) luma[x] = luma_of(rgb + 3 * x);
            luma[-1] = luma[0], luma[width] = luma[width - 1];
        });
        parallel_for(height, [&](int y, int worker) {
            const int16_t* luma[5];
            for (int i = 0; i < 5; ++i)
                luma[i] = &luma_[size_t(std::clamp(y + i - 2, 0, height - 1)) * luma_stride + 1];
            rows_[worker].resize(feature_count * width);
            int16_t* all = rows_[worker].data();
            const uint8_t* rgb = frame.row(y);
#pragma GCC ivdep
            for (int x = 0, count = width; x < count; ++x) {
                SURREAL_UNROLL for (int c = 0; c < 3; ++c) all[c * count + x] = rgb[3 * x + c];
                all[across * count + x] = int16_t(luma[2][x + 1] - luma[2][x - 1]);
                all[down * count + x] = int16_t(luma[3][x] - luma[1][x]);
                int16_t darker = 0;
                SURREAL_UNROLL for (int i = 0; i < 15; ++i) darker |=
                    int16_t(luma[i / 3][x + i % 3 - 1] < luma[2][x] ? 1 << i : 0);
                all[census * count + x] = darker;
            }
            for (int feature = 0; feature < feature_count; ++feature, all += width) {
                int16_t *even = row(y, 0) + feature * stride, *odd = row(y, 1) + feature * stride;
#pragma GCC ivdep
                for (int x = 0, count = columns; x < count; ++x) even[x] = all[2 * x], odd[x] = all[2 * x + 1];
            }
        });
    }

    // All features, `stride` apart, of the even or the odd pixels of a row.
    int16_t* row(int y, int parity) { return &values_[(size_t(y) * 2 + parity) * feature_count * stride]; }
    int columns = 0, stride = 0;

  private:
    Buffer<int16_t> values_, luma_;
    PerWorker<Buffer<int16_t>> rows_;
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
        Wide bits = at(own, census) ^ at(other, census);
        bits -= bits >> 1 & 0x5555;
        bits = (bits & 0x3333) + (bits >> 2 & 0x3333);
        bits = (bits + (bits >> 4)) & 0x0f0f;
        const Wide cost = cost_of<Wide>(apart(red) + apart(green) + apart(blue), apart(across), apart(down),
                                        (bits & 0xff) + (bits >> 8));
        int16_t halves[2][lanes];
        std::memcpy(halves, &cost, sizeof cost);
        store(out + x, load(halves[0]));
        store(out + x + lanes, load(halves[1]));
    }
}

// Part of one view, in blocks. It is computed from column `left` on, with its margins.
struct Tile {
    int top, bottom, first, last, left, width;
    int first_row() const { return std::max(top - margin, 0); }
};

// The guided filter of one disparity's costs, which ends in the search for the lowest.
struct Slice {
    static constexpr int inputs = 4, products = 4, coefficients = 4;
    using Four = std::array<Floats, 4>;

    Features &own, &other;
    const Planes& guide;
    Planes &best, &scratch;
    Tile tile;
    int sign, d;

    auto guide_at(int y) const {
        return [row = guide.row(0, y - tile.first_row()), stride = guide.stride()](int plane, int x) {
            return load(row + plane * stride + x);
        };
    }

    // Each block's means of the cost times red, green, blue and 1.
    void read(int y, float* out, int stride) const {
        const int width = tile.width;
        for (int corner = 0; corner < corners; ++corner) {
            const int row = 2 * y + corner / 2, there = corner % 2 - sign * d, start = tile.left + (there >> 1);
            const int first = std::clamp(-start, 0, width), last = std::clamp(own.columns - start, first, width);
            float* cost = scratch.row(corner);
            if (first < last)
                costs(own.row(row, corner % 2) + tile.left + first, other.row(row, there & 1) + start + first,
                      own.stride, last - first, cost + first);
            std::fill(cost, cost + first, out_of_view);
            std::fill(cost + last, cost + width, out_of_view);
            store(cost + width, Floats{});
        }
        const auto at = guide_at(y);
        const float* cost_rows = scratch.row(0);
        for (int x = 0; x < width; x += lanes) {
            Four sums{};
            SURREAL_UNROLL for (int corner = 0; corner < corners; ++corner) {
                const Floats cost = load(cost_rows + corner * stride + x);
                SURREAL_UNROLL for (int c = 0; c < 3; ++c) sums[c] += cost * at(colour + 3 * corner + c, x);
                sums[3] += cost;
            }
            SURREAL_UNROLL for (int i = 0; i < 4; ++i) store(out + i * stride + x, sums[i] / corners);
        }
    }

    static const Four& products_of(const Four& means) { return means; }

    auto fit(int y) const {
        return [at = guide_at(y)](int x, const Four& m) __attribute__((always_inline)) {
            std::array<Floats, 9> guide;
            SURREAL_UNROLL for (int i = 0; i < 9; ++i) guide[i] = at(window + i, x);
            return fit_of(m, guide);
        };
    }

    auto finish(int y) const {
        return [at = guide_at(y), row = best.row(0, y - tile.top), stride = best.stride(), d = float(d)](
                   int x, const Four&, const Four& fit) __attribute__((always_inline)) {
            SURREAL_UNROLL for (int corner = 0; corner < corners; ++corner) {
                const int rgb = colour + 3 * corner;
                const Floats cost = fit[0] * at(rgb, x) + fit[1] * at(rgb + 1, x) + fit[2] * at(rgb + 2, x) + fit[3];
                const auto kept = [&](Best plane) { return row + (corner * best_count + plane) * stride + x; };
                const auto set_if = [&](Ints condition, Best plane, Floats value) {
                    store(kept(plane), condition ? value : load(kept(plane)));
                };
                const Ints better = cost < load(kept(lowest));
                set_if(load(kept(disparity)) == d - 1, after, cost);
                set_if(better, before, load(kept(previous)));
                set_if(better, lowest, cost);
                set_if(better, disparity, splat(d));
                store(kept(previous), cost);
            }
        };
    }

    void done(int) const {}
};

class TileMatcher {
  public:
    void match(const Tile& tile, Features& own, Features& other, int sign, int low, int high, Planes& matches) {
        const int height = matches.height() / 2;
        prepare_guide(tile, own, height);
        scratch_.resize(corners, 1, tile.width);
        best_.resize(corners * best_count, tile_height, tile.width);
        std::fill_n(best_.row(0), (tile.bottom - tile.top) * best_.row_stride(), 1e30f);
        for (int d = low; d <= high; ++d) {
            Slice slice{own, other, guide_, best_, scratch_, tile, sign, d};
            filter_.run(height, tile.width, radius, tile.top, tile.bottom, slice);
        }
        for (int y = 2 * tile.top; y < 2 * tile.bottom; ++y)
            for (int parity = 0; parity < 2; ++parity) {
                const float* kept = best_.row((y % 2 * 2 + parity) * best_count, y / 2 - tile.top);
                float *wholes = matches.row(whole, y) + parity, *fines = matches.row(fine, y) + parity;
                for (int x = tile.first, stride = best_.stride(); x < tile.last; ++x) {
                    const auto at = [&](Best plane) { return kept[plane * stride + x - tile.left]; };
                    wholes[2 * x] = at(disparity);
                    fines[2 * x] = refined(at(disparity), at(before), at(lowest), at(after), low, high);
                }
            }
    }

  private:
    void prepare_guide(const Tile& tile, Features& view, int height) {
        using L = Lanes<Doubles>;
        guide_.resize(guide_count, tile_height + 2 * margin, tile.width);
        const int stride = guide_.stride(), first_row = tile.first_row();
        for (int y = first_row; y < std::min(tile.bottom + margin, height); ++y)
            for (int i = 0; i < 3 * corners; ++i)
                std::copy_n(view.row(2 * y + i / 6, i / 3 % 2) + i % 3 * view.stride + tile.left, tile.width,
                            guide_.row(colour + i, y - first_row));
        const auto products = [&](int y, int x) {
            std::array<Doubles, 9> means{};
            const float* rgb = guide_.row(colour, y - first_row) + x;
            for (int corner = 0; corner < corners; ++corner, rgb += 3 * stride) {
                const auto own =
                    ColourCovariance::products(L::widen(rgb), L::widen(rgb + stride), L::widen(rgb + 2 * stride));
                SURREAL_UNROLL for (int i = 0; i < 9; ++i) means[i] += own[i] / corners;
            }
            return means;
        };
        const auto invert = [&](int y, int x, const std::array<Doubles, 9>& m) {
            float* to = guide_.row(window, y - first_row) + x;
            for (const Doubles value : guide_of(m)) L::narrow(to, value), to += stride;
        };
        windows_.start(height, tile.width, radius);
        windows_.run(std::max(tile.top - radius, 0), std::min(tile.bottom + radius, height), products, invert,
                     [](int) {});
    }

    Planes guide_, best_, scratch_;
    Windows<Doubles, 9> windows_;
    LocalFit<Floats, Slice> filter_;
};

struct Matcher {
    Features features[2];
    PerWorker<TileMatcher> workers;
};

}  // namespace

void match_views(const Frame& left, const Frame& right, int low, int high, std::array<Planes, 2>& matches) {
    thread_local Matcher kept;
    Matcher& matcher = kept;  // the workers must see this thread's
    for (int view = 0; view < 2; ++view) {
        matcher.features[view].compute(view ? right : left);
        matches[view].resize(2, left.height, left.width);
    }
    const int height = left.height / 2, width = left.width / 2;
    const int bands = blocks(height, tile_height), strips = blocks(width, tile_width);
    const int widest = std::min(width, blocks(width, strips) + 2 * margin);
    parallel_for(2 * bands * strips, [&](int task, int worker) {
        const int view = task % 2, band = task / 2 / strips, strip = task / 2 % strips, first = width * strip / strips;
        const Tile tile{height * band / bands,
                        height * (band + 1) / bands,
                        first,
                        width * (strip + 1) / strips,
                        std::clamp(first - margin, 0, width - widest),
                        widest};
        matcher.workers[worker].match(tile, matcher.features[view], matcher.features[1 - view], view ? -1 : 1, low,
                                      high, matches[view]);
    });
}

}  // namespace surreal::stereo
