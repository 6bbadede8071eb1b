// 3×3 convolutions a row at a time. A row holds its cells one after the other, each with all its channels.
//
// They multiply 16-bit integers, with a scale for each row of features and each row of a filter. Every x86 processor
// does that twice as fast as float32, and unlike bfloat16 it is exact enough for the flat regions that WCT amplifies.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "simd.h"

namespace surreal {

// Cells computed at once, each summing in a register. Rows are written up to the next multiple of it.
constexpr int block = registers == 32 ? 20 : 10;

// Rows of features, each with a cell before it and room for two blocks behind it.
template <class T, int Channels>
class Rows {
  public:
    void resize(int count, int width) {
        stride_ = round_up(margin + (round_up(width, 2 * block) + 2) * Channels + lanes, 64 / sizeof(T));
        values_.assign(stride_ * count, T{});
    }

    T* operator[](int y) { return values_.data() + stride_ * y + margin; }

    // The codec's convolutions repeat the edge.
    static void repeat_edges(T* row, int width) {
        std::copy_n(row, Channels, row - Channels);
        std::copy_n(row + (width - 1) * Channels, Channels, row + width * Channels);
    }

  private:
    static constexpr int margin = round_up(Channels, 64 / sizeof(T));
    Buffer<T> values_;
    size_t stride_ = 0;
};

struct ScaledRow {
    const int16_t* values;
    float scale;
    const float* exact;  // only in layers of a few cells, whose whitening amplifies even 16-bit rounding
};

using Window = std::array<ScaledRow, 3>;  // the rows above, at and below an output row

// The last three rows of a layer, computed when the next layer asks for them: a layer is never in memory whole.
template <int Channels>
class RowCache {
  public:
    void resize(int height, int width) {
        height_ = height;
        width_ = width;
        rows_.resize(3, width);
        tiny_ = height * width <= 128;
        exact_.resize(tiny_ ? 3 : 1, width);
    }

    void forget() { held_.fill(-1); }

    // Rows that are not at hand come from compute(y, floats).
    template <class Compute>
    Window around(int y, const Compute& compute) {
        Window window;
        for (int i = 0; i < 3; ++i) {
            const int wanted = std::clamp(y + i - 1, 0, height_ - 1), slot = wanted % 3;
            float* exact = exact_[tiny_ ? slot : 0];
            if (held_[slot] != wanted) {
                compute(wanted, exact);
                exact_.repeat_edges(exact, width_);
                scales_[slot] = quantize(exact, width_ * Channels, rows_[slot]);
                rows_.repeat_edges(rows_[slot], width_);
                held_[slot] = wanted;
            }
            window[i] = {rows_[slot], scales_[slot], tiny_ ? exact : nullptr};
        }
        return window;
    }

  private:
    // `count` is a multiple of two vectors, since frames are padded.
    static float quantize(const float* from, int count, int16_t* to) {
        const auto larger = [](Ints a, Ints b) { return a > b ? a : b; };
        Ints even{}, odd{};  // the bits of positive floats sort as the floats do
        for (int i = 0; i < count; i += 2 * lanes) {
            even = larger(even, Ints(load(from + i)) & INT32_MAX);
            odd = larger(odd, Ints(load(from + i + lanes)) & INT32_MAX);
        }
        const Floats peaks = Floats(larger(even, odd));
        float peak = 1e-20f;
        for (int i = 0; i < lanes; ++i) peak = std::max(peak, peaks[i]);
        const float factor = INT16_MAX / peak;
        for (int i = 0; i < count; i += lanes) store(to + i, factor * load(from + i));
        return 1 / factor;
    }

    Rows<int16_t, Channels> rows_;
    Rows<float, Channels> exact_;
    std::array<int, 3> held_{-1, -1, -1};
    std::array<float, 3> scales_{};
    int height_ = 0, width_ = 0;
    bool tiny_ = false;
};

template <int In, int Out, int Stride = 1>
class Convolution {
  public:
    static constexpr int padded_out = round_up(Out, lanes);

    std::array<float, padded_out> bias{};

    // Takes the weights from weight(out, in, y, x), and lays them out in the order in which they are used.
    template <class Weight>
    void set_weights(const Weight& weight) {
        for (int out = 0; out < Out; ++out)
            for (int y = 0; y < 3; ++y) {
                std::array<float, 3 * In> taps;
                for (int i = 0; i < 3 * In; ++i) taps[i] = weight(out, i / 3, y, i % 3);
                for (int i = 0; i < 3 * In; ++i) exact_[y][i % 3 * In + i / 3][out] = taps[i];
                // As fine as they can be while no input can overflow a 32-bit sum, rounding included.
                float total = 0, peak = 1e-20f;
                for (const float tap : taps) total += std::abs(tap), peak = std::max(peak, std::abs(tap));
                const float scale = std::max(total / (65536 - 3 * In), peak / INT16_MAX);
                Filter& filter = filters_[out / lanes][y];
                filter.scales[out % lanes] = scale;
                for (int i = 0; i < 3 * In; ++i)
                    filter.pairs[i / 3 / 2][i % 3][out % lanes][i / 3 % 2] = int16_t(std::lround(taps[i] / scale));
            }
    }

    // One row of `width` cells, with padded_out channels each.
    template <bool Rectify = false>
    void apply(const Window& window, int width, float* result) const {
        if (window[0].exact) return apply_exactly<Rectify>(window, width, result);
        for (int x = 0; x < width; x += block)
            for (int out = 0; out < padded_out; out += lanes) {
                float* to = result + x * padded_out + out;
                const Floats start = load(&bias[out]);
                const auto add = [&](int y, auto finish) {
                    add_row(window[y], x, filters_[out / lanes][y],
                            [&](int i, Floats sum) { store(to + i * padded_out, finish(sum, to + i * padded_out)); });
                };
                add(0, [&](Floats sum, float*) { return sum + start; });
                add(1, [](Floats sum, float* so_far) { return sum + load(so_far); });
                add(2,
                    [](Floats sum, float* so_far) { return Rectify ? relu(sum + load(so_far)) : sum + load(so_far); });
            }
    }

  private:
    // One row of the filters of a vector of output channels.
    struct alignas(64) Filter {
        int16_t pairs[In / 2][3][lanes][2];
        float scales[lanes];
    };

    template <bool Rectify>
    void apply_exactly(const Window& window, int width, float* result) const {
        for (int x = 0; x < width; ++x)
            for (int out = 0; out < padded_out; out += lanes) {
                Floats sums[3] = {load(&bias[out])};
                for (int i = 0; i < 3 * In; ++i)
                    for (int y = 0; y < 3; ++y)
                        sums[y] += window[y].exact[(x * Stride - 1) * In + i] * load(&exact_[y][i][out]);
                const Floats sum = sums[0] + sums[1] + sums[2];
                store(result + x * padded_out + out, Rectify ? relu(sum) : sum);
            }
    }

    // Each input is loaded once, and used for all the neighbouring outputs that it falls into.
    template <class Finish>
    [[gnu::always_inline]] static void add_row(const ScaledRow& row, int first, const Filter& filter, Finish finish) {
        const int16_t* cells = row.values + (first * Stride - 1) * In;
        Ints sums[block] = {};
        _Pragma("GCC unroll 1") for (int pair = 0; pair < In / 2; ++pair) {
            Ints taps[3];
            SURREAL_UNROLL for (int x = 0; x < 3; ++x) std::memcpy(&taps[x], filter.pairs[pair][x], sizeof(Ints));
            SURREAL_UNROLL for (int cell = 0; cell < (block - 1) * Stride + 3; ++cell) {
                int32_t both;
                std::memcpy(&both, cells + cell * In + 2 * pair, sizeof both);
                const Ints input = both - Ints{};
                SURREAL_UNROLL for (int x = 0; x < 3; ++x) {
                    const int i = (cell - x) / Stride;
                    if (cell >= x && (cell - x) % Stride == 0 && i < block) sums[i] = dot(sums[i], taps[x], input);
                }
            }
        }
        const Floats scale = row.scale * load(filter.scales);
        SURREAL_UNROLL for (int i = 0; i < block; ++i) finish(i, scale * to_floats(sums[i]));
    }

    Filter filters_[padded_out / lanes][3] = {};
    float exact_[3][3 * In][padded_out] = {};
};

}  // namespace surreal
