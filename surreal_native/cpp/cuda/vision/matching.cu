#include "cuda/vision/matching.cuh"
#include "cuda/vision/planes.cuh"
#include "cuda/vision/windows.cuh"
#include "vision/matching_formulas.h"

namespace surreal::cuda {
namespace {

using namespace stereo;

// What the cost compares. Gradients are made positive.
struct alignas(8) Features {
    uint32_t rgb;   // a byte each; the fourth byte has the census's high bits
    uint32_t rest;  // 12 bits across, 12 bits down, and the census's low byte

    __device__ float colour(int c) const { return float(rgb >> 8 * c & 0xff); }
    __device__ int gradient(int axis) const { return int(rest >> 12 * axis & 0xfff); }
};

__device__ __forceinline__ int cost_between(const Features a, const Features b) {
    return cost_of<int>(__vsadu4(a.rgb & 0xffffff, b.rgb & 0xffffff), abs(a.gradient(0) - b.gradient(0)),
                        abs(a.gradient(1) - b.gradient(1)),
                        __popc((a.rgb ^ b.rgb) >> 24 << 8 | (a.rest ^ b.rest) >> 24));
}

Plane<Features> features_of(Frame frame) {
    Plane<Features> result(frame.height, frame.width);
    const ImageView<Features> features = result.view();
    each_pixel(features, [=] __device__(int y, int x) {
        const auto luma = [&](int dy, int dx) { return stereo::luma_of(&frame.nearest(y + dy, x + dx)); };
        uint32_t darker = 0;
        SURREAL_UNROLL for (int i = 0; i < 15; ++i) darker |= uint32_t(luma(i / 3 - 2, i % 3 - 1) < luma(0, 0)) << i;
        const uint8_t* rgb = frame.pixel(y, x);
        const int across = luma(0, 1) - luma(0, -1) + 1024, down = luma(1, 0) - luma(-1, 0) + 1024;
        features(y, x) = {rgb[0] | rgb[1] << 8 | rgb[2] << 16 | darker >> 8 << 24, across | down << 12 | darker << 24};
    });
    return result;
}

using Guide = std::array<float, 9>;

Plane<Guide> guides_of(Frame frame) {
    Plane<Guide> result(frame.height / 2, frame.width / 2);
    const ImageView<Guide> guides = result.view();
    window_means<9>(
        guides.height, guides.width, radius,
        [=] __device__(int y, int x) {
            std::array<double, 9> means{};
            SURREAL_UNROLL for (int corner = 0; corner < corners; ++corner) {
                const Rgb rgb = rgb_at(frame, 2 * y + corner / 2, 2 * x + corner % 2);
                const auto own = ColourCovariance::products(rgb[0], rgb[1], rgb[2]);
                SURREAL_UNROLL for (int i = 0; i < 9; ++i) means[i] += own[i] / corners;
            }
            return means;
        },
        [=] __device__(int y, int x, const std::array<double, 9>& means) {
            const auto guide = guide_of(means);
            SURREAL_UNROLL for (int i = 0; i < 9; ++i) guides(y, x)[i] = float(guide[i]);
        });
    return result;
}

// A thread for each block of 2×2 pixels. The outer ones are a margin, which the two filters use up.
constexpr int tile_width = 32, tile_height = 24;
using Tile = Four[tile_height][tile_width];

// Of the values of the threads around this one; right for those that are a radius from the tile's edge. Calls take
// turns with two `rows`, as the others may still be reading the last one.
__device__ __forceinline__ Four window_sum(const Four own, Tile& values, Tile& rows) {
    const int y = threadIdx.y, x = threadIdx.x;
    values[y][x] = own;
    __syncwarp();  // a warp is a row
    Four sum = own;
    if (x >= radius && x < tile_width - radius) {
        SURREAL_UNROLL for (int i = 1; i <= radius; ++i) sum += values[y][x - i] + values[y][x + i];
    }
    rows[y][x] = sum;
    __syncthreads();
    if (y >= radius && y < tile_height - radius) {
        SURREAL_UNROLL for (int i = 1; i <= radius; ++i) sum += rows[y - i][x] + rows[y + i][x];
    }
    return sum;
}

// What is kept of a pixel's filtered costs so far.
struct Best {
    float lowest = 1e30f, before = 1e30f, after = 1e30f, previous = 1e30f;
    int disparity = 0;

    __device__ void add(int d, float cost) {
        if (disparity == d - 1) after = cost;
        if (cost < lowest) before = previous, lowest = cost, disparity = d;
        previous = cost;
    }
};

__global__ __launch_bounds__(tile_width* tile_height) void match_tiles(ImageView<Features> own,
                                                                       ImageView<Features> other,
                                                                       ImageView<Guide> guides, int sign, int low,
                                                                       int high, ImageView<float> whole,
                                                                       ImageView<float> fine) {
    __shared__ Tile values, rows[2];
    const int row = threadIdx.y, column = threadIdx.x;
    const int y = blockIdx.y * (tile_height - 2 * margin) + row - margin,
              x = blockIdx.x * (tile_width - 2 * margin) + column - margin;
    const bool inside = guides.contains(y, x);
    const bool wanted =
        inside && min(row, column) >= margin && row < tile_height - margin && column < tile_width - margin;
    // Beyond the image it is 0, which leaves nothing of a fit.
    const float share =
        inside ? 1.f / float(window_span(y, radius, guides.height) * window_span(x, radius, guides.width)) : 0;
    const Guide guide = guides.nearest(y, x);
    Features pixels[corners];
    SURREAL_UNROLL for (int i = 0; i < corners; ++i) pixels[i] = own.nearest(2 * y + i / 2, 2 * x + i % 2);

    Best best[corners];
    for (int d = low; d <= high; ++d) {
        Four products{};
        if (inside) {
            SURREAL_UNROLL for (int i = 0; i < corners; ++i) {
                const int there = 2 * x + i % 2 - sign * d;
                const int seen = cost_between(pixels[i], other(2 * y + i / 2, clamp(there, 0, own.width - 1)));
                const int cost = there >= 0 && there < own.width ? seen : out_of_view;
                products += float(cost) * Four{pixels[i].colour(0), pixels[i].colour(1), pixels[i].colour(2), 1};
            }
        }
        const Four means = (share / corners) * window_sum(products, values, rows[0]);
        const auto own_fit = fit_of({means[0], means[1], means[2], means[3]}, guide);
        const Four fit = share * window_sum({own_fit[0], own_fit[1], own_fit[2], own_fit[3]}, values, rows[1]);
        if (wanted) {
            SURREAL_UNROLL for (int i = 0; i < corners; ++i) best[i].add(
                d, fit[0] * pixels[i].colour(0) + fit[1] * pixels[i].colour(1) + fit[2] * pixels[i].colour(2) + fit[3]);
        }
    }
    if (!wanted) return;
    SURREAL_UNROLL for (int i = 0; i < corners; ++i) {
        const float d = whole(2 * y + i / 2, 2 * x + i % 2) = float(best[i].disparity);
        fine(2 * y + i / 2, 2 * x + i % 2) = refined(d, best[i].before, best[i].lowest, best[i].after, low, high);
    }
}

}  // namespace

std::array<Matches, 2> match_views(const Frame& left, const Frame& right, int low, int high) {
    const Plane<Features> features[] = {features_of(left), features_of(right)};
    const dim3 grid(blocks(left.width / 2, tile_width - 2 * margin), blocks(left.height / 2, tile_height - 2 * margin));
    std::array<Matches, 2> matches;
    for (int view = 0; view < 2; ++view) {
        const Plane<Guide> guides = guides_of(view ? right : left);
        Matches& own = matches[view] = {{left.height, left.width}, {left.height, left.width}};
        launch(match_tiles, grid, dim3(tile_width, tile_height), features[view].view(), features[1 - view].view(),
               guides.view(), view ? -1 : 1, low, high, own.whole.view(), own.fine.view());
    }
    return matches;
}

}  // namespace surreal::cuda
