// The guided filter's kernels on the CPU.
#include "vision/guided.h"

#include <atomic>
#include <optional>

#include "vision/local_model.h"
#include "vision/windows.h"

namespace surreal {
namespace {

struct Task : GuidedJob {
    std::atomic<bool> finite = true;

    template <int Count>
    void read(const Image& image, int first, int y, int left, int width, float* planes, int stride) {
        const size_t at = y * image.stride + left * image.channels + first;
        if (image.bytes) return split<Count>(image.bytes + at, image.channels, width, 1 / 255.f, planes, stride);
        split<Count>(image.floats + at, image.channels, width, 1, planes, stride);
        Ints wrong{};
        for (int c = 0; c < Count; ++c)
            for (int x = 0; x < width; x += lanes)
                wrong |= (Ints(load(planes + c * stride + x)) & 0x7f800000) == 0x7f800000;
        for (int i = 0; i < lanes; ++i)
            if (wrong[i]) finite = false;
    }

    template <int Count>
    void write(const float* planes, int stride, int y, int left, int width) const {
        merge<Count>(planes, stride, width, result + y * result_stride + left * source.channels + channel,
                     source.channels);
    }
};

// The model on a strip of columns, narrow enough for its rows to stay in the cache.
template <int G, int P>
struct Strip : LocalModel<G, P> {
    using V = Doubles;
    using Model = LocalModel<G, P>;
    using Model::coefficients, Model::inputs, Model::products;

    Task& task;
    const Planes* small;  // when subsampling: the inputs,
    Planes* small_fits;   // and where the fits go
    Planes& out;
    int left, width;  // of the strip, with its margins
    int first, last;  // the columns that it is for

    void read(int y, float* planes, int stride) const {
        if (small) {
            for (int i = 0; i < inputs; ++i) std::copy_n(small->row(i, y) + left, width, planes + i * stride);
            return;
        }
        task.read<G>(task.guide, 0, y, left, width, planes, stride);
        task.read<P>(task.source, task.channel, y, left, width, planes + G * stride, stride);
    }

    auto fit(int) const {
        return [eps = task.settings.eps](int, const std::array<V, products>& means)
                   __attribute__((always_inline)) { return Model::solve(means, eps); };
    }

    auto finish(int) const {
        return [to = out.row(0), stride = out.stride(), keep = small != nullptr](
                   int x, const std::array<V, inputs>& in,
                   const std::array<V, coefficients>& fit) __attribute__((always_inline)) {
            if (keep) {
                SURREAL_UNROLL for (int i = 0; i < coefficients; ++i) Lanes<V>::narrow(to + i * stride + x, fit[i]);
                return;
            }
            SURREAL_UNROLL for (int p = 0; p < P; ++p) Lanes<V>::narrow(to + p * stride + x, Model::apply(fit, p, in));
        };
    }

    void done(int y) const {
        if (!small) return task.write<P>(out.row(0) + first - left, out.stride(), y, first, last - first);
        for (int i = 0; i < coefficients; ++i)
            std::copy_n(out.row(i) + first - left, last - first, small_fits->row(i, y) + first);
    }
};

template <int G, int P>
class Kernels {
  public:
    explicit Kernels(Task& task) : task_(task), height_(task.guide.height), width_(task.guide.width) {}
    ~Kernels() {
        if (!task_.finite) kept().reset();  // its buffers may hold NaN where later images expect none
    }

    void filter() { fit_tiles(height_, width_, task_.settings.radius, nullptr); }

    void shrink() {
        own_.small.compute(G + P, height_, width_, task_.settings.subsample, [&](int y, float* planes, int stride) {
            task_.read<G>(task_.guide, 0, y, 0, width_, planes, stride);
            task_.read<P>(task_.source, task_.channel, y, 0, width_, planes + G * stride, stride);
        });
    }

    void fit_shrunk(int radius) {
        own_.fits.resize(P * (G + 1), own_.small.height(), own_.small.width());
        fit_tiles(own_.small.height(), own_.small.width(), radius, &own_.small);
    }

    void apply_enlarged() {
        own_.enlarger.resize(width_, task_.settings.subsample);
        parallel_for(height_, [&](int y, int worker) {
            Planes& row = own_.workers[worker].full_row;
            row.resize(G + P, 1, width_);
            float* planes = row.row(0);
            const int stride = row.stride(), width = width_;
            task_.read<G>(task_.guide, 0, y, 0, width, planes, stride);
            const auto fit = own_.enlarger.row(own_.fits, y);
            for (int x = 0; x < width; x += lanes)
                for (int p = 0; p < P; ++p) {
                    Floats value = fit(p * (G + 1) + G, x);
                    for (int g = 0; g < G; ++g) value += fit(p * (G + 1) + g, x) * load(planes + g * stride + x);
                    store(planes + (G + p) * stride + x, value);
                }
            task_.write<P>(planes + G * stride, stride, y, 0, width);
        });
    }

  private:
    void fit_tiles(int height, int width, int radius, const Planes* small) {
        // A tile also computes a margin of two radii, so it is kept several times as large.
        const int margin = 2 * radius, workers = worker_count();
        int strips = std::max(1, width / std::max(G == 1 ? 2048 : 400, 16 * margin));
        if (strips > workers) strips -= strips % workers;
        const int bands = std::clamp(height / std::max(margin, 16), 1, strips % workers ? workers : 1);
        const int strip_width = blocks(width, strips), widest = std::min(width, strip_width + 2 * margin);
        parallel_for(strips * bands, [&](int tile, int index) {
            Worker& worker = own_.workers[index];
            const int band = tile % bands, first = tile / bands * strip_width;
            const int left = std::clamp(first - margin, 0, width - widest), last = std::min(first + strip_width, width);
            worker.out.resize(P * (G + 1), 1, widest);
            Strip<G, P> strip{{}, task_, small, &own_.fits, worker.out, left, widest, first, last};
            worker.fit.run(height, widest, radius, height * band / bands, height * (band + 1) / bands, strip);
        });
    }

    struct Worker {
        LocalFit<Strip<G, P>> fit;
        Planes out, full_row;
    };

    struct Buffers {
        Shrunk small;
        Planes fits;
        Enlarger enlarger;
        PerWorker<Worker> workers;
    };

    static std::optional<Buffers>& kept() {
        thread_local std::optional<Buffers> buffers;
        return buffers;
    }

    Task& task_;
    int height_, width_;
    Buffers& own_ = kept() ? *kept() : kept().emplace();
};

}  // namespace

bool guided_filter(const GuidedJob& job) {
    Task task{job};
    guided_steps<Kernels>(task);
    return task.finite;
}

}  // namespace surreal
