// The guided filter's fit in one window, in double precision: at a small eps, float32 loses the variance.
#pragma once

#include <array>

#include "lanes.h"

namespace surreal {

// Solves with a colour guide's covariance plus eps, as L D Lᵀ, which stays accurate when it is nearly singular.
class ColourCovariance {
    using V = Doubles;

  public:
    // From the means of r, g, b, rr, rg, rb, gg, gb, bb.
    SURREAL_SHARED ColourCovariance(const V* m, double eps) {
        const V rg = m[4] - m[0] * m[1], rb = m[5] - m[0] * m[2];
        inverse_d_[0] = 1 / (m[3] - m[0] * m[0] + eps);
        gr_ = rg * inverse_d_[0];
        br_ = rb * inverse_d_[0];
        inverse_d_[1] = 1 / (m[6] - m[1] * m[1] + eps - gr_ * rg);
        const V gb = m[7] - m[1] * m[2] - gr_ * rb;
        bg_ = gb * inverse_d_[1];
        inverse_d_[2] = 1 / (m[8] - m[2] * m[2] + eps - br_ * rb - bg_ * gb);
    }

    SURREAL_SHARED static std::array<V, 9> products(V r, V g, V b) {
        return {r, g, b, r * r, r * g, r * b, g * g, g * b, b * b};
    }

    SURREAL_SHARED std::array<V, 3> solve(const V* v) const {
        V g = v[1] - gr_ * v[0];
        const V b = (v[2] - br_ * v[0] - bg_ * g) * inverse_d_[2];
        g = g * inverse_d_[1] - bg_ * b;
        return {v[0] * inverse_d_[0] - gr_ * g - br_ * b, g, b};
    }

  private:
    V gr_, br_, bg_, inverse_d_[3];
};

// The same for a grey guide.
class GreyVariance {
    using V = Doubles;

  public:
    SURREAL_SHARED GreyVariance(const V* m, double eps) : inverse_(1 / (m[1] - m[0] * m[0] + eps)) {}
    SURREAL_SHARED std::array<V, 1> solve(const V* v) const { return {v[0] * inverse_}; }

  private:
    V inverse_;
};

// Each of P source channels as a · guide + b, for a guide of G channels. The inputs are the guide's, then the source's.
template <int G, int P>
struct LocalModel {
    using V = Doubles;
    static constexpr int of_guide = G == 1 ? 2 : 9;
    static constexpr int inputs = G + P, products = of_guide + P * (G + 1), coefficients = P * (G + 1);

    SURREAL_SHARED static std::array<V, products> products_of(const std::array<V, inputs>& in) {
        std::array<V, products> all;
        if constexpr (G == 1) {
            all[0] = in[0], all[1] = in[0] * in[0];
        } else {
            const auto colours = ColourCovariance::products(in[0], in[1], in[2]);
            SURREAL_UNROLL for (int i = 0; i < 9; ++i) all[i] = colours[i];
        }
        SURREAL_UNROLL for (int p = 0; p < P; ++p) {
            SURREAL_UNROLL for (int g = 0; g <= G; ++g) all[of_guide + p * (G + 1) + g] =
                g < G ? in[g] * in[G + p] : in[G + p];
        }
        return all;
    }

    // From the window's means of the products.
    SURREAL_SHARED static std::array<V, coefficients> solve(const std::array<V, products>& m, double eps) {
        const std::conditional_t<G == 1, GreyVariance, ColourCovariance> guide(m.data(), eps);
        std::array<V, coefficients> all;
        SURREAL_UNROLL for (int p = 0; p < P; ++p) {
            const V* sums = &m[of_guide + p * (G + 1)];
            V covariance[G], b = sums[G];
            SURREAL_UNROLL for (int g = 0; g < G; ++g) covariance[g] = sums[g] - m[g] * b;
            const auto a = guide.solve(covariance);
            SURREAL_UNROLL for (int g = 0; g < G; ++g) all[p * (G + 1) + g] = a[g], b -= a[g] * m[g];
            all[p * (G + 1) + G] = b;
        }
        return all;
    }

    // Source channel p.
    template <class Fit, class Guide>
    SURREAL_SHARED static auto apply(const Fit& fit, int p, const Guide& guide) {
        auto value = fit[p * (G + 1) + G];
        SURREAL_UNROLL for (int g = 0; g < G; ++g) value += fit[p * (G + 1) + g] * guide[g];
        return value;
    }
};

}  // namespace surreal
