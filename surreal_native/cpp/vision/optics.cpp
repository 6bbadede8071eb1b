#include "vision/optics.h"

#include "vision/planes.h"

namespace surreal {
namespace {

constexpr std::array<float, 6> defocus_steps{0, 1, 2, 4, 8, 16};
constexpr int shrunk = 8;
constexpr float glare_threshold = 200, haze_level = 200;

using Words = uint32_t __attribute__((vector_size(sizeof(Floats))));

Words scramble(Words bits) {
    bits = (bits ^ bits >> 16) * 0x7feb352d;
    bits = (bits ^ bits >> 15) * 0x846ca68b;
    return bits ^ bits >> 16;
}

Floats unit_noise(Words index, uint32_t key) {
    const Words bits = scramble(scramble(index) + key), pairs = (bits & 0xff00ff) + (bits >> 8 & 0xff00ff);
    return (to_floats(Ints((pairs & 0xffff) + (pairs >> 16))) - 510) * (1 / 147.8f);
}

class Optics {
  public:
    void operator()(const Frame& frame, const Picture<const float>& depth, const Picture<const float>& gains,
                    const Effects& effects, const Picture<uint8_t>& result) {
        const int height = frame.height, width = frame.width;
        light_.resize(3, height, width);
        parallel_for(height, [&](int y, int) {
            split<3>(frame.row(y), 3, width, 1, light_.row(0, y), light_.stride());
            if (!gains.data) return;
            for (int c = 0; c < 3; ++c)
                std::transform(gains.row(y), gains.row(y + 1), light_.row(c, y), light_.row(c, y), std::multiplies());
        });
        if (effects.glare > 0) find_glare();
        for (size_t i = 0; i < defocus_steps.size(); ++i) blurs_[i].set(std::hypot(effects.blur, defocus_steps[i]));
        parallel_for(height, [&](int y, int index) {
            Worker& worker = workers_[index];
            worker.rows.resize(6, 1, width);
            if (depth.data)
                defocus_row(y, depth.row(y), effects, worker);
            else
                for (int c = 0; c < 3; ++c) blurs_[0].row(light_, c, y, worker.scratch, worker.rows.row(c));
            finish_row(y, effects, worker.rows);
            merge<3>(worker.rows.row(0), worker.rows.stride(), width, result.row(y), 3);
        });
    }

  private:
    struct Worker {
        Planes rows;
        Buffer<float> scratch;
    };

    void find_glare() {
        const int width = light_.width();
        highlights_.compute(3, light_.height(), width, shrunk, [&](int y, float* planes, int stride) {
            for (int c = 0; c < 3; ++c)
                for (int x = 0; x < width; x += lanes)
                    store(planes + c * stride + x, relu(load(light_.row(c, y) + x) - glare_threshold));
        });
        glare_.resize(3, highlights_.height(), highlights_.width());
        spread_.set(light_.height() / 30.f / shrunk);
        enlarger_.resize(width, shrunk);
        parallel_for(glare_.height(), [&](int y, int worker) {
            for (int c = 0; c < 3; ++c) spread_.row(highlights_, c, y, workers_[worker].scratch, glare_.row(c, y));
        });
    }

    // Each pixel mixes the two steps of blur around its own. Steps that the row does not need are skipped.
    void defocus_row(int y, const float* depth, const Effects& effects, Worker& worker) {
        const int width = light_.width();
        float *sigmas = worker.rows.row(3), *blurred = worker.rows.row(4), *shares = worker.rows.row(5);
        const float aperture = effects.aperture, focus = effects.focus, most = defocus_steps.back();
#pragma omp simd
        for (int x = 0; x < width; ++x) {
            const float sigma = aperture * std::abs(1 - focus / depth[x]);
            sigmas[x] = sigma < most ? sigma : most;
        }
        std::fill_n(worker.rows.row(0), 3 * worker.rows.stride(), 0.f);
        for (size_t i = 0; i < defocus_steps.size(); ++i) {
            const float step = defocus_steps[i];
            const float below = i ? defocus_steps[i - 1] : -1,
                        above = i + 1 < defocus_steps.size() ? defocus_steps[i + 1] : 2 * step;
            int needed = 0;
#pragma omp simd reduction(| : needed)
            for (int x = 0; x < width; ++x) {
                const float share =
                    std::min((sigmas[x] - below) * (1 / (step - below)), (above - sigmas[x]) * (1 / (above - step)));
                shares[x] = share > 0 ? share : 0;
                needed |= share > 0;
            }
            for (int c = 0; needed && c < 3; ++c) {
                blurs_[i].row(light_, c, y, worker.scratch, blurred);
                float* sum = worker.rows.row(c);
                for (int x = 0; x < width; x += lanes)
                    store(sum + x, load(sum + x) + load(shares + x) * load(blurred + x));
            }
        }
    }

    void finish_row(int y, const Effects effects, Planes& rows) const {
        const int height = light_.height(), width = light_.width();
        const float dy = y - (height - 1) / 2.f, corner = (float(height) * height + float(width) * width) / 4;
        if (effects.glare > 0) {
            const auto glare = enlarger_.row(glare_, y);
            for (int c = 0; c < 3; ++c)
                for (int x = 0; x < width; x += lanes)
                    store(rows.row(c) + x, load(rows.row(c) + x) + effects.glare * glare(c, x));
        }
        Ints columns;
        for (int i = 0; i < lanes; ++i) columns[i] = i;
        for (int x = 0; x < width; x += lanes, columns += lanes) {
            const Floats dx = to_floats(columns) - (width - 1) / 2.f,
                         along = 0.5f - 0.8f / width * dx - 0.2f / height * dy;
            const Floats light = effects.light * (1 - effects.vignette / corner * (dx * dx + dy * dy)) *
                                 (1 - effects.uneven * along * along * (3 - 2 * along));
            for (int c = 0; c < 3; ++c) {
                Floats value = load(rows.row(c) + x);
                value = light * (value + effects.haze * (haze_level - value));
                if (effects.noise > 0)
                    value += effects.noise * unit_noise(Words((columns + y * width) * 3 + c), effects.key);
                store(rows.row(c) + x, clamp(value, Floats{}, splat(255)));
            }
        }
    }

    Planes light_, glare_;
    Shrunk highlights_;
    Enlarger enlarger_;
    Gaussian spread_, blurs_[defocus_steps.size()];
    PerWorker<Worker> workers_;
};

}  // namespace

void apply_effects(const Frame& frame, const Picture<const float>& depth, const Picture<const float>& gains,
                   const Effects& effects, const Picture<uint8_t>& result) {
    thread_local Optics optics;
    optics(frame, depth, gains, effects, result);
}

}  // namespace surreal
