// Restoration's kernels on the CPU.
#include "vision/restoration_formulas.h"
#include "vision/windows.h"

namespace surreal {
namespace restoration {
namespace {

void laplacian_row(const float* above, const float* here, const float* below, int width, float* out) {
#pragma omp simd
    for (int x = 1; x < width - 1; ++x) out[x] = laplacian_size(above, here, below, x - 1, x, x + 1);
    for (const int x : {0, width - 1})
        out[x] = laplacian_size(above, here, below, std::max(x - 1, 0), x, std::min(x + 1, width - 1));
}

class Kernels final : public Restoration {
    void find_surround(const Frame& frame, float black, const std::array<Bell, 3>& blurs) override {
        small_.compute(term_count, frame.height, frame.width, shrunk, [&](int y, float* planes, int stride) {
            split<3>(frame.row(y), 3, frame.width, 1, planes, stride);
            for (int x = 0, width = frame.width; x < width; x += lanes) {
                const auto terms = terms_of(load_rgb(planes + x, stride), black);
                SURREAL_UNROLL for (int i = 0; i < term_count; ++i) store(planes + i * stride + x, terms[i]);
            }
        });
        const int width = small_.width();
        surround_.resize(4, small_.height(), width);
        enlarger_.resize(frame.width, shrunk);
        parallel_for(small_.height(), [&](int y, int index) {
            Planes& blurred = workers_[index].small;  // three planes a term
            blurred.resize(12, 1, width);
            for (int i = 0; i < 12; ++i)
                blur_row(blurs[i % 3], small_, i / 3, y, workers_[index].scratch, blurred.row(i), Border::zeros);
            float* lighting = surround_.row(3, y);
            blur_row(blurs[1], small_, log_luma, y, workers_[index].scratch, lighting, Border::zeros);
            for (int x = 0; x < width; x += lanes) {
                const auto of = [&](int term) { return load_rgb(blurred.row(3 * term) + x, blurred.stride()); };
                store(lighting + x, lighting_of(load(lighting + x), of(lit)[1]));
                for (int c = 0; c < 3; ++c) store(surround_.row(c, y) + x, surround_of(of(c), of(lit)));
            }
        });
    }

    Histogram find_retinex(const Frame& frame, float black) override {
        const int width = frame.width;
        planes_.resize(plane_count, frame.height, width);
        for (Worker& worker : workers_) worker.rgb.resize(4, 1, width), worker.counts = {};
        parallel_for(frame.height, [&](int y, int index) {
            Worker& worker = workers_[index];
            float *planes = worker.rgb.row(0), *levels = worker.rgb.row(3), *positions = planes_.row(position, y);
            const int stride = worker.rgb.stride();
            split<3>(frame.row(y), 3, width, 1, planes, stride);
            const auto surround = enlarger_.row(surround_, y);
            for (int x = 0; x < width; x += lanes) {
                const Rgb rgb = load_rgb(planes + x, stride);
                store(levels + x, brightest(rgb));
                store(positions + x, retinex_position(rgb, {surround(0, x), surround(1, x), surround(2, x)}));
            }
            if (y % 2) return;
            for (int x = 0; x < width; x += 2)
                if (levels[x] > black) ++worker.counts[int(positions[x])];
        });
        Histogram all{};
        for (const Worker& worker : workers_)
            for (int i = 0; i < bins; ++i) all[i] += worker.counts[i];
        return all;
    }

    void find_shade(float average) override {
        const int width = surround_.width();
        shade_.resize(1, surround_.height(), width);
        parallel_for(surround_.height(), [&](int y, int) {
            for (int x = 0; x < width; ++x) shade_.row(0, y)[x] = shade_of(surround_.row(3, y)[x], average);
        });
    }

    void equalize(const Frame& frame, Curve curve, Gains gains) override {
        parallel_for(frame.height, [=, this](int y, int index) {
            Planes& row = workers_[index].rgb;
            const int width = frame.width, stride = row.stride();
            float *planes = row.row(0), *wanted = row.row(3);
            float *to_plain = planes_.row(plain, y), *to_equalized = planes_.row(equalized, y);
            const float *positions = planes_.row(position, y), *levels = curve.data();
            split<3>(frame.row(y), 3, width, 1, planes, stride);
#pragma omp simd
            for (int x = 0; x < width; ++x) wanted[x] = curve_at(levels, positions[x]);
            const auto shade_at = enlarger_.row(shade_, y);
            for (int x = 0; x < width; x += lanes) {
                const auto luma = candidates(load_rgb(planes + x, stride), load(wanted + x), shade_at(0, x), gains);
                store(to_plain + x, luma.plain);
                store(to_equalized + x, luma.equalized);
            }
        });
    }

    void weigh(const Bell& blur) override {
        const int width = planes_.width();
        parallel_for(planes_.height(), [&](int y, int) {
            for (const auto& [from, to] : {std::pair{plain, edges_of_plain}, {equalized, edges_of_equalized}})
                laplacian_row(planes_.nearest_row(from, y - 1), planes_.row(from, y), planes_.nearest_row(from, y + 1),
                              width, planes_.row(to, y));
        });
        parallel_for(planes_.height(), [&](int y, int index) {
            Worker& worker = workers_[index];
            float *of_plain = worker.rgb.row(0), *of_equalized = worker.rgb.row(1), *weights = planes_.row(weight, y);
            const float *plains = planes_.row(plain, y), *equalizeds = planes_.row(equalized, y);
            blur_row(blur, planes_, edges_of_plain, y, worker.scratch, of_plain);
            blur_row(blur, planes_, edges_of_equalized, y, worker.scratch, of_equalized);
            for (int x = 0; x < width; x += lanes)
                store(weights + x, weight_of({load(plains + x), load(equalizeds + x)},
                                             {load(of_plain + x), load(of_equalized + x)}));
        });
    }

    void smooth_weights(GuidedSettings settings, Plane to) override {
        const auto image = [&](Plane plane) {
            return Image{nullptr, planes_.row(plane), planes_.height(), planes_.width(), 1, planes_.row_stride()};
        };
        guided_filter({image(plain), image(weight), settings, planes_.row(to), planes_.row_stride()});
    }

    void blend(const Frame& frame, int base_radius, const ImageView<uint8_t>& result) override {
        const int height = frame.height, width = frame.width, bands = blocks(height, 96);
        parallel_for(bands, [&](int band, int index) {
            Worker& worker = workers_[index];
            float *rgb = worker.rgb.row(0), *bases = worker.rgb.row(3);
            const int stride = worker.rgb.stride();
            const auto difference = [&](int y, int x) {
                return std::array{load(planes_.row(equalized, y) + x) - load(planes_.row(plain, y) + x)};
            };
            const auto keep = [=](int, int x, const auto& means) { store(bases + x, means[0]); };
            const auto finish_row = [&](int y) {
                split<3>(frame.row(y), 3, width, 1, rgb, stride);
                for (int x = 0; x < width; x += lanes) {
                    const auto at = [&](Plane plane) { return load(planes_.row(plane, y) + x); };
                    store_rgb(rgb + x, stride,
                              fused(load_rgb(rgb + x, stride), {at(plain), at(equalized)}, load(bases + x),
                                    at(for_base), at(for_detail)));
                }
                merge<3>(rgb, stride, width, result.row(y), 3);
            };
            worker.windows.start(height, width, base_radius);
            worker.windows.run(height * band / bands, height * (band + 1) / bands, difference, keep, finish_row);
        });
    }

    struct Worker {
        Planes rgb, small;
        Buffer<float> scratch;
        Windows<Floats, 1> windows;
        Histogram counts;
    };

    Planes planes_, surround_, shade_;
    Shrunk small_;
    Enlarger enlarger_;
    PerWorker<Worker> workers_;
};

}  // namespace
}  // namespace restoration

std::unique_ptr<Restoration> make_restoration() { return std::make_unique<restoration::Kernels>(); }

}  // namespace surreal
