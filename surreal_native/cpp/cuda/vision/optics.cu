// The camera's kernels on the GPU.
#include "cuda/vision/planes.cuh"
#include "vision/optics.h"

namespace surreal {
namespace cuda {
namespace {

using namespace optics;

class Kernels {
  public:
    void read_light(Frame frame, ImageView<const float> gains) {
        light_.resize(frame.height, frame.width);
        const ImageView<Four> light = light_.view();
        each_pixel(light, [=] __device__(int y, int x) {
            const Rgb rgb = rgb_at(frame, y, x);
            light(y, x) = (gains.data ? gains(y, x) : 1.f) * Four{rgb[0], rgb[1], rgb[2], 0};
        });
    }

    void find_glare(const Bell& spread) {
        const ImageView<Four> light = light_.view();
        const auto highlights = shrunk_by<Four>(shrunk, light.height, light.width, [=] __device__(int y, int x) {
            Four values = light(y, x);
            SURREAL_UNROLL for (int c = 0; c < 3; ++c) values[c] = relu(values[c] - glare_threshold);
            return values;
        });
        glare_ = blurred(highlights.view(), spread);
    }

    void develop(ImageView<const float> depth, const Steps& blurs, Effects effects, ImageView<uint8_t> result) {
        // The last kernel blurs along the rows, by what is left to do.
        const Bell along_rows = depth.data ? Bell() : blurs[0].bell;
        if (depth.data)
            light_ = defocused(depth, blurs, effects);
        else if (along_rows.radius > 0)
            light_ = blurred_along(light_.view(), along_rows, 1, 0);
        const ImageView<Four> light = light_.view(), glare = glare_.view();
        each_pixel(result, [=] __device__(int y, int x) {
            Four value = blurred_at(light, along_rows, y, x, 0, 1);
            if (glare.data) value += effects.glare * enlarged(glare, shrunk, y, x);
            store_rgb(result, y, x, expose({value[0], value[1], value[2]}, y, x, result.height, result.width, effects));
        });
    }

    Plane<Four> defocused(ImageView<const float> depth, const Steps& blurs, Effects effects) const {
        Plane<Four> result(depth.height, depth.width);
        const ImageView<Four> sums = result.view();
        clear(sums.data, sizeof(Four) * sums.height * sums.width);
        for (const Step& step : blurs) {
            const Plane<Four> own = blurred_along(light_.view(), step.bell, 1, 0);
            const ImageView<Four> columns = own.view();
            each_pixel(sums, [=] __device__(int y, int x) {
                const float share = step.share(defocus_at(depth(y, x), effects));
                if (share > 0) sums(y, x) += share * blurred_at(columns, step.bell, y, x, 0, 1);
            });
        }
        return result;
    }

  private:
    Plane<Four> light_, glare_;
};

}  // namespace
}  // namespace cuda

void apply_effects(const Frame& frame, const ImageView<const float>& depth, const ImageView<const float>& gains,
                   const Effects& effects, const ImageView<uint8_t>& result) {
    cuda::Kernels kernels;
    optics::steps(kernels, frame, depth, gains, effects, result);
}

}  // namespace surreal
