// Images as planes of floats, and the filters that several operations share. planes_python.py is the twin.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "image_view.h"
#include "simd.h"
#include "threads.h"
#include "vision/filters.h"

namespace surreal {

// Rows can be read and written in whole vectors, four at a time, or two from any pixel. What lies beyond the width is
// finite and meaningless.
class Planes {
  public:
    void resize(int count, int height, int width) {
        if (count == count_ && height == height_ && width == width_) return;
        count_ = 0;                          // should memory run out on the way
        stride_ = round_up(width, 64) + 48;  // an odd number of cache lines, so that rows do not evict each other
        values_.assign(size_t(count) * height * stride_, 0);
        count_ = count, height_ = height, width_ = width;
    }

    float* row(int plane, int y = 0) { return values_.data() + (size_t(y) * count_ + plane) * stride_; }
    const float* row(int plane, int y = 0) const { return values_.data() + (size_t(y) * count_ + plane) * stride_; }
    const float* nearest_row(int plane, int y) const { return row(plane, std::clamp(y, 0, height_ - 1)); }
    int height() const { return height_; }
    int width() const { return width_; }
    int stride() const { return stride_; }  // from one plane to the next
    size_t row_stride() const { return size_t(count_) * stride_; }

  private:
    Buffer<float> values_;
    int count_ = 0, height_ = 0, width_ = 0, stride_ = 0;
};

// One of something for each of the pool's workers.
template <class T>
struct PerWorker : std::vector<T> {
    PerWorker() : std::vector<T>(worker_count()) {}
};

// Count channels of a row of pixels, `step` values apart, into planes that are `stride` apart.
template <int Count, class T>
void split(const T* __restrict pixels, int step, int width, float scale, float* __restrict planes, int stride) {
    const auto copy = [&](auto known_step) {
#pragma GCC ivdep
        for (int x = 0; x < width; ++x)
            SURREAL_UNROLL for (int c = 0; c < Count; ++c) planes[c * stride + x] = scale * pixels[x * known_step + c];
    };
    step == Count ? copy(std::integral_constant<int, Count>()) : copy(step);
}

// The reverse. Bytes are rounded, and must fit.
template <int Count, class T>
void merge(const float* __restrict planes, int stride, int width, T* __restrict pixels, int step) {
    const auto copy = [&](auto known_step) {
#pragma GCC ivdep
        for (int x = 0; x < width; ++x) SURREAL_UNROLL for (int c = 0; c < Count; ++c) {
                const float value = planes[c * stride + x];
                pixels[x * known_step + c] = std::is_integral_v<T> ? T(int(value + 0.5f)) : T(value);
            }
    };
    step == Count ? copy(std::integral_constant<int, Count>()) : copy(step);
}

inline Rgb load_rgb(const float* planes, int stride) {
    return {load(planes), load(planes + stride), load(planes + 2 * stride)};
}

inline void store_rgb(float* planes, int stride, const Rgb& rgb) {
    SURREAL_UNROLL for (int c = 0; c < 3; ++c) store(planes + c * stride, rgb[c]);
}

// The means of square blocks of an image that read(y, planes, stride) gives row by row.
class Shrunk : public Planes {
  public:
    template <class Read>
    void compute(int count, int height, int width, int factor, const Read& read) {
        resize(count, blocks(height, factor), blocks(width, factor));
        parallel_for(this->height(), [&](int y, int worker) {
            Planes& rows = rows_[worker];
            rows.resize(count, 2, width);
            const int top = y * factor, bottom = std::min(top + factor, height), length = int(rows.row_stride());
            float *sums = rows.row(0, 0), *next = rows.row(0, 1);
            read(top, sums, rows.stride());
            for (int row = top + 1; row < bottom; ++row) {
                read(row, next, rows.stride());
                for (int i = 0; i < length; i += lanes) store(sums + i, load(sums + i) + load(next + i));
            }
            for (int plane = 0; plane < count; ++plane) {
                const float* from = rows.row(plane);
                float* to = row(plane, y);
                const int whole = width / factor, rest = width % factor;
                const auto sum_blocks = [&](auto size, int first, int last) {
                    const float scale = 1.f / float(size * (bottom - top));
                    const float* start = from + first * factor;
                    for (int x = 0; x < last - first; ++x) {
                        float sum = 0;
                        for (int i = 0; i < size; ++i) sum += start[x * size + i];
                        to[first + x] = scale * sum;
                    }
                };
                if (factor == 2)
                    sum_blocks(std::integral_constant<int, 2>(), 0, whole);
                else if (factor == 4)
                    sum_blocks(std::integral_constant<int, 4>(), 0, whole);
                else
                    sum_blocks(factor, 0, whole);
                if (rest) sum_blocks(rest, whole, whole + 1);
            }
        });
    }

  private:
    PerWorker<Planes> rows_;
};

// Reads shrunk planes at full size, bilinearly.
class Enlarger {
  public:
    void resize(int width, int factor) {
        if (width == width_ && factor == factor_) return;
        taps_.resize(blocks(width, lanes));
        for (int x = 0; x < int(taps_.size()) * lanes; ++x) {
            const float at = shrunk_position(x, factor, blocks(width, factor));
            Tap& tap = taps_[x / lanes];
            if (x % lanes == 0) tap.first = int(at);
            tap.offsets[x % lanes] = int(at) - tap.first;
            tap.weights[x % lanes] = at - float(int(at));
        }
        width_ = width, factor_ = factor;
    }

    // A function of (plane, x) for one row.
    auto row(const Planes& small, int y) const {
        const float at = shrunk_position(y, factor_, small.height()), down = at - float(int(at));
        return [above = small.nearest_row(0, int(at)), below = small.nearest_row(0, int(at) + 1), down,
                stride = small.stride(), taps = taps_.data()](int plane, int x) {
            const Tap& tap = taps[x / lanes];
            const Floats upper = load(above + plane * stride + tap.first);
            const Floats values = upper + down * (load(below + plane * stride + tap.first) - upper);
            const Floats left = __builtin_shuffle(values, tap.offsets);
            return left + tap.weights * (__builtin_shuffle(values, tap.offsets + 1) - left);
        };
    }

  private:
    struct Tap {
        Ints offsets;
        Floats weights;
        int first;
    };

    Buffer<Tap> taps_;
    int width_ = 0, factor_ = 0;
};

// The bell's weighted sum of the rows that shifted(offset) gives.
template <class Shifted>
void weighted_sum(const Bell& bell, int width, float* out, const Shifted& shifted) {
    for (int x = 0; x < width; x += 4 * lanes) {
        Floats sums[4];
        SURREAL_UNROLL for (int j = 0; j < 4; ++j) sums[j] = bell.weights[0] * load(shifted(0) + x + j * lanes);
        for (int i = 1; i <= bell.radius; ++i) {
            const float *before = shifted(-i) + x, *after = shifted(i) + x;
            SURREAL_UNROLL for (int j = 0; j < 4; ++j) sums[j] +=
                bell.weights[i] * (load(before + j * lanes) + load(after + j * lanes));
        }
        SURREAL_UNROLL for (int j = 0; j < 4; ++j) store(out + x + j * lanes, sums[j]);
    }
}

// One row of a Gaussian blur.
inline void blur_row(const Bell& bell, const Planes& planes, int plane, int y, Buffer<float>& scratch, float* out,
                     Border border = Border::repeated) {
    const int width = planes.width(), margin = round_up(bell.radius, lanes);
    const bool zeros = border == Border::zeros;
    scratch.resize(std::max(scratch.size(), size_t(2 * planes.stride() + 2 * margin)));
    float *columns = scratch.data() + margin, *beyond = columns + planes.stride() + margin;
    if (zeros) std::fill_n(beyond, planes.stride(), 0.f);
    weighted_sum(bell, width, columns, [&](int offset) {
        const bool outside = y + offset < 0 || y + offset >= planes.height();
        return zeros && outside ? beyond : planes.nearest_row(plane, y + offset);
    });
    std::fill_n(columns - bell.radius, bell.radius, zeros ? 0 : columns[0]);
    std::fill_n(columns + width, bell.radius, zeros ? 0 : columns[width - 1]);
    weighted_sum(bell, width, out, [&](int offset) { return columns + offset; });
}

}  // namespace surreal
