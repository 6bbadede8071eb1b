// The guided filter's kernels on the GPU.
#include "cuda/vision/guided.cuh"
#include "cuda/vision/planes.cuh"
#include "cuda/vision/windows.cuh"
#include "vision/local_model.h"

namespace surreal {
namespace cuda {
namespace {

struct Task : GuidedJob {
    int* spoiled;  // a flag, or null
};

template <int Count>
__device__ __forceinline__ Vec<float, Count> channels_at(const Image& image, int first, int y, int x) {
    const size_t at = y * image.stride + size_t(x) * image.channels + first;
    Vec<float, Count> values;
    SURREAL_UNROLL for (int c = 0; c < Count; ++c) values[c] =
        image.bytes ? image.bytes[at + c] * (1 / 255.f) : image.floats[at + c];
    return values;
}

template <int N>
__device__ __forceinline__ std::array<double, N> widened(const Vec<float, N> values) {
    std::array<double, N> wide;
    SURREAL_UNROLL for (int i = 0; i < N; ++i) wide[i] = values[i];
    return wide;
}

template <size_t N>
__device__ __forceinline__ Vec<float, N> narrowed(const std::array<double, N>& wide) {
    Vec<float, N> values;
    SURREAL_UNROLL for (size_t i = 0; i < N; ++i) values[i] = float(wide[i]);
    return values;
}

// The guide's channels, and then the source's.
template <int G, int P>
struct Inputs {
    GuidedJob job;

    __device__ Vec<float, G + P> operator()(int y, int x) const {
        const auto guide = channels_at<G>(job.guide, 0, y, x);
        const auto source = channels_at<P>(job.source, job.channel, y, x);
        Vec<float, G + P> all;
        SURREAL_UNROLL for (int i = 0; i < G; ++i) all[i] = guide[i];
        SURREAL_UNROLL for (int i = 0; i < P; ++i) all[G + i] = source[i];
        return all;
    }
};

// Applies the mean fit at a pixel.
template <int G, int P>
struct Output {
    GuidedJob job;

    template <class Fit>
    __device__ void operator()(int y, int x, const Fit& fit) const {
        const auto guide = channels_at<G>(job.guide, 0, y, x);
        float* out = job.result + y * job.result_stride + size_t(x) * job.source.channels + job.channel;
        SURREAL_UNROLL for (int p = 0; p < P; ++p) out[p] = float(LocalModel<G, P>::apply(fit, p, guide));
    }
};

template <int G, int P>
using Fit = Vec<float, LocalModel<G, P>::coefficients>;

// Hands take(y, x, fit) the mean of the fits that cover each pixel of the image that read(y, x) gives.
template <int G, int P, class Read, class Take>
void fit_windows(int height, int width, int radius, double eps, int* spoiled, Read read, Take take) {
    using Model = LocalModel<G, P>;
    const Plane<Fit<G, P>> own(height, width);
    const ImageView<Fit<G, P>> fits = own.view();
    window_means<Model::products>(
        height, width, radius, [=] __device__(int y, int x) { return Model::products_of(widened(read(y, x))); },
        [=] __device__(int y, int x, const std::array<double, Model::products>& means) {
            double total = 0;  // a pixel that is not finite spoils its own window's
            SURREAL_UNROLL for (int i = 0; i < Model::products; ++i) total += means[i];
            if (spoiled && !(fabs(total) < INFINITY)) *spoiled = 1;
            fits(y, x) = narrowed(Model::solve(means, eps));
        });
    window_means<Model::coefficients>(
        height, width, radius, [=] __device__(int y, int x) { return widened(fits(y, x)); }, take);
}

template <int G, int P>
class Kernels {
  public:
    explicit Kernels(const Task& job) : job_(job), height_(job.guide.height), width_(job.guide.width) {}

    void filter() {
        fit_windows<G, P>(height_, width_, job_.settings.radius, job_.settings.eps, job_.spoiled, Inputs<G, P>{job_},
                          Output<G, P>{job_});
    }

    void shrink() {
        small_ = shrunk_by<Vec<float, G + P>>(job_.settings.subsample, height_, width_, Inputs<G, P>{job_});
    }

    void fit_shrunk(int radius) {
        const auto small = small_.view();
        fits_.resize(small.height, small.width);
        const ImageView<Fit<G, P>> fits = fits_.view();
        fit_windows<G, P>(
            small.height, small.width, radius, job_.settings.eps, job_.spoiled, small,
            [=] __device__(int y, int x, const std::array<double, P*(G + 1)>& fit) { fits(y, x) = narrowed(fit); });
    }

    void apply_enlarged() {
        const ImageView<Fit<G, P>> fits = fits_.view();
        const Output<G, P> output{job_};
        each_pixel(height_, width_,
                   [=] __device__(int y, int x) { output(y, x, enlarged(fits, output.job.settings.subsample, y, x)); });
    }

  private:
    Task job_;
    int height_, width_;
    Plane<Vec<float, G + P>> small_;
    Plane<Fit<G, P>> fits_;
};

}  // namespace

void queue_guided_filter(const GuidedJob& job, int* spoiled) {
    Task task{job, spoiled};
    guided_steps<Kernels>(task);
}

}  // namespace cuda

bool guided_filter(const GuidedJob& job) {
    if (job.guide.bytes && job.source.bytes) return cuda::queue_guided_filter(job), true;
    const cuda::Flag spoiled;
    cuda::queue_guided_filter(job, spoiled.data());
    return !spoiled.raised();
}

}  // namespace surreal
