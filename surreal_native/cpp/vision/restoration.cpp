#include "vision/restoration.h"

#include "vision/guided.h"

namespace surreal {
namespace {

constexpr float offset = 8, kappa = 125, eta = 46, bin_width = 2, evening = 0.5;
constexpr float sigmas[] = {15, 80, 250};
constexpr int shrunk = 8;

Floats brightest(const std::array<Floats, 3>& rgb) { return max(max(rgb[0], rgb[1]), rgb[2]); }
Floats headroom(const std::array<Floats, 3>& rgb) { return 255 / max(brightest(rgb), splat(1)); }
Floats unit_luma(const std::array<Floats, 3>& rgb) { return max(luma_of(rgb), splat(0.1f)) * (1 / 255.f); }

Floats exposure(Floats luma) {
    const Floats arch = 4 * luma * (1 - luma) + 0.02f;
    return arch * arch;
}

void laplacian_size(const float* above, const float* here, const float* below, int width, float* out) {
    const auto at = [&](int x, int left, int right) {
        return std::abs(above[x] + below[x] + here[left] + here[right] - 4 * here[x]);
    };
#pragma omp simd
    for (int x = 1; x < width - 1; ++x) out[x] = at(x, x - 1, x + 1);
    out[0] = at(0, 0, std::min(1, width - 1));
    out[width - 1] = at(width - 1, std::max(width - 2, 0), width - 1);
}

}  // namespace

Restoration::Histograms Restoration::measure(const Frame& frame, float black) {
    const int width = frame.width;
    planes_.resize(plane_count, frame.height, width);
    for (Worker& worker : workers_) worker.rgb.resize(4, 1, width), worker.retinex.fill(0), worker.luma.fill(0);
    find_surround(frame, black);
    parallel_for(frame.height, [&](int y, int index) {
        Worker& worker = workers_[index];
        float *planes = worker.rgb.row(0), *lit_luma = worker.rgb.row(3), *positions = planes_.row(position, y);
        const int stride = worker.rgb.stride();
        split<3>(frame.row(y), 3, width, 1, planes, stride);
        const auto surround = enlarger_.row(surround_, y);
        for (int x = 0; x < width; x += lanes) {
            auto rgb = load_rgb(planes + x, stride);
            store(lit_luma + x, brightest(rgb) > black ? luma_of(rgb) + 0.5f : splat(-1));
            const Floats total = log((rgb[0] + rgb[1] + rgb[2] + 3 * offset) * (1 / kappa));
            for (int c = 0; c < 3; ++c) {
                const Floats logarithm = log(rgb[c] + offset);
                rgb[c] = eta * (logarithm - total) * (logarithm - surround(c, x));
            }
            store(positions + x, clamp(luma_of(rgb) / bin_width + bins / 2, Floats{}, splat(bins - 0.5f)));
        }
        if (y % 2) return;
        for (int x = 0; x < width; x += 2)
            if (lit_luma[x] >= 0) ++worker.retinex[int(positions[x])], ++worker.luma[int(lit_luma[x])];
    });
    Histograms all;
    for (const Worker& worker : workers_) {
        for (int i = 0; i < bins; ++i) all.retinex[i] += worker.retinex[i];
        for (int i = 0; i < 256; ++i) all.luma[i] += worker.luma[i];
    }
    return all;
}

// The mean logarithm of the three blurs, each over the lit pixels alone; and as a fourth plane, the lighting.
void Restoration::find_surround(const Frame& frame, float black) {
    small_.compute(5, frame.height, frame.width, shrunk, [&](int y, float* planes, int stride) {
        split<3>(frame.row(y), 3, frame.width, 1, planes, stride);
        for (int x = 0, width = frame.width; x < width; x += lanes) {
            const auto rgb = load_rgb(planes + x, stride);
            const Floats lit = brightest(rgb) > black ? splat(1) : Floats{};
            for (int c = 0; c < 3; ++c) store(planes + c * stride + x, lit * (rgb[c] + offset));
            store(planes + 3 * stride + x, lit);
            store(planes + 4 * stride + x, lit * log(luma_of(rgb) + offset));
        }
    });
    const int width = small_.width();
    surround_.resize(4, small_.height(), width);
    enlarger_.resize(frame.width, shrunk);
    for (int i = 0; i < 3; ++i) gaussians_[i].set(sigmas[i] / shrunk);
    parallel_for(small_.height(), [&](int y, int index) {
        Planes& blurred = workers_[index].small;
        blurred.resize(12, 1, width);
        for (int i = 0; i < 12; ++i)
            gaussians_[i / 4].row(small_, i % 4, y, workers_[index].scratch, blurred.row(i), Gaussian::zeros);
        float* lighting = surround_.row(3, y);
        gaussians_[1].row(small_, 4, y, workers_[index].scratch, lighting, Gaussian::zeros);
        for (int x = 0; x < width; ++x) lighting[x] /= blurred.row(7)[x] + 1e-9f;
        for (int c = 0; c < 3; ++c)
            for (int x = 0; x < width; x += lanes) {
                Floats product = splat(1);
                for (int i = 0; i < 12; i += 4)
                    product *= (load(blurred.row(i + c) + x) + 1e-9f * offset) / (load(blurred.row(i + 3) + x) + 1e-9f);
                store(surround_.row(c, y) + x, log(product) / 3);
            }
    });
}

// How much more each place gains for lying below the average lighting.
void Restoration::find_shade(float average) {
    const int width = surround_.width();
    shade_.resize(1, surround_.height(), width);
    parallel_for(surround_.height(), [&](int y, int) {
        std::transform(surround_.row(3, y), surround_.row(3, y) + width, shade_.row(0, y), [=](float lighting) {
            return lighting < average ? std::exp(evening * (average - lighting)) : 1;
        });
    });
}

void Restoration::fuse(const Frame& frame, std::span<const float, bins + 1> curve, Gains gains, float average_lighting,
                       const Picture<uint8_t>& result) {
    find_shade(average_lighting);
    equalize(frame, curve.data(), gains);
    weigh();
    const Image guide = Image::of(planes_, plain), source = Image::of(planes_, weight);
    guided_filter(guide, source, 45, 0.3, 4, planes_.row(for_base), planes_.row_stride());
    guided_filter(guide, source, 7, 1e-6, 1, planes_.row(for_detail), planes_.row_stride());
    blend(frame, result);
}

void Restoration::equalize(const Frame& frame, const float* curve, Gains gains) {
    parallel_for(frame.height, [=, this](int y, int index) {
        Planes& row = workers_[index].rgb;
        const int width = frame.width, stride = row.stride();
        float *planes = row.row(0), *wanted = row.row(3);
        float *to_plain = planes_.row(plain, y), *to_equalized = planes_.row(equalized, y);
        const float* positions = planes_.row(position, y);
        split<3>(frame.row(y), 3, width, 1, planes, stride);
#pragma omp simd
        for (int x = 0; x < width; ++x) {
            const int bin = int(positions[x]);
            wanted[x] = curve[bin] + (positions[x] - float(bin)) * (curve[bin + 1] - curve[bin]);
        }
        const auto shade_at = enlarger_.row(shade_, y);
        for (int x = 0; x < width; x += lanes) {
            const auto rgb = load_rgb(planes + x, stride);
            const Floats luma = unit_luma(rgb), shade = shade_at(0, x),
                         limit = min(headroom(rgb), splat(gains.in_shade));
            const Floats floor = luma * min(gains.least * shade, limit),
                         ceiling = luma * min(gains.most * shade, limit);
            store(to_plain + x, floor);
            store(to_equalized + x, clamp(load(wanted + x) * (1 / 255.f), floor, ceiling));
        }
    });
}

void Restoration::weigh() {
    const int width = planes_.width();
    parallel_for(planes_.height(), [&](int y, int) {
        for (const auto& [from, to] : {std::pair{plain, edges_of_plain}, {equalized, edges_of_equalized}})
            laplacian_size(planes_.nearest_row(from, y - 1), planes_.row(from, y), planes_.nearest_row(from, y + 1),
                           width, planes_.row(to, y));
    });
    gaussians_[0].set(5, 5);
    parallel_for(planes_.height(), [&](int y, int index) {
        Worker& worker = workers_[index];
        float *of_plain = worker.rgb.row(0), *of_equalized = worker.rgb.row(1), *weights = planes_.row(weight, y);
        const float *plains = planes_.row(plain, y), *equalizeds = planes_.row(equalized, y);
        gaussians_[0].row(planes_, edges_of_plain, y, worker.scratch, of_plain);
        gaussians_[0].row(planes_, edges_of_equalized, y, worker.scratch, of_equalized);
        for (int x = 0; x < width; x += lanes) {
            const Floats claim = (load(of_equalized + x) + 1e-3f) * exposure(load(equalizeds + x));
            store(weights + x, claim / (claim + (load(of_plain + x) + 1e-3f) * exposure(load(plains + x))));
        }
    });
}

void Restoration::blend(const Frame& frame, const Picture<uint8_t>& result) {
    const int height = frame.height, width = frame.width, bands = blocks(height, 96);
    parallel_for(bands, [&](int band, int index) {
        Worker& worker = workers_[index];
        float *rgb_row = worker.rgb.row(0), *bases = worker.rgb.row(3);
        const int stride = worker.rgb.stride();
        const auto difference = [&](int y, int x) {
            return std::array{load(planes_.row(equalized, y) + x) - load(planes_.row(plain, y) + x)};
        };
        const auto keep = [=](int, int x, const auto& means) { store(bases + x, means[0]); };
        const auto finish_row = [&](int y) {
            split<3>(frame.row(y), 3, width, 1, rgb_row, stride);
            for (int x = 0; x < width; x += lanes) {
                const auto rgb = load_rgb(rgb_row + x, stride);
                const auto share = [&](Plane plane) {
                    return clamp(load(planes_.row(plane, y) + x), Floats{}, splat(1));
                };
                const Floats base = load(bases + x), detail = difference(y, x)[0] - base;
                const Floats fused =
                    load(planes_.row(plain, y) + x) + share(for_base) * base + share(for_detail) * detail;
                const Floats gain = clamp(fused / unit_luma(rgb), splat(1), headroom(rgb));
                for (int c = 0; c < 3; ++c) store(rgb_row + c * stride + x, gain * rgb[c]);
            }
            merge<3>(rgb_row, stride, width, result.row(y), 3);
        };
        worker.windows.start(height, width, 15);
        worker.windows.run(height * band / bands, height * (band + 1) / bands, difference, keep, finish_row);
    });
}

}  // namespace surreal
