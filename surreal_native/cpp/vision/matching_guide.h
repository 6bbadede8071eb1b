// What the cost's filter needs of a view, which is the same for every disparity.
#pragma once

#include "vision/matching_costs.h"
#include "vision/windows.h"

namespace surreal::stereo {

// In blocks. A tile's sums stay in the cache. It does not depend on the number of threads, so neither does the result.
constexpr int tile_height = 120, tile_width = 128;

// Part of a view that is `height` by `width` blocks.
struct Tile {
    int top, bottom, first, last, height, width;
};

// Of a tile and its margins.
class TileGuide {
  public:
    // The colours of a block's corners, the nine values of guide_of, and 1 / the blocks in the window.
    enum Plane { colour = 0, window = 3 * corners, share = window + 9, plane_count };

    void compute(const Tile& tile, const Features& view) {
        top_ = std::max(tile.top - margin, 0), left_ = std::max(tile.first - margin, 0);
        const int width = std::min(tile.last + margin, tile.width) - left_;
        planes_.resize(plane_count, tile_height + 2 * margin, tile_width + 2 * margin);
        const int stride = planes_.stride();
        for (int y = top_; y < std::min(tile.bottom + margin, tile.height); ++y) {
            for (int c = 0; c < 3; ++c) {
                const int32_t* pairs = view.row(y) + c * view.stride + 2 * left_;
                float* to = planes_.row(colour + c, y - top_);
#pragma omp simd
                for (int x = 0; x < width; ++x) {
                    SURREAL_UNROLL for (int i = 0; i < corners; ++i) to[3 * i * stride + x] =
                        float(pairs[2 * x + i % 2] >> i / 2 * 16 & 255);
                }
            }
            float* shares = planes_.row(share, y - top_);
            for (int x = 0, rows = window_span(y, radius, tile.height); x < width; ++x)
                shares[x] = 1 / float(rows * window_span(left_ + x, radius, tile.width));
        }
        using L = Lanes<Doubles>;
        const auto products = [&](int y, int x) {
            std::array<Doubles, 9> means{};
            const float* rgb = planes_.row(colour, y - top_) + x;
            for (int corner = 0; corner < corners; ++corner, rgb += 3 * stride) {
                const auto own =
                    ColourCovariance::products(L::widen(rgb), L::widen(rgb + stride), L::widen(rgb + 2 * stride));
                SURREAL_UNROLL for (int i = 0; i < 9; ++i) means[i] += own[i] / corners;
            }
            return means;
        };
        const auto invert = [&](int y, int x, const std::array<Doubles, 9>& m) {
            float* to = planes_.row(window, y - top_) + x;
            for (const Doubles value : guide_of(m)) L::narrow(to, value), to += stride;
        };
        windows_.start(tile.height, width, radius);
        windows_.run(std::max(tile.top - radius, 0), std::min(tile.bottom + radius, tile.height), products, invert,
                     [](int) {});
    }

    // One block's fits, from its window's sums of CostRow::products.
    [[gnu::always_inline]] std::array<Floats, 4> fit(int y, int x, const std::array<Ints, 4>& sums) const {
        std::array<Floats, 4> means;
        std::array<Floats, 9> statistics;
        SURREAL_UNROLL for (int i = 0; i < 4; ++i) means[i] = to_floats(sums[i]) * (*at(share, y, x) / corners);
        SURREAL_UNROLL for (int i = 0; i < 9; ++i) statistics[i] = splat(*at(window + i, y, x));
        return fit_of(means, statistics);
    }

    // Of `lanes` blocks, from x on.
    Rgb colours(int corner, int y, int x) const { return load_rgb(at(colour + 3 * corner, y, x), planes_.stride()); }
    Floats shares(int y, int x) const { return load(at(share, y, x)); }

  private:
    const float* at(int plane, int y, int x) const { return planes_.row(plane, y - top_) + (x - left_); }

    Planes planes_;
    Windows<Doubles, 9> windows_;
    int top_ = 0, left_ = 0;
};

}  // namespace surreal::stereo
