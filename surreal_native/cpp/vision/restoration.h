// Restoration's steps on pixels, in their order. vision/restoration_python.py is the twin, and explains them.
#pragma once

#include <array>
#include <memory>
#include <span>

#include "image_view.h"
#include "vision/filters.h"
#include "vision/guided.h"

namespace surreal {

// One view. `measure` a frame, then `fuse` the same frame.
class Restoration {
  public:
    static constexpr int bins = 1024, shrunk = 8;
    using Curve = std::span<const float, bins + 1>;

    using Histogram = std::array<int, bins>;

    struct Gains {
        float least, most, in_shade;
    };

    virtual ~Restoration() = default;

    Histogram measure(const Frame& frame, float black) {
        size_ = {};  // should memory run out on the way
        find_surround(frame, black, {Bell(15.f / shrunk), Bell(80.f / shrunk), Bell(250.f / shrunk)});
        const Histogram counts = find_retinex(frame, black);
        size_ = {frame.height, frame.width};
        return counts;
    }

    bool has_measured(const Frame& frame) const { return size_ == std::pair(frame.height, frame.width); }

    void fuse(const Frame& frame, Curve curve, Gains gains, float average_lighting, const ImageView<uint8_t>& result) {
        find_shade(average_lighting);
        equalize(frame, curve, gains);
        weigh(Bell(5, 5));
        smooth_weights({45, 0.3, 4}, for_base);
        smooth_weights({7, 1e-6, 1}, for_detail);
        blend(frame, 15, result);
    }

  protected:
    // Some planes take the place of others that are no longer needed.
    enum Plane {
        position,
        plain,
        equalized,
        edges_of_plain,
        edges_of_equalized,
        plane_count,
        weight = position,
        for_base = edges_of_plain,
        for_detail = edges_of_equalized
    };

    // Shrunk: the mean logarithm of three blurs, each over the lit pixels alone; and by the middle one, the lighting.
    virtual void find_surround(const Frame& frame, float black, const std::array<Bell, 3>& blurs) = 0;
    // Each pixel's position among the bins, and the histogram of every fourth pixel.
    virtual Histogram find_retinex(const Frame& frame, float black) = 0;
    virtual void find_shade(float average) = 0;
    virtual void equalize(const Frame& frame, Curve curve, Gains gains) = 0;
    virtual void weigh(const Bell& blur) = 0;
    virtual void smooth_weights(GuidedSettings settings, Plane to) = 0;
    virtual void blend(const Frame& frame, int base_radius, const ImageView<uint8_t>& result) = 0;

  private:
    std::pair<int, int> size_;
};

std::unique_ptr<Restoration> make_restoration();

}  // namespace surreal
