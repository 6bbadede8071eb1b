// Whitening and colouring of one class at one level, steadied over time.
#pragma once

#include "style/moments.h"

namespace surreal {

template <int C>
class Transform {
  public:
    void set_style(const float* mean, const float* root) {
        std::copy_n(mean, C, style_mean_.data());
        std::copy_n(root, C * C, style_root_.data());
    }

    void set_map(const float* offset, const float* gain) {
        std::copy_n(offset, C, offset_.data());
        for (int i = 0; i < C * C; ++i) gain_[i] = gain[i] - (i / C == i % C);
    }

    void forget() {
        history_ = {};
        covariance_.fill(0);
    }

    void solve(const Moments<C>& now, float ridge, float smoothing, bool second_view) {
        const float fresh = history_.admit(now.weight, smoothing, second_view);
        if (fresh == 0) return;
        for (int i = 0; i < C * C; ++i) covariance_[i] = (1 - fresh) * covariance_[i] + fresh * now.covariance[i];

        gain_ = product<C>(inverse_root(covariance_, ridge).data(), style_root_.data());
        multiply<C>(now.mean.data(), 1, gain_.data(),
                    [&](int, int j, Floats mapped) { store(&offset_[j], load(&style_mean_[j]) - mapped); });
        for (int i = 0; i < C; ++i) gain_[i * C + i] -= 1;
    }

    // change += share × (transformed − cells)
    void add_change(const float* cells, int count, float share, float* change) const {
        multiply<C>(cells, count, gain_.data(), [=, offset = offset_.data()](int cell, int j, Floats values) {
            float* to = change + cell * C + j;
            store(to, load(to) + share * (values + load(offset + j)));
        });
    }

  private:
    Matrix<C> style_root_, covariance_, gain_;
    std::array<float, C> style_mean_, offset_;
    History history_;
};

}  // namespace surreal
