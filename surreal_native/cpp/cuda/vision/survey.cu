// The thumbnail's and the veil's kernels on the GPU.
#include "cuda/vision/planes.cuh"
#include "vision/survey.h"

namespace surreal {
namespace cuda {
namespace {

void survey_cells(Frame frame, Box box, ImageView<float> planes) {
    const int rows = planes.height / 4;
    each_pixel(rows, planes.width, [=] __device__(int y, int x) {
        const Cell down(y, rows, box.height), across(x, planes.width, box.width);
        Rgb mean{};
        for (int row = down.first(); row <= down.last(); ++row)
            for (int column = across.first(); column <= across.last(); ++column) {
                const Rgb rgb = rgb_at(frame, box.top + row, box.left + column);
                const float weight = down.weight(row) * across.weight(column);
                SURREAL_UNROLL for (int c = 0; c < 3; ++c) mean[c] += weight * rgb[c];
            }
        SURREAL_UNROLL for (int c = 0; c < 3; ++c) planes(c * rows + y, x) = mean[c];
        planes(3 * rows + y, x) = residual_at(frame, box, down.middle(), across.middle());
    });
}

void mix_pixels(Frame frame, ImageView<float> shares, int factor, float airlight, float noise,
                ImageView<uint8_t> result) {
    each_pixel(result, [=] __device__(int y, int x) {
        const float share = enlarged(shares, factor, y, x);
        Rgb rgb = rgb_at(frame, y, x);
        SURREAL_UNROLL for (int c = 0; c < 3; ++c) {
            int around = 0;
            SURREAL_UNROLL for (int i = 0; i < 9; ++i) around += (&frame.nearest(y + i / 3 - 1, x + i % 3 - 1))[c];
            rgb[c] = veiled(rgb[c], float(around), share, airlight, noise);
        }
        store_rgb(result, y, x, rgb);
    });
}

}  // namespace
}  // namespace cuda

void survey(const Frame& frame, Box box, const ImageView<float>& planes) { cuda::survey_cells(frame, box, planes); }

void mix_veil(const Frame& frame, const Veil& veil, const ImageView<uint8_t>& result) {
    const auto [values, height, width, channels] = veil.shares;
    const cuda::Buffer<float> shares(std::span<const float>(values, size_t(height) * width));
    cuda::mix_pixels(frame, {shares.data(), height, width}, veil.factor, veil.airlight, veil.noise, result);
}

}  // namespace surreal
