// The live codec's steps on the GPU. Nothing in a frame's steps allocates or waits, so they can be replayed as a graph.
#include <algorithm>

#include "cuda/style/convolution.cuh"
#include "cuda/style/transform.cuh"
#include "style/live_codec.h"

namespace surreal {
namespace cuda {
namespace {

// The coarsest level always takes two halves for each number: every finer level amplifies its rounding again.
constexpr int parts_at(int level, int parts) { return level == levels - 1 ? 2 : parts; }

// What all levels know of the frame in hand. Sizes are padded.
struct Workspace {
    int height = 0, width = 0;
    Plane<uint8_t> classes;
    Memory features[levels], changes[levels];  // `changes` come from the coarser level, at its size
    Memory first, second;                      // for what one layer hands the next
    Buffer<Job> job{1};

    struct Recording {
        Plan plan;
        Replay replay;
    } recordings[2];  // of each view

    // Frames that are too small to keep the GPU busy anyway take two halves for each number: whitening a few cells
    // amplifies their rounding.
    int parts() const { return height * width <= 1 << 17 ? 2 : 1; }

    template <class Work>
    void with_parts(const Work& work) const {
        parts() == 1 ? work(std::integral_constant<int, 1>()) : work(std::integral_constant<int, 2>());
    }

    template <int C, int Parts>
    Cells<C, Parts> cells(const Memory& memory, int level) const {
        return {memory.data(), height >> (level + 1), width >> (level + 1)};
    }

    ClassMap class_map() const { return {classes.view().data, width}; }

    void forget_recordings() {
        for (Recording& recording : recordings) recording.replay.forget();
    }

    void resize(int new_height, int new_width) {
        if (new_height == height && new_width == width) return;
        forget_recordings();
        try {
            allocate(new_height, new_width);
        } catch (...) {
            allocate(0, 0);
            throw;
        }
    }

  private:
    void allocate(int new_height, int new_width) {
        height = new_height, width = new_width;
        const auto remake = [&](Memory& memory, int level, int channels) {
            memory = Memory();
            memory = Memory(size_t(height >> (level + 1)) * (width >> (level + 1)) * channels * sizeof(__half) *
                            parts_at(level, parts()));
        };
        classes.resize(height, width);
        for (Memory* memory : {&first, &second}) remake(*memory, 0, widths[0]);
        for (int i = 0; i < levels; ++i) remake(features[i], i, widths[i]);
        for (int i = 0; i < levels - 1; ++i) remake(changes[i], i + 1, widths[i]);
    }
};

template <int Index>
class GpuLevel final : public Level {
    static constexpr bool finest = Index == 0;
    static constexpr int C = widths[Index], Finer = finest ? pixel_channels : widths[std::max(Index - 1, 0)];

  public:
    GpuLevel(const Weights& weights, Workspace& space) : space_(space) {
        const std::string index = std::to_string(Index), enter = "encoder." + index + (finest ? ".0" : ".1");
        const auto filter = [&](const std::string& name, int outputs, int inputs, int taps) {
            return [=, values = weights(name + ".weight", outputs * inputs * taps)](int out, int in, int tap) {
                return out < 0 || in < 0 ? 0 : values[(out * inputs + in) * taps + tap];
            };
        };
        const int trained = finest ? trained_pixel_channels : Finer;
        const auto finer = [](int channel) { return finest ? trained_channel(channel) : channel; };
        const auto entering = filter(enter, C, trained, 9), reducing = filter("reduce." + index, trained, C, 9);
        enter_.set(
            9, [&](int out, int in, int tap) { return entering(out, finer(in), tap) / (finest ? pixel_scale : 1); },
            weights(enter + ".bias", C));
        if (!finest)
            tap_.set(9, filter("encoder." + index + ".3", C, C, 9), weights("encoder." + index + ".3.bias", C));
        refine_.set(9, filter("refine." + index + ".0", C, C, 9));
        project_.set(1, filter("refine." + index + ".2", C, C, 1));
        reduce_.set(9, [&](int out, int in, int tap) { return reducing(finer(out), in, tap); });
    }

    void reserve(int classes) override {
        if (size_t(classes) <= transforms_.size()) return;
        Buffer<Look<C>> looks(classes);
        Buffer<Transform<C>> transforms(classes);
        Buffer<MomentSums<C>> sums(classes);
        transforms.clear();
        copy(looks.data(), looks_.data(), styled_ * sizeof(Look<C>));
        copy(transforms.data(), transforms_.data(), styled_ * sizeof(Transform<C>));
        looks_ = std::move(looks), transforms_ = std::move(transforms), sums_ = std::move(sums);
        space_.forget_recordings();
    }

    void set_style(int classes, const float* means, const float* roots) override {
        std::vector<Look<C>> all(classes);
        for (int k = 0; k < classes; ++k) {
            std::memcpy(all[k].mean, means + k * C, sizeof all[k].mean);
            std::memcpy(all[k].root, roots + k * C * C, sizeof all[k].root);
        }
        looks_.write(all);
        styled_ = classes;
    }

    void set_maps(int classes, const float* offsets, const float* gains) override {
        std::vector<Transform<C>> all(classes);
        for (Transform<C>& transform : all) {
            for (float& offset : transform.offset) offset = *offsets++;
            for (int i = 0; i < C * C; ++i) transform.gain[i / C][i % C] = *gains++ - (i / C == i % C);
        }
        transforms_.write(all);
        styled_ = classes;
    }

    void forget() override { launch(forget_past<C>, styled_, C, transforms_.data()); }

    void encode() override {
        space_.with_parts([this](auto parts) { this->template encode_in<parts()>(); });
    }

    void measure(int classes, bool changed) override {
        measured_ = classes;
        clear(sums_.data(), classes * sizeof(MomentSums<C>));
        space_.with_parts([=, this](auto parts) { this->template measure_in<parts()>(classes, changed); });
    }

    void read_moments(float* means, float* covariances) const override {
        std::vector<MomentSums<C>> all(measured_);
        sums_.read(all);
        for (const MomentSums<C>& sums : all)
            for (int i = 0; i < C; ++i) {
                *means++ = float(sums.mean(i, sums.share()));
                for (int j = 0; j < C; ++j) *covariances++ = sums.covariance(i, j, sums.share());
            }
    }

    void solve(float ridge, float smoothing, bool second_view) override {
        launch(solve_transforms<C>, styled_, tile_threads, sums_.data(), looks_.data(), transforms_.data(), ridge,
               smoothing, second_view);
    }

    void decode(bool changed) override {
        space_.with_parts([=, this](auto parts) { this->template decode_in<parts()>(changed); });
    }

  private:
    // `Parts` is the frame's, here and below.
    template <int Parts>
    using Own = Features<C, 2 << Index, parts_at(Index, Parts)>;

    template <int Parts>
    Cells<C, Own<Parts>::parts> cells(const Memory& memory) const {
        return space_.cells<C, Own<Parts>::parts>(memory, Index);
    }

    template <int Parts>
    Own<Parts> features(int classes, bool changed) const {
        auto coarse = space_.cells<C, Own<Parts>::parts>(space_.changes[Index], Index + 1);
        if (!changed) coarse.data = nullptr;
        return {cells<Parts>(space_.features[Index]), coarse, space_.class_map(), classes};
    }

    template <int Parts>
    void encode_in() {
        constexpr int own = Own<Parts>::parts;
        const Store<C, own> out{cells<Parts>(space_.features[Index])};
        const Cells<C, own> hidden = cells<Parts>(space_.first);  // at the finest level, the frame
        if constexpr (finest) {
            apply<1>(enter_, hidden, out);
        } else {
            apply<2>(enter_, space_.cells<Finer, Parts>(space_.features[Index - 1], Index - 1),
                     Store<C, own, true>{hidden});
            apply<1>(tap_, hidden, out);
        }
    }

    template <int Parts>
    void measure_in(int classes, bool changed) {
        const Own<Parts> own = features<Parts>(classes, changed);
        launch(sum_moments<Own<Parts>>, Tile<Own<Parts>>::grid(own), tile_threads, own,
               units_per_pixel(space_.height * space_.width), sums_.data());
    }

    template <int Parts>
    void decode_in(bool changed) {
        const Own<Parts> own = features<Parts>(styled_, changed);
        constexpr int parts = Own<Parts>::parts;
        const Cells<C, parts> change = cells<Parts>(space_.first), refined = cells<Parts>(space_.second);
        launch(apply_transforms<Own<Parts>>, Tile<Own<Parts>>::grid(own), tile_threads, own, transforms_.data(),
               change);
        launch(refine<C, parts>, convolution_grid(change.height, change.width), convolution_threads, change,
               refine_.template fragments<parts>(), project_.template fragments<parts>(), Store<C, parts>{refined});
        if constexpr (finest)
            apply<1>(reduce_, refined, Mix{space_.job.data(), space_.class_map()});
        else
            apply<1>(reduce_, refined,
                     Store<Finer, Parts>{space_.cells<Finer, Parts>(space_.changes[Index - 1], Index)});
    }

    Workspace& space_;
    Layer<Finer, C> enter_;
    Layer<C, C> tap_, refine_, project_;
    Layer<C, Finer> reduce_;
    Buffer<Look<C>> looks_;
    Buffer<Transform<C>> transforms_;
    Buffer<MomentSums<C>> sums_;
    int styled_ = 0, measured_ = 0;  // numbers of classes
};

// A table that is sent to the device only when it changes.
template <class T>
class Mirror {
  public:
    const T* operator()(std::span<const T> values) {
        if (!std::ranges::equal(values, on_host_)) {
            on_device_ = Buffer<T>(values);
            on_host_.assign(values.begin(), values.end());
        }
        return on_device_.data();
    }

  private:
    std::vector<T> on_host_;
    Buffer<T> on_device_;
};

class GpuKernels final : public LiveKernels {
  public:
    explicit GpuKernels(const Weights& weights)
        : half_(weights, space_), quarter_(weights, space_), eighth_(weights, space_), sixteenth_(weights, space_) {}

    void begin(const Frame& frame, const LabelMap& labels) override {
        space_.resize(round_up(frame.height, 16), round_up(frame.width, 16));
        frame_ = frame;
        const int64_t* known = known_(labels.known);
        const int32_t* classes = classes_(labels.classes);
        const ImageView<uint8_t> map = space_.classes.view();
        std::visit([&](const auto& values) { read_classes(values, known, classes, int(labels.known.size()), map); },
                   labels.values);
        space_.with_parts(
            [&](auto parts) { read_pixels(frame, space_.cells<pixel_channels, parts()>(space_.first, 0)); });
    }

    void set_result(const ImageView<uint8_t>& result, std::span<const float> alpha) override {
        Job job{frame_, result, {}};
        std::ranges::copy(alpha, job.alpha);
        space_.job.write({&job, 1});
    }

    Level& level(int index) override {
        return *std::array<Level*, levels>{&half_, &quarter_, &eighth_, &sixteenth_}[index];
    }

    void run(const Plan& plan, const std::function<void()>& steps) override {
        Workspace::Recording& recording = space_.recordings[plan.second_view];
        if (std::exchange(recording.plan, plan) != plan) recording.replay.forget();
        recording.replay(steps);
    }

  private:
    Workspace space_;
    Frame frame_;
    Mirror<int64_t> known_;
    Mirror<int32_t> classes_;
    GpuLevel<0> half_;
    GpuLevel<1> quarter_;
    GpuLevel<2> eighth_;
    GpuLevel<3> sixteenth_;
};

}  // namespace
}  // namespace cuda

std::unique_ptr<LiveKernels> make_live_kernels(const Weights& weights) {
    return std::make_unique<cuda::GpuKernels>(weights);
}

}  // namespace surreal
