// The live codec with label-to-label WCT: the order of a frame's steps. Its Python twin is style/live_python.py.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <span>
#include <string>

#include "style/label_map.h"

namespace surreal {

constexpr int levels = 4;
constexpr std::array<int, levels> widths{16, 32, 64, 64};  // channels at 1/2, 1/4, 1/8 and 1/16 of the frame

// A tensor of the weights file, by its name and the number of values that it must have.
using Weights = std::function<const float*(const std::string& name, size_t size)>;

// One level's steps on one kind of device. Each works on what the steps before it left there.
class Level {
  public:
    virtual ~Level() = default;

    // Makes room for so many classes, and keeps what is there.
    virtual void reserve(int classes) = 0;
    // Each class's style: its mean, and the square root of its covariance with the ridge added. The past stays.
    virtual void set_style(int classes, const float* means, const float* roots) = 0;
    // Or each class's fixed map, x ↦ x gain + offset, in place of those that `solve` finds.
    virtual void set_maps(int classes, const float* offsets, const float* gains) = 0;
    virtual void forget() = 0;

    // Features from those of the finer level, or from the frame.
    virtual void encode() = 0;
    // Each class's moments, of the features plus (if `changed`) what the coarser level decoded.
    virtual void measure(int classes, bool changed) = 0;
    virtual void read_moments(float* means, float* covariances) const = 0;
    // Each class's affine map from these moments, smoothed over time, to the style's. The second view of a
    // stereo pair keeps the maps of the first, for the classes that it had.
    virtual void solve(float ridge, float smoothing, bool second_view) = 0;
    // What the maps change, decoded for the finer level, or mixed into the frame.
    virtual void decode(bool changed) = 0;
};

// All that decides which steps a frame takes, apart from its size.
struct Plan {
    int classes = 0, depth = 0;
    float smoothing = 0;
    bool second_view = false, fixed = false;

    bool operator==(const Plan&) const = default;
};

class LiveKernels {
  public:
    virtual ~LiveKernels() = default;
    virtual void begin(const Frame& frame, const LabelMap& labels) = 0;
    virtual void set_result(const ImageView<uint8_t>& result, std::span<const float> alpha) = 0;
    virtual Level& level(int index) = 0;
    // A device may record the steps, and replay them for the next frame with the same plan.
    virtual void run(const Plan&, const std::function<void()>& steps) { steps(); }
};

std::unique_ptr<LiveKernels> make_live_kernels(const Weights& weights);

class LiveCodec {
  public:
    using PerLevel = std::array<float*, levels>;

    LiveCodec(std::unique_ptr<LiveKernels> kernels, float ridge) : kernels_(std::move(kernels)), ridge_(ridge) {}

    int classes() const { return classes_; }
    void set_style(int classes, const PerLevel& means, const PerLevel& roots);
    void set_maps(int classes, const PerLevel& offsets, const PerLevel& gains);
    void reset();
    // The finest `mapped` levels are measured as stylizing at that depth meets them: after the coarser fixed maps.
    void statistics(const Frame& frame, const LabelMap& labels, int classes, int mapped, const PerLevel& means,
                    const PerLevel& covariances);
    void stylize(const Frame& frame, const LabelMap& labels, std::span<const float> alpha, int depth, float smoothing,
                 bool second_view, const ImageView<uint8_t>& result);

  private:
    void reserve(int classes);

    std::unique_ptr<LiveKernels> kernels_;
    float ridge_;
    int classes_ = 0;
    bool fixed_ = false;
};

}  // namespace surreal
