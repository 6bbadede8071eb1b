#include "vision/guided.h"

#include <atomic>

#include "vision/windows.h"

namespace surreal {
namespace {

struct Task {
    const Image &guide, &source;
    int channel;  // the first of the source's that is filtered
    int radius;
    double eps;
    int subsample;
    float* result;
    size_t result_stride;
    std::atomic<bool> finite = true;

    template <int Count>
    void read(const Image& image, int first, int y, int left, int width, float* planes, int stride) {
        const size_t at = y * image.stride + left * image.channels + first;
        if (const auto* bytes = std::get_if<const uint8_t*>(&image.data))
            return split<Count>(*bytes + at, image.channels, width, 1 / 255.f, planes, stride);
        split<Count>(std::get<const float*>(image.data) + at, image.channels, width, 1, planes, stride);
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

// Each of P source channels as a · guide + b, in double precision: at a small eps, float32 loses the variance.
// It works on a strip of columns, narrow enough for its rows to stay in the cache.
template <int G, int P>
struct Model {
    using V = Doubles;
    static constexpr int of_guide = G == 1 ? 2 : 9;
    static constexpr int inputs = G + P, products = of_guide + P * (G + 1), coefficients = P * (G + 1);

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

    [[gnu::always_inline]] static auto products_of(const std::array<V, inputs>& in) {
        std::array<V, products> all;
        if constexpr (G == 1) {
            all[0] = in[0], all[1] = in[0] * in[0];
        } else {
            const auto colours = ColourCovariance<V>::products(in[0], in[1], in[2]);
            SURREAL_UNROLL for (int i = 0; i < 9; ++i) all[i] = colours[i];
        }
        SURREAL_UNROLL for (int p = 0; p < P; ++p) {
            SURREAL_UNROLL for (int g = 0; g <= G; ++g) all[of_guide + p * (G + 1) + g] =
                g < G ? in[g] * in[G + p] : in[G + p];
        }
        return all;
    }

    auto fit(int) const {
        return [eps = task.eps](int, const std::array<V, products>& m) __attribute__((always_inline)) {
            const auto solve = [&] {
                if constexpr (G == 1)
                    return
                        [inverse = 1 / (m[1] - m[0] * m[0] + eps)](const V* v) { return std::array{v[0] * inverse}; };
                else
                    return [colours = ColourCovariance<V>(m.data(), eps)](const V* v) {
                        return colours.solve(v[0], v[1], v[2]);
                    };
            }();
            std::array<V, coefficients> all;
            SURREAL_UNROLL for (int p = 0; p < P; ++p) {
                const V* sums = &m[of_guide + p * (G + 1)];
                V covariance[G], b = sums[G];
                SURREAL_UNROLL for (int g = 0; g < G; ++g) covariance[g] = sums[g] - m[g] * b;
                const auto a = solve(covariance);
                SURREAL_UNROLL for (int g = 0; g < G; ++g) all[p * (G + 1) + g] = a[g], b -= a[g] * m[g];
                all[p * (G + 1) + G] = b;
            }
            return all;
        };
    }

    auto finish(int) const {
        return [to = out.row(0), stride = out.stride(), keep = small != nullptr](
                   int x, const std::array<V, inputs>& in,
                   const std::array<V, coefficients>& fit) __attribute__((always_inline)) {
            if (keep) {
                SURREAL_UNROLL for (int i = 0; i < coefficients; ++i) Lanes<V>::narrow(to + i * stride + x, fit[i]);
                return;
            }
            SURREAL_UNROLL for (int p = 0; p < P; ++p) {
                V value = fit[p * (G + 1) + G];
                SURREAL_UNROLL for (int g = 0; g < G; ++g) value += fit[p * (G + 1) + g] * in[g];
                Lanes<V>::narrow(to + p * stride + x, value);
            }
        };
    }

    void done(int y) const {
        if (!small) return task.write<P>(out.row(0) + first - left, out.stride(), y, first, last - first);
        for (int i = 0; i < coefficients; ++i)
            std::copy_n(out.row(i) + first - left, last - first, small_fits->row(i, y) + first);
    }
};

template <int G, int P>
class Filter {
  public:
    void operator()(Task& task) {
        const int height = task.guide.height, width = task.guide.width, factor = task.subsample;
        if (factor == 1) return fit_tiles(task, height, width, task.radius, nullptr);

        small_.compute(G + P, height, width, factor, [&](int y, float* planes, int stride) {
            task.read<G>(task.guide, 0, y, 0, width, planes, stride);
            task.read<P>(task.source, task.channel, y, 0, width, planes + G * stride, stride);
        });
        fits_.resize(P * (G + 1), small_.height(), small_.width());
        fit_tiles(task, small_.height(), small_.width(), std::max(1, (task.radius + factor / 2) / factor), &small_);
        enlarger_.resize(width, factor);
        parallel_for(height, [&](int y, int worker) {
            Planes& row = workers_[worker].full_row;
            row.resize(G + P, 1, width);
            float* planes = row.row(0);
            const int stride = row.stride();
            task.read<G>(task.guide, 0, y, 0, width, planes, stride);
            const auto fit = enlarger_.row(fits_, y);
            for (int x = 0; x < width; x += lanes)
                for (int p = 0; p < P; ++p) {
                    Floats value = fit(p * (G + 1) + G, x);
                    for (int g = 0; g < G; ++g) value += fit(p * (G + 1) + g, x) * load(planes + g * stride + x);
                    store(planes + (G + p) * stride + x, value);
                }
            task.write<P>(planes + G * stride, stride, y, 0, width);
        });
    }

  private:
    void fit_tiles(Task& task, int height, int width, int radius, const Planes* small) {
        // A tile also computes a margin of two radii, so it is kept several times as large.
        const int margin = 2 * radius, workers = worker_count();
        int strips = std::max(1, width / std::max(G == 1 ? 2048 : 400, 16 * margin));
        if (strips > workers) strips -= strips % workers;
        const int bands = std::clamp(height / std::max(margin, 16), 1, strips % workers ? workers : 1);
        const int strip_width = blocks(width, strips), widest = std::min(width, strip_width + 2 * margin);
        parallel_for(strips * bands, [&](int tile, int index) {
            Worker& worker = workers_[index];
            const int band = tile % bands, first = tile / bands * strip_width;
            const int left = std::clamp(first - margin, 0, width - widest);
            worker.out.resize(P * (G + 1), 1, widest);
            Model<G, P> model{task, small,  &fits_, worker.out,
                              left, widest, first,  std::min(first + strip_width, width)};
            worker.fit.run(height, widest, radius, height * band / bands, height * (band + 1) / bands, model);
        });
    }

    struct Worker {
        LocalFit<Doubles, Model<G, P>> fit;
        Planes out, full_row;
    };

    Shrunk small_;
    Planes fits_;
    Enlarger enlarger_;
    PerWorker<Worker> workers_;
};

template <int G, int P>
void filter(Task& task) {
    thread_local Filter<G, P> kept;
    kept(task);
    if (!task.finite) kept = {};  // its buffers may hold NaN where later pictures expect none
    task.channel += P;
}

}  // namespace

bool guided_filter(const Image& guide, const Image& source, int radius, double eps, int subsample, float* result,
                   size_t result_stride) {
    Task task{guide, source, 0, radius, eps, subsample, result, result_stride};
    while (task.channel + 3 <= source.channels) guide.channels == 1 ? filter<1, 3>(task) : filter<3, 3>(task);
    while (task.channel < source.channels) guide.channels == 1 ? filter<1, 1>(task) : filter<3, 1>(task);
    return task.finite;
}

}  // namespace surreal
