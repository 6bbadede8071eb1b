// The weighted mean and covariance of feature cells.
#pragma once

#include <span>

#include "style/matrices.h"

namespace surreal {

template <int C>
struct Moments {
    Matrix<C> covariance{};
    std::array<float, C> mean{};
    double weight = 0;  // in cells; the rest means nothing while it is 0
};

// Sums over part of a frame. They are taken about the first cell seen: float32 would lose the small variance of a
// flat region under its mean.
template <int C>
class MomentSums {
  public:
    void clear() { weight_ = 0; }

    // `scratch` has room for the cells.
    void add(const float* cells, int count, float share, float* scratch) {
        if (weight_ == 0) {
            std::copy_n(cells, C, origin_.data());
            first_.fill(0);
            second_.fill(0);
        }
        weight_ += double(share) * count;
        for (int j = 0; j < C; j += lanes) {
            const Floats origin = load(&origin_[j]);
            Floats sum{};
            for (int cell = 0; cell < count; ++cell) {
                const Floats centred = load(cells + cell * C + j) - origin;
                store(scratch + cell * C + j, centred);
                sum += centred;
            }
            store(&first_[j], load(&first_[j]) + share * sum);
        }
        for (int i = 0; i < C; i += lanes)
            for (int j = 0; j <= i; j += lanes) add_tile(scratch, count, share, i, j);
    }

    static void pool(std::span<const MomentSums> parts, Moments<C>& out) {
        std::array<double, C> total{};
        out.weight = 0;
        for (const MomentSums& part : parts) {
            if (part.weight_ == 0) continue;
            out.weight += part.weight_;
            for (int i = 0; i < C; ++i) total[i] += part.weight_ * part.origin_[i] + part.first_[i];
        }
        if (out.weight == 0) return;
        for (int i = 0; i < C; ++i) out.mean[i] = float(total[i] / out.weight);

        std::array<double, C * C> scatter{};
        for (const MomentSums& part : parts) {
            if (part.weight_ == 0) continue;
            std::array<double, C> shift, moved;
            for (int i = 0; i < C; ++i) {
                shift[i] = part.origin_[i] - total[i] / out.weight;
                moved[i] = part.first_[i] + part.weight_ * shift[i];
            }
            for (int i = 0; i < C; ++i)
                for (int j = 0; j < round_up(i + 1, lanes); ++j)
                    scatter[i * C + j] += part.second_[i * C + j] + shift[i] * moved[j] + part.first_[i] * shift[j];
        }
        for (int i = 0; i < C; ++i)
            for (int j = 0; j <= i; ++j)
                out.covariance[i * C + j] = out.covariance[j * C + i] = float(scatter[i * C + j] / out.weight);
    }

  private:
    void add_tile(const float* centred, int count, float share, int top, int left) {
        Floats sums[lanes] = {};
        for (const float* cell = centred; cell < centred + count * C; cell += C) {
            const Floats columns = load(cell + left);
            SURREAL_UNROLL for (int i = 0; i < lanes; ++i) sums[i] += cell[top + i] * columns;
        }
        SURREAL_UNROLL for (int i = 0; i < lanes; ++i) {
            float* to = &second_[(top + i) * C + left];
            store(to, load(to) + share * sums[i]);
        }
    }

    Matrix<C> second_;  // only the tiles on and below the diagonal
    std::array<float, C> origin_, first_;
    double weight_ = 0;
};

}  // namespace surreal
