// The thumbnail's and the veil's kernels on the CPU.
#include "vision/survey.h"

#include "vision/planes.h"

namespace surreal {

void survey(const Frame& frame, Box box, const ImageView<float>& planes) {
    const int rows = planes.height / 4, columns = planes.width, length = 3 * box.width;
    // Every cell gets as many taps as the widest needs, so that the loop over them is steady.
    const int taps = blocks(box.width, columns) + 1;
    std::vector<int> firsts(columns), middles(columns);
    std::vector<float> weights(size_t(columns) * taps);
    for (int x = 0; x < columns; ++x) {
        const Cell cell(x, columns, box.width);
        firsts[x] = cell.first(), middles[x] = cell.middle();
        for (int i = cell.first(); i <= cell.last(); ++i) weights[x * taps + i - cell.first()] = cell.weight(i);
    }
    PerWorker<std::vector<float>> buffers;
    parallel_for(rows, [&](int y, int worker) {
        buffers[worker].assign(length + 3 * taps + 1, 0);
        float* sums = buffers[worker].data();
        const Cell cell(y, rows, box.height);
        for (int i = cell.first(); i <= cell.last(); ++i) {
            const uint8_t* bytes = frame.pixel(box.top + i, box.left);
            const float weight = cell.weight(i);
#pragma omp simd
            for (int x = 0; x < length; ++x) sums[x] += weight * bytes[x];
        }
        for (int x = 0; x < columns; ++x) {
            using Pixel = float __attribute__((vector_size(16)));  // the fourth is the next pixel's red
            Pixel mean{}, pixel;
            for (int i = 0; i < taps; ++i) {
                std::memcpy(&pixel, sums + 3 * (firsts[x] + i), sizeof pixel);
                mean += weights[x * taps + i] * pixel;
            }
            SURREAL_UNROLL for (int c = 0; c < 3; ++c) planes(c * rows + y, x) = mean[c];
            planes(3 * rows + y, x) = residual_at(frame, box, cell.middle(), middles[x]);
        }
    });
}

void mix_veil(const Frame& frame, const Veil& veil, const ImageView<uint8_t>& result) {
    const int width = frame.width;
    Planes shares;
    shares.resize(1, veil.shares.height, veil.shares.width);
    for (int y = 0; y < shares.height(); ++y) std::copy_n(veil.shares.row(y), shares.width(), shares.row(0, y));
    Enlarger enlarger;
    enlarger.resize(width, veil.factor);
    PerWorker<Planes> buffers;
    parallel_for(frame.height, [&](int y, int worker) {
        Planes& rows = buffers[worker];
        rows.resize(6, 1, width);
        const int stride = rows.stride();
        float *rgb = rows.row(0), *columns = rows.row(3) + 1;  // the sums of three rows
        const uint8_t *above = &frame.nearest(y - 1, 0), *here = frame.row(y), *below = &frame.nearest(y + 1, 0);
        split<3>(here, 3, width, 1, rgb, stride);
#pragma GCC ivdep
        for (int x = 0; x < width; ++x) SURREAL_UNROLL for (int c = 0; c < 3; ++c) {
                columns[c * stride + x] = float(above[3 * x + c] + here[3 * x + c] + below[3 * x + c]);
            }
        const auto share_at = enlarger.row(shares, y);
        for (float* sums : {columns, columns + stride, columns + 2 * stride})
            sums[-1] = sums[0], sums[width] = sums[width - 1];
        for (int x = 0; x < width; x += lanes) {
            const Floats share = share_at(0, x);
            SURREAL_UNROLL for (int c = 0; c < 3; ++c) {
                const float* sums = columns + c * stride + x;
                float* values = rgb + c * stride + x;
                const Floats around = load(sums - 1) + load(sums) + load(sums + 1);
                store(values, veiled(load(values), around, share, veil.airlight, veil.noise));
            }
        }
        merge<3>(rgb, stride, width, result.row(y), 3);
    });
}

}  // namespace surreal
