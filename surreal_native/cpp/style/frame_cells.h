// The two ends of the codec: a frame's 2×2 pixels as a cell of 12 channels, and a cell's change back in the frame.
#pragma once

#include <algorithm>
#include <span>

#include "simd.h"
#include "style/formulas.h"
#include "style/label_runs.h"

namespace surreal {

// Cells hold the upper two pixels, then the lower two, as they lie in memory. This is where the weights have each.
constexpr int pixel_channels = 12;
constexpr int trained_channel(int channel) { return channel % 3 * 4 + channel / 3; }

class FrameCells {
  public:
    void resize(int width) {
        width_ = width;
        padded_.resize(6 * width + 8);
        bytes_.resize(pixel_channels * width + 64);
        floats_.resize(pixel_channels * width + 64);
    }

    void read(const Frame& frame, int y, float* cells) {
        uint8_t *padded = padded_.data(), *bytes = bytes_.data();
        const int width = width_, count = pixel_channels * width;
        for (int half = 0; half < 2; ++half) {
            std::copy_n(frame.row(std::min(2 * y + half, frame.height - 1)), 3 * frame.width, padded);
            for (int i = 3 * frame.width; i < 6 * width; ++i) padded[i] = padded[i - 3];
            for (int x = 0; x < width; ++x) std::memcpy(bytes + pixel_channels * x + 6 * half, padded + 6 * x, 6);
        }
        for (int i = 0; i < count; ++i) cells[i] = bytes[i] * (1 / 255.f) - 0.5f;
    }

    // For the two rows of pixels in row y of the cells.
    template <int Stride>
    void mix(const float* cells, int y, const Frame& frame, const LabelRuns& runs, std::span<const float> alpha,
             const ImageView<uint8_t>& result) {
        float* change = floats_.data();
        for (int row = 2 * y; row < std::min(2 * y + 2, frame.height); ++row) {
            const float* half = cells + 6 * (row % 2);
            for (int x = 0, width = width_; x < width; ++x) std::memcpy(change + 6 * x, half + Stride * x, 32);
            int begin = 0;
            for (const Run& run : runs.row(row)) {
                const int end = 3 * std::min(run.end, frame.width);
                mix_run(frame.row(row) + begin, change + begin, run.style == no_style ? 0 : alpha[run.style],
                        end - begin, result.row(row) + begin);
                begin = end;
            }
        }
    }

  private:
    static void mix_run(const uint8_t* __restrict from, const float* __restrict change, float alpha, int count,
                        uint8_t* __restrict to) {
        for (int i = 0; i < count; ++i) to[i] = mixed(from[i], change[i], alpha);
    }

    Buffer<uint8_t> padded_, bytes_;
    Buffer<float> floats_;
    int width_ = 0;
};

}  // namespace surreal
