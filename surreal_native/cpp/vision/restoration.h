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

    struct Gains {
        float least, most, in_shade;
    };

    Histograms measure(const Frame& frame, float black);
    bool has_measured(const Frame& frame) const {
        return frame.height == planes_.height() && frame.width == planes_.width();
    }
    void fuse(const Frame& frame, std::span<const float, bins + 1> curve, Gains gains, float average_lighting,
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

    void find_surround(const Frame& frame, float black);
    void find_shade(float average);
    void equalize(const Frame& frame, const float* curve, Gains gains);
    void weigh();
    void blend(const Frame& frame, const Picture<uint8_t>& result);

    struct Worker {
        Planes rgb, small;
        Buffer<float> scratch;
        Windows<Floats, 1> windows;
        std::array<int, bins> retinex;
        std::array<int, 256> luma;
    };

    Planes planes_, surround_, shade_;
    Shrunk small_;
    Enlarger enlarger_;
    Gaussian gaussians_[3];
    PerWorker<Worker> workers_;
};

}  // namespace surreal
