// Restoration's kernels on the GPU. Only the histogram goes to the host, and only the curve comes back.
#include "cuda/vision/guided.cuh"
#include "cuda/vision/planes.cuh"
#include "cuda/vision/windows.cuh"
#include "vision/restoration_formulas.h"

namespace surreal {
namespace cuda {
namespace {

using namespace restoration;
using Terms = Vec<float, term_count>;
using Histogram = Restoration::Histogram;

// A block for each few rows. Counting in shared memory first spares the bins that most pixels fall into.
__global__ void count_pixels(Frame frame, ImageView<float> positions, float black, int rows, Histogram* all) {
    __shared__ int retinex[Restoration::bins];
    for (int i = threadIdx.x; i < Restoration::bins; i += 256) retinex[i] = 0;
    __syncthreads();
    const int top = blockIdx.x * rows;
    for (int y = top; y < min(top + rows, frame.height); y += 2)
        for (int x = 2 * threadIdx.x; x < frame.width; x += 2 * 256)
            if (brightest(rgb_at(frame, y, x)) > black) atomicAdd(&retinex[int(positions(y, x))], 1);
    __syncthreads();
    for (int i = threadIdx.x; i < Restoration::bins; i += 256)
        if (retinex[i]) atomicAdd(&(*all)[i], retinex[i]);
}

// Its steps are public because nvcc allows device lambdas nowhere else.
class Kernels final : public Restoration {
  public:
    void find_surround(const Frame& frame, float black, const std::array<Bell, 3>& blurs) override {
        const auto small = shrunk_by<Terms>(shrunk, frame.height, frame.width, [=] __device__(int y, int x) {
            const auto terms = terms_of(rgb_at(frame, y, x), black);
            return Terms{terms[0], terms[1], terms[2], terms[3], terms[4]};
        });
        const auto blur = [&](int i) { return blurred(small.view(), blurs[i], Border::zeros); };
        const cuda::Plane<Terms> own[] = {blur(0), blur(1), blur(2)};
        const ImageView<Terms> near = own[0].view(), middle = own[1].view(), far = own[2].view();
        surround_.resize(near.height, near.width);
        const ImageView<Four> surround = surround_.view();
        each_pixel(surround, [=] __device__(int y, int x) {
            const auto of = [&](int term) { return Rgb{near(y, x)[term], middle(y, x)[term], far(y, x)[term]}; };
            surround(y, x) = {surround_of(of(0), of(lit)), surround_of(of(1), of(lit)), surround_of(of(2), of(lit)),
                              lighting_of(of(log_luma)[1], of(lit)[1])};
        });
    }

    Histogram find_retinex(const Frame& frame, float black) override {
        for (cuda::Plane<float>& plane : planes_) plane.resize(frame.height, frame.width);
        const ImageView<Four> surround = surround_.view();
        const ImageView<float> positions = view(position);
        each_pixel(positions, [=] __device__(int y, int x) {
            const Four around = enlarged(surround, shrunk, y, x);
            positions(y, x) = retinex_position(rgb_at(frame, y, x), {around[0], around[1], around[2]});
        });
        constexpr int rows = 8;
        Buffer<Histogram> counted(1);
        counted.clear();
        launch(count_pixels, blocks(frame.height, rows), 256, frame, positions, black, rows, counted.data());
        Histogram all;
        counted.read({&all, 1});
        return all;
    }

    void find_shade(float average) override {
        const ImageView<Four> surround = surround_.view();
        shade_.resize(surround.height, surround.width);
        const ImageView<float> shade = shade_.view();
        each_pixel(shade, [=] __device__(int y, int x) { shade(y, x) = shade_of(surround(y, x)[3], average); });
    }

    void equalize(const Frame& frame, Curve curve, Gains gains) override {
        const Buffer<float> uploaded(curve);
        const float* levels = uploaded.data();
        const ImageView<float> positions = view(position), plains = view(plain), equalizeds = view(equalized),
                               shade = shade_.view();
        each_pixel(frame, [=] __device__(int y, int x) {
            const Candidates luma = candidates(rgb_at(frame, y, x), curve_at(levels, positions(y, x)),
                                               enlarged(shade, shrunk, y, x), gains);
            plains(y, x) = luma.plain, equalizeds(y, x) = luma.equalized;
        });
    }

    void weigh(const Bell& blur) override {
        const ImageView<float> plains = view(plain), equalizeds = view(equalized), weights = view(weight);
        const cuda::Plane<Vec<float, 2>> own(plains.height, plains.width);
        const ImageView<Vec<float, 2>> edges = own.view();
        each_pixel(edges, [=] __device__(int y, int x) {
            const auto size = [&](const ImageView<float>& luma) {
                return laplacian_size(&luma.nearest(y - 1, 0), luma.row(y), &luma.nearest(y + 1, 0), max(x - 1, 0), x,
                                      min(x + 1, luma.width - 1));
            };
            edges(y, x) = {size(plains), size(equalizeds)};
        });
        const auto down = blurred_along(edges, blur, 1, 0);
        const ImageView<Vec<float, 2>> columns = down.view();
        each_pixel(weights, [=] __device__(int y, int x) {
            const Vec<float, 2> saliency = blurred_at(columns, blur, y, x, 0, 1);
            weights(y, x) = weight_of({plains(y, x), equalizeds(y, x)}, {saliency[0], saliency[1]});
        });
    }

    void smooth_weights(GuidedSettings settings, Plane to) override {
        const ImageView<float> result = view(to);
        const size_t stride = result.width;
        const auto image = [&](Plane plane) {
            return Image{nullptr, view(plane).data, result.height, result.width, 1, stride};
        };
        queue_guided_filter({image(plain), image(weight), settings, result.data, stride});
    }

    void blend(const Frame& frame, int base_radius, const ImageView<uint8_t>& result) override {
        const ImageView<float> plains = view(plain), equalizeds = view(equalized), bases = view(for_base),
                               details = view(for_detail);
        window_means<1>(
            frame.height, frame.width, base_radius,
            [=] __device__(int y, int x) { return std::array<double, 1>{equalizeds(y, x) - plains(y, x)}; },
            [=] __device__(int y, int x, const std::array<double, 1>& base) {
                store_rgb(result, y, x,
                          fused(rgb_at(frame, y, x), {plains(y, x), equalizeds(y, x)}, float(base[0]), bases(y, x),
                                details(y, x)));
            });
    }

  private:
    ImageView<float> view(Plane plane) const { return planes_[plane].view(); }

    cuda::Plane<float> planes_[plane_count], shade_;
    cuda::Plane<Four> surround_;
};

}  // namespace
}  // namespace cuda

std::unique_ptr<Restoration> make_restoration() { return std::make_unique<cuda::Kernels>(); }

}  // namespace surreal
