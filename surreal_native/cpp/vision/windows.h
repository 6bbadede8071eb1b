// Means over square windows, streamed row by row at a cost that does not depend on the radius. Windows end at the
// image's border. The guided filter is two of these with a fit in between, and stereo and restoration share them.
#pragma once

#include <utility>

#include "vision/planes.h"

namespace surreal {

using HalfAsManyFloats = float __attribute__((vector_size(sizeof(Floats) / 2)));

// What differs between sums in Floats and in Doubles.
template <class V>
struct Lanes {
    using Scalar = std::remove_cvref_t<decltype(V{}[0])>;
    static constexpr int count = sizeof(V) / sizeof(Scalar);
    using Narrow = std::conditional_t<count == lanes, Floats, HalfAsManyFloats>;

    static V read(const Scalar* from) {
        V values;
        std::memcpy(&values, from, sizeof values);
        return values;
    }
    static void write(Scalar* to, V values) { std::memcpy(to, &values, sizeof values); }

    static V widen(const float* from) {
        Narrow values;
        std::memcpy(&values, from, sizeof values);
        return widen(values);
    }

    // Stores floats, and returns what they hold.
    static V narrow(float* to, V values) {
        const Narrow rounded = __builtin_convertvector(values, Narrow);
        std::memcpy(to, &rounded, sizeof rounded);
        return widen(rounded);
    }

    template <int Shift = 1>
    static V running_sum(V values) {
        if constexpr (Shift >= count) {
            return values;
        } else {
            return running_sum<2 * Shift>(values + shifted<Shift>(values, std::make_index_sequence<count>()));
        }
    }

    static V last(V values) { return values[count - 1] - V{}; }

  private:
    static Floats widen(Floats values) { return values; }

    static Doubles widen(HalfAsManyFloats values) {
#if defined(__AVX512F__)  // the compiler would convert the two halves apart
        return _mm512_maskz_cvtps_pd(0xff, values);
#elif defined(__AVX2__)
        return _mm256_cvtps_pd(values);
#else
        return __builtin_convertvector(values, Doubles);
#endif
    }

    template <int Shift, size_t... Lane>
    static V shifted(V values, std::index_sequence<Lane...>) {
        return __builtin_shufflevector(V{}, values, (Lane + count - Shift)...);
    }
};

// Sums down the columns of N planes, which the caller keeps up to date, and from them the windows' means.
template <class V, int N>
class Windows {
  public:
    using L = Lanes<V>;
    using Values = std::array<V, N>;

    void start(int height, int width, int radius) {
        height_ = height, width_ = width, radius_ = radius, across_ = std::min(radius, width);
        margin_ = round_up(across_ + 1, 16);
        stride_ = round_up(width + 2 * margin_ + 16, 32) + 16;
        columns_.assign(size_t(N) * stride_, 0);
        shares_.assign(round_up(width, 16), 0);
        for (int x = 0; x < width; ++x) shares_[x] = typename L::Scalar(1) / window_span(x, radius, width);
    }

    // Adds change(x) to the columns. It must be 0 beyond the width.
    template <class Change>
    [[gnu::always_inline]] void add(const Change& change) {
        const auto add_at = adder();
        for (int x = 0, width = width_; x < width; x += L::count) add_at(x, change(x));
    }

    auto adder() {
        return [columns = columns_.data() + margin_, stride = stride_](int x, const Values& change) {
            SURREAL_UNROLL for (int i = 0; i < N; ++i)
                L::write(columns + i * stride + x, L::read(columns + i * stride + x) + change[i]);
        };
    }

    // Calls take(x, means) along row y, whose window the columns must hold. The means are 0 beyond the width.
    template <class Take>
    [[gnu::always_inline]] void each_mean(int y, const Take& take) const {
        const auto *entering = columns_.data() + margin_ + across_, *leaving = columns_.data() + margin_ - across_ - 1;
        const auto *shares = shares_.data(), row_share = typename L::Scalar(1) / window_span(y, radius_, height_);
        const int stride = stride_, width = width_;
        Values before{};  // the sums of the window to the left
        for (int x = -round_up(across_, L::count); x < 0; x += L::count)
            SURREAL_UNROLL for (int i = 0; i < N; ++i) before[i] += L::read(entering + i * stride + x);
        SURREAL_UNROLL for (V& sum : before) sum = L::last(L::running_sum(sum));
        for (int x = 0; x < width; x += L::count) {
            const V share = row_share * L::read(shares + x);
            Values means;
            SURREAL_UNROLL for (int i = 0; i < N; ++i) {
                const V steps = L::running_sum(L::read(entering + i * stride + x) - L::read(leaving + i * stride + x));
                means[i] = (before[i] + steps) * share;
                before[i] += L::last(steps);
            }
            take(x, means);
        }
    }

    // Both at once, for rows top to bottom of the planes that terms(y, x) gives: take(y, x, means), and then done(y).
    template <class Terms, class Take, class Done>
    void run(int top, int bottom, const Terms& terms, const Take& take, const Done& done) {
        const auto move = [&](int y, float sign) {
            if (y < 0 || y >= height_) return;
            add([&](int x) {
                Values values = terms(y, x);
                const V inside = L::read(shares_.data() + x) > 0 ? sign - V{} : V{};
                SURREAL_UNROLL for (V& value : values) value *= inside;
                return values;
            });
        };
        for (int y = top - radius_; y < top + radius_; ++y) move(y, 1);
        for (int y = top; y < bottom; ++y) {
            move(y + radius_, 1);
            each_mean(y, [&](int x, const Values& means) { take(y, x, means); });
            done(y);
            move(y - radius_, -1);
        }
    }

  private:
    Buffer<typename L::Scalar> columns_, shares_;
    int height_ = 0, width_ = 0, radius_ = 0, across_ = 0, margin_ = 0, stride_ = 0;
};

// Windows' means of products, a fit in each window, and the windows' means of the fits. The Model has:
//   inputs, products, coefficients           how many planes of each
//   read(y, planes, stride)                  a row of inputs
//   products_of(inputs)                      0 where the inputs are
//   fit(y)(x, means of the products)         0 where those are
//   finish(y)(x, inputs, means of the fits)  and then done(y)
template <class Model>
class LocalFit {
    using V = Doubles;

  public:
    void run(int height, int width, int radius, int top, int bottom, Model& model) {
        radius = std::min(radius, std::max(height, width));
        const int first_fit = std::max(top - radius, 0), first_input = std::max(first_fit - radius, 0);
        // Rings of the rows in the window, then one of zeros, and one to throw away.
        const int kept = std::min(2 * radius + 2, height), zeros = kept, unused = kept + 1;
        inputs_.resize(Model::inputs, kept + 1, width);
        fits_.resize(Model::coefficients, kept + 2, width);
        products_.start(height, width, radius);
        coefficients_.start(height, width, radius);
        const int stride = inputs_.stride();
        const auto slot = [&](int y, int first) { return y >= first && y < height ? y % kept : zeros; };

        for (int entering = first_input; entering < bottom + 2 * radius; ++entering) {
            const int middle = entering - radius, y = middle - radius, leaving = y - 1;
            float* fresh = inputs_.row(0, slot(entering, 0));
            const float* stale = inputs_.row(0, slot(leaving, first_input));
            if (entering < height) model.read(entering, fresh, stride);
            if (entering < height || (middle < height && leaving >= first_input)) {
                products_.add([=](int x) {
                    auto change = Model::products_of(read<Model::inputs>(fresh + x, stride));
                    const auto old = Model::products_of(read<Model::inputs>(stale + x, stride));
                    SURREAL_UNROLL for (int i = 0; i < Model::products; ++i) change[i] -= old[i];
                    return change;
                });
            }
            if (middle < first_fit) continue;

            // What is added to the sums is what the ring holds, so that taking it out again leaves nothing.
            const auto replace = [to = fits_.row(0, middle < height ? middle % kept : unused), stride,
                                  old = fits_.row(0, slot(y - radius - 1, first_fit)),
                                  add_at = coefficients_.adder()](int x, std::array<V, Model::coefficients> fit) {
                SURREAL_UNROLL for (int i = 0; i < Model::coefficients; ++i) fit[i] =
                    L::narrow(to + i * stride + x, fit[i]) - L::widen(old + i * stride + x);
                add_at(x, fit);
            };
            if (middle < height)
                products_.each_mean(
                    middle, [=, fit = model.fit(middle)](int x, const auto& means) { replace(x, fit(x, means)); });
            else if (y - radius - 1 >= first_fit)
                for (int x = 0; x < width; x += L::count) replace(x, {});
            if (y < top) continue;

            coefficients_.each_mean(
                y, [=, finish = model.finish(y), row = inputs_.row(0, y % kept)](int x, const auto& means) {
                    finish(x, read<Model::inputs>(row + x, stride), means);
                });
            model.done(y);
        }
    }

  private:
    using L = Lanes<V>;

    template <int N>
    [[gnu::always_inline]] static std::array<V, N> read(const float* planes, int stride) {
        std::array<V, N> values;
        SURREAL_UNROLL for (int i = 0; i < N; ++i) values[i] = L::widen(planes + i * stride);
        return values;
    }

    Planes inputs_, fits_;
    Windows<V, Model::products> products_;
    Windows<V, Model::coefficients> coefficients_;
};

}  // namespace surreal
