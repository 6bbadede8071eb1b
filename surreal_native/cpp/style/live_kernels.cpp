// The live codec's steps on the CPU. Each is one pass over a level's rows, with its layers fused: only the features
// and the decoded change are ever in memory whole.
#include "style/convolution.h"
#include "style/frame_cells.h"
#include "style/live_codec.h"
#include "style/transform.h"
#include "threads.h"

namespace surreal {
namespace {

// What all levels know of the frame in hand.
struct Job {
    Frame frame;
    LabelRuns runs;
    ImageView<uint8_t> result;
    std::span<const float> alpha;
};

// What two neighbouring levels hand each other, at the size of the finer one's features and of the coarser one's
// change.
template <int C>
struct Exchange {
    Rows<float, C> features;
    Rows<float, C> change;
};

template <int In, int Out, int Stride>
void load_layer(Convolution<In, Out, Stride>& layer, const Weights& weights, const std::string& name, bool bias) {
    const float* values = weights(name + ".weight", Out * In * 9);
    layer.set_weights([&](int out, int in, int y, int x) {
        const int trained_in = In == pixel_channels ? trained_channel(in) : in;
        const int trained_out = Out == pixel_channels ? trained_channel(out) : out;
        return values[((trained_out * In + trained_in) * 3 + y) * 3 + x];
    });
    if (bias) std::copy_n(weights(name + ".bias", Out), Out, layer.bias.data());
}

template <int Index>
class CpuLevel final : public Level {
    static constexpr bool finest = Index == 0;
    static constexpr int C = widths[Index], Finer = finest ? pixel_channels : widths[std::max(Index - 1, 0)];
    static constexpr int cell_size = 2 << Index;
    // Moments are summed in this many bands whatever the number of threads, so that the result does not depend on it.
    static constexpr int bands = 16;

  public:
    CpuLevel(const Weights& weights, const Job& job, Exchange<Finer>* finer) : job_(job), finer_(finer) {
        const std::string index = std::to_string(Index);
        load_layer(enter_, weights, "encoder." + index + (finest ? ".0" : ".1"), true);
        if (!finest) load_layer(tap_, weights, "encoder." + index + ".3", true);
        load_layer(refine_, weights, "refine." + index + ".0", false);
        load_layer(reduce_, weights, "reduce." + index, false);
        const float* project = weights("refine." + index + ".2.weight", C * C);
        for (int i = 0; i < C * C; ++i) project_[i % C * C + i / C] = project[i];
    }

    Exchange<C> own;

    void resize(int padded_height, int padded_width) {
        height_ = padded_height / cell_size;
        width_ = padded_width / cell_size;
        own.features.resize(height_, width_);
        if (Index < levels - 1) own.change.resize(height_ / 2, width_ / 2);
        spans_.resize(height_);
        for (Worker& worker : workers_) {
            if (finest) worker.pixels.resize(width_);
            worker.input.resize(finest ? height_ : 2 * height_, finest ? width_ : 2 * width_);
            worker.first.resize(height_, width_);
            worker.second.resize(height_, width_);
            worker.floats.resize(2, width_);
        }
    }

    void reserve(int classes) override { transforms_.reserve(classes); }

    void set_style(int classes, const float* means, const float* roots) override {
        transforms_.resize(classes);
        for (int k = 0; k < classes; ++k) transforms_[k].set_style(means + k * C, roots + k * C * C);
    }

    void set_maps(int classes, const float* offsets, const float* gains) override {
        transforms_.resize(classes);
        for (int k = 0; k < classes; ++k) transforms_[k].set_map(offsets + k * C, gains + k * C * C);
    }

    void forget() override {
        for (Transform<C>& transform : transforms_) transform.forget();
    }

    void encode() override {
        each_row([&](int y, Worker& worker) {
            job_.runs.spans(y, cell_size, spans_[y]);
            if constexpr (finest) {
                const auto pixels = [&](int row, float* to) { worker.pixels.read(job_.frame, row, to); };
                enter_.apply(worker.input.around(y, pixels), width_, own.features[y]);
            } else {
                const auto rectified = [&](int row, float* to) {
                    const float* from = finer_->features[row];
                    for (int i = 0, count = 2 * width_ * Finer; i < count; i += lanes)
                        store(to + i, relu(load(from + i)));
                };
                const auto halved = [&](int row, float* to) {
                    enter_.template apply<true>(worker.input.around(2 * row, rectified), width_, to);
                };
                tap_.apply(worker.first.around(y, halved), width_, own.features[y]);
            }
        });
    }

    void measure(int classes, bool changed) override {
        sums_.resize(classes * bands);
        moments_.resize(classes);
        parallel_for(bands, [&](int band, int worker) {
            float *cells = workers_[worker].floats[0], *scratch = workers_[worker].floats[1];
            for (int k = 0; k < classes; ++k) sums_[k * bands + band].clear();
            for (int y = height_ * band / bands; y < height_ * (band + 1) / bands; ++y) {
                if (spans_[y].empty()) continue;
                features(y, changed, [cells](int i, Floats sum, Floats) { store(cells + i, sum); });
                for (const Span& span : spans_[y])
                    for (int x = span.begin, end = x + span.count; x < end; x += cached_cells)
                        sums_[span.style * bands + band].add(cells + x * C, std::min(cached_cells, end - x), span.share,
                                                             scratch);
            }
        });
        parallel_for(classes, [&](int k, int) { MomentSums<C>::pool({&sums_[k * bands], bands}, moments_[k]); });
    }

    void read_moments(float* means, float* covariances) const override {
        static const Moments<C> absent;
        for (const Moments<C>& measured : moments_) {
            const Moments<C>& moments = measured.weight > 0 ? measured : absent;
            means = std::ranges::copy(moments.mean, means).out;
            covariances = std::ranges::copy(moments.covariance, covariances).out;
        }
    }

    void solve(float ridge, float smoothing, bool second_view) override {
        parallel_for(int(transforms_.size()),
                     [&](int k, int) { transforms_[k].solve(moments_[k], ridge, smoothing, second_view); });
    }

    void decode(bool changed) override {
        each_row([&](int y, Worker& worker) {
            const auto transformed = [&](int row, float* change) {
                float* cells = worker.floats[0];
                features(row, changed, [=](int i, Floats sum, Floats coarse) {
                    store(cells + i, sum);
                    store(change + i, coarse);
                });
                for (const Span& span : spans_[row])
                    transforms_[span.style].add_change(cells + span.begin * C, span.count, span.share,
                                                       change + span.begin * C);
            };
            const auto refined = [&](int row, float* to) {
                const Window change = worker.first.around(row, transformed);
                float* hidden = worker.floats[0];
                refine_.template apply<true>(change, width_, hidden);
                multiply<C>(hidden, width_, project_.data(), [to, skip = change[1]](int cell, int j, Floats v) {
                    store(to + cell * C + j, v + skip.scale * load(skip.values + cell * C + j));
                });
            };
            const Window rows = worker.second.around(y, refined);
            float* out = finest ? worker.floats[0] : finer_->change[y];
            reduce_.apply(rows, width_, out);
            if constexpr (finest)
                worker.pixels.template mix<decltype(reduce_)::padded_out>(out, y, job_.frame, job_.runs, job_.alpha,
                                                                          job_.result);
            else
                finer_->change.repeat_edges(out, width_);
        });
    }

  private:
    static constexpr int cached_cells = 4096 / C;  // as many as stay in the first-level cache while they are summed

    struct Worker {
        FrameCells pixels;
        RowCache<Finer> input;
        RowCache<C> first, second;
        Rows<float, C> floats;
    };

    template <class Body>
    void each_row(const Body& body) {
        for (Worker& worker : workers_) worker.input.forget(), worker.first.forget(), worker.second.forget();
        parallel_for(height_, [&](int y, int worker) { body(y, workers_[worker]); });
    }

    // Hands take(index, features + change, change) a row, where change is the coarser level's, enlarged bilinearly.
    template <class Take>
    void features(int y, bool changed, Take take) {
        const float* plain = own.features[y];
        const int count = width_ * C;
        if (!changed) {
            for (int i = 0; i < count; i += lanes) take(i, load(plain + i), Floats{});
            return;
        }
        const float* near = own.change[y / 2];
        const float* far = own.change[std::clamp(y / 2 + (y % 2 ? 1 : -1), 0, height_ / 2 - 1)];
        const auto column = [=](int i) { return 0.75f * load(near + i) + 0.25f * load(far + i); };
        for (int cell = 0; cell < count / 2; cell += C)
            for (int j = 0; j < C; j += lanes) {
                const Floats middle = 0.75f * column(cell + j);
                const Floats left = middle + 0.25f * column(cell + j - C),
                             right = middle + 0.25f * column(cell + j + C);
                const int i = 2 * cell + j;
                take(i, load(plain + i) + left, left);
                take(i + C, load(plain + i + C) + right, right);
            }
    }

    const Job& job_;
    Exchange<Finer>* finer_;
    Convolution<Finer, C, finest ? 1 : 2> enter_;
    Convolution<C, C> tap_, refine_;
    Matrix<C> project_;  // the 1×1 layer
    Convolution<C, Finer> reduce_;

    int height_ = 0, width_ = 0;
    std::vector<std::vector<Span>> spans_;
    std::vector<MomentSums<C>> sums_;
    std::vector<Moments<C>> moments_;
    std::vector<Transform<C>> transforms_;
    std::vector<Worker> workers_ = std::vector<Worker>(worker_count());
};

class CpuKernels final : public LiveKernels {
  public:
    explicit CpuKernels(const Weights& weights)
        : half_(weights, job_, nullptr),
          quarter_(weights, job_, &half_.own),
          eighth_(weights, job_, &quarter_.own),
          sixteenth_(weights, job_, &eighth_.own) {}

    void begin(const Frame& frame, const LabelMap& labels) override {
        const int height = round_up(frame.height, 16), width = round_up(frame.width, 16);
        if (size_ != std::pair(height, width)) {
            size_ = {};  // should memory run out on the way
            half_.resize(height, width);
            quarter_.resize(height, width);
            eighth_.resize(height, width);
            sixteenth_.resize(height, width);
            size_ = {height, width};
        }
        job_.frame = frame;
        job_.runs.read(labels, width);
    }

    void set_result(const ImageView<uint8_t>& result, std::span<const float> alpha) override {
        job_.result = result;
        job_.alpha = alpha;
    }

    Level& level(int index) override {
        return *std::array<Level*, levels>{&half_, &quarter_, &eighth_, &sixteenth_}[index];
    }

  private:
    Job job_;
    std::pair<int, int> size_;
    CpuLevel<0> half_;
    CpuLevel<1> quarter_;
    CpuLevel<2> eighth_;
    CpuLevel<3> sixteenth_;
};

}  // namespace

std::unique_ptr<LiveKernels> make_live_kernels(const Weights& weights) { return std::make_unique<CpuKernels>(weights); }

}  // namespace surreal
