// A tile is swept once for each `lanes` disparities, which are a vector's lanes, so that a window's sum is a plain
// running one. The filter's result is then turned, for a search in which the lanes are blocks.
#include "vision/matching.h"

#include "shuffles.h"
#include "vision/matching_guide.h"

namespace surreal::stereo {
namespace {

constexpr int side = 2 * radius + 1;

// Sums over the last side × side values of four planes, which arrive row by row.
template <class V>
class TrailingSums {
  public:
    using Four = std::array<V, 4>;

    void start(int width) {
        width_ = width;
        values_.assign(size_t(side + 1) * width + side, Four{});
    }

    // A function that takes the row's values from left to right, and returns the sums of the window that they end.
    auto row(int y) {
        return [column = &values_[side], old = &values_[side + size_t(1 + y % side) * width_],
                sums = Four{}](const Four& values) mutable {
            SURREAL_UNROLL for (int i = 0; i < 4; ++i) {
                (*column)[i] += values[i] - (*old)[i];
                (*old)[i] = values[i];
                sums[i] += (*column)[i] - column[-side][i];
            }
            ++column, ++old;
            return sums;
        };
    }

  private:
    Buffer<Four> values_;  // `side` zeros, the sums down the columns, and a ring of the rows in them
    int width_ = 0;
};

// What is kept of the filtered costs so far, of one corner of `lanes` blocks.
struct Best {
    Floats lowest = splat(1e30f), before = lowest, after = lowest, previous = lowest, disparity = lowest;

    [[gnu::always_inline]] void add(float d, Floats cost) {
        const Ints better = cost < lowest;
        after = disparity == d - 1 ? cost : after;
        before = better ? previous : before;
        disparity = better ? splat(d) : disparity;
        lowest = min(cost, lowest), previous = cost;
    }
};

class TileMatcher {
  public:
    void match(const Tile& tile, const Features& own, const Features& other, int sign, int low, int high,
               Planes& matches) {
        tile_ = tile, chunks_ = blocks(tile.last - tile.first, lanes);
        guide_.compute(tile, own);
        best_.assign(size_t(tile.bottom - tile.top) * chunks_, {});
        for (int d = low; d <= high; d += lanes) sweep(own, other, {d, std::min(lanes, high + 1 - d), sign > 0});
        write(low, high, matches);
    }

  private:
    // In the left view, a larger disparity lies further to the left, so the lanes run backwards.
    struct Disparities {
        int first, count;
        bool backwards;
        int lane(int i) const { return backwards ? lanes - 1 - i : i; }
        int shift() const { return backwards ? 1 - lanes - first : first; }
    };

    static constexpr int most_steps = std::max(2 * margin, lanes);
    using Fits = Floats[4][most_steps];

    // Costs, fits and the search each trail the one before by a radius, across and down. Beyond the image all is 0.
    void sweep(const Features& own, const Features& other, Disparities disparities) {
        const int first_fit = std::max(tile_.first - radius, 0), last_fit = std::min(tile_.last + radius, tile_.width);
        products_.start(chunks_ * lanes + 2 * margin), fits_.start(chunks_ * lanes + 2 * margin);
        for (int y = std::max(tile_.top - margin, 0); y < tile_.bottom + margin; ++y) {
            const int row = std::min(y, tile_.height - 1), columns = y < tile_.height ? tile_.width : 0;
            const CostRow costs{own.row(row), other.row(row), own.width, own.stride, disparities.shift()};
            const bool has_fits = y - radius >= std::max(tile_.top - radius, 0) && y - radius < tile_.height;
            auto sum_products = products_.row(y);
            auto sum_fits = fits_.row(y);
            for (int chunk = -1, x = tile_.first - margin; chunk < chunks_; ++chunk) {  // -1 fills the windows
                const int steps = chunk < 0 ? 2 * margin : lanes;
                std::array<Ints, 4> products[most_steps];
                for (int i = 0; i < steps; ++i) {
                    const bool inside = x + i >= 0 && x + i < columns;
                    products[i] = sum_products(inside ? costs.products(x + i) : std::array<Ints, 4>{});
                }
                Fits fits;
                for (int i = 0; i < steps; ++i, ++x) {
                    const bool inside = has_fits && x - radius >= first_fit && x - radius < last_fit;
                    const auto sums =
                        sum_fits(inside ? guide_.fit(y - radius, x - radius, products[i]) : std::array<Floats, 4>{});
                    SURREAL_UNROLL for (int k = 0; k < 4; ++k) fits[k][i] = sums[k];
                }
                if (chunk >= 0 && y - margin >= tile_.top) search(fits, y - margin, chunk, disparities);
            }
        }
    }

    // The fits are sums, not means: a block's share is the same for all disparities, so it can wait until the end.
    void search(Fits& fits, int y, int chunk, Disparities disparities) {
        for (auto& plane : fits) transpose(plane);
        auto& kept = best_[size_t(y - tile_.top) * chunks_ + chunk];
        for (int corner = 0, x = tile_.first + chunk * lanes; corner < corners; corner += 2) {
            const Rgb rgb[] = {guide_.colours(corner, y, x), guide_.colours(corner + 1, y, x)};
            Best best[] = {kept[corner], kept[corner + 1]};
            for (int i = 0; i < disparities.count; ++i) {
                const int lane = disparities.lane(i);
                SURREAL_UNROLL for (int k = 0; k < 2; ++k) {
                    Floats cost = fits[3][lane];
                    SURREAL_UNROLL for (int c = 0; c < 3; ++c) cost += fits[c][lane] * rgb[k][c];
                    best[k].add(float(disparities.first + i), cost);
                }
            }
            kept[corner] = best[0], kept[corner + 1] = best[1];
        }
    }

    void write(int low, int high, Planes& matches) const {
        const auto* kept = best_.data();
        for (int y = tile_.top; y < tile_.bottom; ++y)
            for (int x = tile_.first; x < tile_.last; x += lanes, ++kept) {
                const auto fines = [&, share = guide_.shares(y, x)](const Best& best) {
                    return refined(best.disparity, share * best.before, share * best.lowest, share * best.after, low,
                                   high);
                };
                for (int row = 0; row < 2; ++row) {
                    const Best &even = (*kept)[2 * row], &odd = (*kept)[2 * row + 1];
                    store_alternately(matches.row(whole, 2 * y + row) + 2 * x, even.disparity, odd.disparity);
                    store_alternately(matches.row(fine, 2 * y + row) + 2 * x, fines(even), fines(odd));
                }
            }
    }

    Tile tile_{};
    int chunks_ = 0;  // the tile's width, in vectors
    TileGuide guide_;
    TrailingSums<Ints> products_;
    TrailingSums<Floats> fits_;
    Buffer<std::array<Best, corners>> best_;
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
    const int height = left.height / 2, width = left.width / 2, chunks = blocks(width, lanes);
    const int bands = blocks(height, tile_height), strips = blocks(width, tile_width);
    parallel_for(2 * bands * strips, [&](int task, int worker) {
        const int view = task % 2, band = task / 2 / strips, strip = task / 2 % strips;
        const auto edge = [&](int strip) { return std::min(chunks * strip / strips * lanes, width); };
        const Tile tile{
            height * band / bands, height * (band + 1) / bands, edge(strip), edge(strip + 1), height, width};
        matcher.workers[worker].match(tile, matcher.features[view], matcher.features[1 - view], view ? -1 : 1, low,
                                      high, matches[view]);
    });
}

}  // namespace surreal::stereo
