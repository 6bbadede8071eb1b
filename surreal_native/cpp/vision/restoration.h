// Restoration's steps on pixels. vision/restoration_python.py is the twin, and explains them.
#pragma once

#include <span>

#include "vision/windows.h"

namespace surreal {

class Restoration {
  public:
    static constexpr int bins = 1024;

    struct Histograms {
        std::array<double, bins> retinex{};
        std::array<double, 256> luma{};
    };

    Histograms measure(const Frame& frame);
    bool has_measured(const Frame& frame) const {
        return frame.height == planes_.height() && frame.width == planes_.width();
    }
    void fuse(const Frame& frame, std::span<const float, bins + 1> curve, float least_gain, float most_gain,
              const Picture<uint8_t>& result);

  private:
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

    void find_surround(const Frame& frame);
    void equalize(const Frame& frame, const float* curve, float least_gain, float most_gain);
    void weigh();
    void blend(const Frame& frame, const Picture<uint8_t>& result);

    struct Worker {
        Planes rgb, small;
        Buffer<float> scratch;
        Windows<Floats, 1> windows;
        std::array<int, bins> retinex;
        std::array<int, 256> luma;
    };

    Planes planes_, surround_;
    Shrunk small_;
    Enlarger enlarger_;
    Gaussian gaussians_[3];
    PerWorker<Worker> workers_;
};

}  // namespace surreal
