// The arithmetic of WCT that the CPU's kernels and CUDA's share.
#pragma once

#include <cmath>
#include <cstdint>

#include "portable.h"

namespace surreal {

// How much a class's past counts. Only its covariance is smoothed: whitening would amplify a stale mean into false
// colour.
class History {
  public:
    // The share of a new frame's covariance in the smoothed one. At 0 there is nothing to solve.
    SURREAL_SHARED float admit(double weight, float smoothing, bool second_view) {
        if (second_view && solved_) return 0;
        solved_ = weight > 0;
        weight_ = (second_view ? 1 : smoothing) * weight_ + weight;
        return solved_ ? float(weight / weight_) : 0;
    }

  private:
    double weight_ = 0;
    bool solved_ = false;
};

// The numbers of the coupled Newton-Schulz iteration for (covariance + ridge I)^(-1/2). From Y = (covariance + ridge I)
// / norm and Z = I, each step is T = cubic Z Y + linear I, Y = Y T, Z = T Z; the root is Z / √norm. The ridge bounds
// the eigenvalues from below, so each step can be scaled for the fastest convergence (Chen and Chow 2014) and their
// number is known: about ten.
class RootSteps {
  public:
    float ridge, norm, cubic = 0, linear = 0;

    // `size` is the covariance's Frobenius norm. With a smaller ridge, rounding could make an eigenvalue negative.
    SURREAL_SHARED RootSteps(float size, float least_ridge)
        : ridge(max(least_ridge, 1e-6f * size)), norm(1.05f * (size + ridge)), low_(0.8f * sqrtf(ridge / norm)) {}

    SURREAL_SHARED bool next() {
        if (!(low_ < 1 - 1e-6f)) return false;
        const float scale = sqrtf(3 / (1 + low_ + low_ * low_));
        cubic = -0.5f * scale * scale * scale, linear = 1.5f * scale;
        low_ *= linear + cubic * low_ * low_;
        return true;
    }

  private:
    float low_;
};

// value + alpha × (clamp(value + change) − value), where the change is in units of 255.
SURREAL_SHARED uint8_t mixed(float value, float change, float alpha) {
    return uint8_t(int(value + alpha * (clamp(value + 255 * change, 0.f, 255.f) - value) + 0.5f));
}

}  // namespace surreal
