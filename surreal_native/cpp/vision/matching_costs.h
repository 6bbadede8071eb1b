// How unlike a pixel is to those of the other view. A vector's lanes are disparities.
#pragma once

#include "vision/matching_formulas.h"
#include "vision/planes.h"

namespace surreal::stereo {

enum Feature { red, green, blue, across, down, census, feature_count };

// What the cost compares. Each int32 holds two pixels, one above the other: a column of a 2×2 block.
class Features {
  public:
    void compute(const Frame& frame) {
        const int height = frame.height, luma_stride = frame.width + 2;
        if (width != frame.width) values_.clear();  // or one feature's old values would pad another, and overflow
        width = frame.width;
        stride = round_up(width + 2 * lanes, 32) + 16;
        values_.resize(size_t(height / 2) * feature_count * stride);
        luma_.resize(size_t(height) * luma_stride);
        parallel_for(height, [&](int y, int) {
            const uint8_t* rgb = frame.row(y);
            int16_t* luma = &luma_[size_t(y) * luma_stride + 1];
            const int count = width;
#pragma omp simd
            for (int x = 0; x < count; ++x) luma[x] = luma_of(rgb + 3 * x);
            luma[-1] = luma[0], luma[count] = luma[count - 1];
        });
        parallel_for(height / 2, [&](int block_row, int worker) {
            const int count = width, length = feature_count * count;
            rows_[worker].resize(2 * length);
            int16_t *upper = rows_[worker].data(), *lower = upper + length;
            describe(frame, 2 * block_row, upper), describe(frame, 2 * block_row + 1, lower);
            for (int feature = 0; feature < feature_count; ++feature, upper += count, lower += count) {
                int32_t* pairs = &values_[offset(block_row) + feature * stride];
#pragma omp simd
                for (int x = 0; x < count; ++x) pairs[x] = uint16_t(upper[x]) | lower[x] << 16;
            }
        });
    }

    // All features, `stride` apart. A vector's worth can be read beyond both ends.
    const int32_t* row(int block_row) const { return &values_[offset(block_row)]; }
    int width = 0, stride = 0;

  private:
    size_t offset(int block_row) const { return size_t(block_row) * feature_count * stride + lanes; }

    void describe(const Frame& frame, int y, int16_t* all) const {
        const int16_t* luma[5];
        for (int i = 0; i < 5; ++i)
            luma[i] = &luma_[size_t(std::clamp(y + i - 2, 0, frame.height - 1)) * (width + 2) + 1];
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
    }

    Buffer<int32_t> values_;
    Buffer<int16_t> luma_;
    PerWorker<Buffer<int16_t>> rows_;
};

// A row of blocks. Lane i compares each pixel with the one that is `shift` + i further right in the other view.
struct CostRow {
    const int32_t *own, *other;
    int width, stride, shift;

    // The block's sums of the cost times red, green, blue and 1.
    [[gnu::always_inline]] std::array<Ints, 4> products(int block) const {
        std::array<Ints, 4> sums{};
        SURREAL_UNROLL for (int x = 2 * block; x < 2 * block + 2; ++x) {
            const Ints cost = costs(x);
            SURREAL_UNROLL for (int c = 0; c < 3; ++c) sums[c] = dot(sums[c], cost, Ints{} + own[c * stride + x]);
            sums[3] = dot(sums[3], cost, Ints(Pairs{} + 1));
        }
        return sums;
    }

  private:
    [[gnu::always_inline]] Ints costs(int x) const {
        const int there = x + shift, readable = std::clamp(there, -lanes, width);
        const auto ours = [&](Feature feature) { return Pairs(Ints{} + own[feature * stride + x]); };
        const auto theirs = [&](Feature feature) {
            Pairs values;
            std::memcpy(&values, other + feature * stride + readable, sizeof values);
            return values;
        };
        const auto apart = [&](Feature feature) {
            const Pairs difference = ours(feature) - theirs(feature);
            return difference < 0 ? -difference : difference;
        };
        const Ints cost = Ints(cost_of<Pairs>(apart(red) + apart(green) + apart(blue), apart(across), apart(down),
                                              bit_counts(ours(census) ^ theirs(census))));
        if (there >= 0 && there + lanes <= width) [[likely]]
            return cost;
        return Words(lane_numbers() + there) < unsigned(width) ? cost : Ints(Pairs{} + int16_t(out_of_view));
    }
};

}  // namespace surreal::stereo
