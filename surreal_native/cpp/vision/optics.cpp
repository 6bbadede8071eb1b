// The camera's kernels on the CPU.
#include "vision/optics.h"

#include "vision/planes.h"

namespace surreal {
namespace optics {
namespace {

class Kernels {
  public:
    void read_light(const Frame& frame, const ImageView<const float>& gains) {
        light_.resize(3, frame.height, frame.width);
        parallel_for(frame.height, [&](int y, int) {
            split<3>(frame.row(y), 3, frame.width, 1, light_.row(0, y), light_.stride());
            if (!gains.data) return;
            for (int c = 0; c < 3; ++c)
                std::transform(gains.row(y), gains.row(y + 1), light_.row(c, y), light_.row(c, y), std::multiplies());
        });
    }

    void find_glare(const Bell& spread) {
        const int width = light_.width();
        highlights_.compute(3, light_.height(), width, shrunk, [&](int y, float* planes, int stride) {
            for (int c = 0; c < 3; ++c)
                for (int x = 0; x < width; x += lanes)
                    store(planes + c * stride + x, relu(load(light_.row(c, y) + x) - glare_threshold));
        });
        glare_.resize(3, highlights_.height(), highlights_.width());
        enlarger_.resize(width, shrunk);
        parallel_for(glare_.height(), [&](int y, int worker) {
            for (int c = 0; c < 3; ++c) blur_row(spread, highlights_, c, y, workers_[worker].scratch, glare_.row(c, y));
        });
    }

    void develop(const ImageView<const float>& depth, const Steps& blurs, const Effects& effects,
                 const ImageView<uint8_t>& result) {
        parallel_for(result.height, [&](int y, int index) {
            Worker& worker = workers_[index];
            worker.rows.resize(6, 1, result.width);
            if (depth.data)
                defocus_row(y, depth.row(y), blurs, effects, worker);
            else
                for (int c = 0; c < 3; ++c) blur_row(blurs[0].bell, light_, c, y, worker.scratch, worker.rows.row(c));
            finish_row(y, effects, worker.rows);
            merge<3>(worker.rows.row(0), worker.rows.stride(), result.width, result.row(y), 3);
        });
    }

  private:
    struct Worker {
        Planes rows;
        Buffer<float> scratch;
    };

    // Steps that the row does not need are skipped.
    void defocus_row(int y, const float* depth, const Steps& blurs, const Effects effects, Worker& worker) {
        const int width = light_.width();
        float *sigmas = worker.rows.row(3), *blurred = worker.rows.row(4), *shares = worker.rows.row(5);
#pragma omp simd
        for (int x = 0; x < width; ++x) sigmas[x] = defocus_at(depth[x], effects);
        std::fill_n(worker.rows.row(0), 3 * worker.rows.stride(), 0.f);
        for (const Step& step : blurs) {
            int needed = 0;
#pragma omp simd reduction(| : needed)
            for (int x = 0; x < width; ++x) needed |= (shares[x] = step.share(sigmas[x])) > 0;
            for (int c = 0; needed && c < 3; ++c) {
                blur_row(step.bell, light_, c, y, worker.scratch, blurred);
                float* sum = worker.rows.row(c);
                for (int x = 0; x < width; x += lanes)
                    store(sum + x, load(sum + x) + load(shares + x) * load(blurred + x));
            }
        }
    }

    void finish_row(int y, const Effects effects, Planes& rows) const {
        const int height = light_.height(), width = light_.width(), stride = rows.stride();
        float* planes = rows.row(0);
        if (effects.glare > 0) {
            const auto glare = enlarger_.row(glare_, y);
            for (int c = 0; c < 3; ++c)
                for (int x = 0; x < width; x += lanes)
                    store(rows.row(c) + x, load(rows.row(c) + x) + effects.glare * glare(c, x));
        }
        Ints columns;
        for (int i = 0; i < lanes; ++i) columns[i] = i;
        for (int x = 0; x < width; x += lanes, columns += lanes)
            store_rgb(planes + x, stride, expose(load_rgb(planes + x, stride), y, columns, height, width, effects));
    }

    Planes light_, glare_;
    Shrunk highlights_;
    Enlarger enlarger_;
    PerWorker<Worker> workers_;
};

}  // namespace
}  // namespace optics

void apply_effects(const Frame& frame, const ImageView<const float>& depth, const ImageView<const float>& gains,
                   const Effects& effects, const ImageView<uint8_t>& result) {
    thread_local optics::Kernels kernels;
    optics::steps(kernels, frame, depth, gains, effects, result);
}

}  // namespace surreal
