#include "vision/visibility.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "simd.h"
#include "threads.h"

namespace surreal {
namespace {

constexpr int weak_gradient = 32, strong_gradient = 80;  // Canny's thresholds, on |dx| + |dy|
constexpr int axis_tangent = 147368;                     // of 8°, times 2^20
constexpr int edge_block = 32, deviation_block = 11;
constexpr int sharpest_percent = 22;

// A picture with a border of one pixel on every side.
template <class T>
class Bordered {
  public:
    void resize(int height, int width) {
        stride = round_up(width + 128, 64);
        values_.assign(size_t(stride) * (height + 2), T{});
    }
    T* operator[](int y) { return values_.data() + size_t(stride) * (y + 1) + 64; }
    int stride = 0;

  private:
    Buffer<T> values_;
};

// What the edge map knows of a pixel.
enum Mark : uint8_t { peak = 1, edge = 2, measurable = 4 };

// The last three rows of gradients. Rows beyond the picture are 0.
struct Gradients {
    Bordered<int16_t> dx, dy, sum;
    Bordered<float> weight, weighted;  // the Sobel magnitude, and luma times it
    static int slot(int y) { return (y + 3) % 3; }
};

struct BlockSums {
    double pixels = 0, luma = 0, blocks = 0, deviation = 0;
};

struct Band {
    std::vector<uint8_t*> stack;
    double contrast = 0;
};

class Meter {
  public:
    VisibilityMeasures operator()(const Frame& frame, const Picture<const uint8_t>& mask) {
        mask_ = mask;
        if (frame.height != height_ || frame.width != width_) resize(frame.height, frame.width);
        const int bands = int(bands_.size()), block_rows = int(block_sums_.size());
        parallel_for(block_rows, [&](int row, int worker) { read_luma(frame, row, columns_[worker]); });
        parallel_for(bands, [&](int band, int worker) { find_edges(band, gradients_[worker]); });
        for (int y = edge_block; y < height_; y += edge_block) join_edges(y);
        parallel_for(bands, [&](int band, int) { measure_widths(band); });

        BlockSums all;
        for (const BlockSums& row : block_sums_)
            all = {all.pixels + row.pixels, all.luma + row.luma, all.blocks + row.blocks,
                   all.deviation + row.deviation};
        double contrast = 0;
        for (const Band& band : bands_) contrast += band.contrast;
        return {sharpness(), all.luma / all.pixels, all.deviation / all.blocks, contrast / all.pixels};
    }

  private:
    const uint8_t* counted(int y) const { return mask_.data ? mask_.row(y) : ones_.data(); }

    void resize(int height, int width) {
        height_ = 0;  // should memory run out on the way
        luma_.resize(height, width);
        marks_.resize(height, width);
        bands_.resize(blocks(height, edge_block));
        block_sums_.resize(blocks(height, deviation_block));
        widths_.resize(bands_.size() * blocks(width, edge_block));
        for (Buffer<int>& sums : columns_) sums.resize(3 * width);
        ones_.assign(width, 1);
        for (Gradients& rows : gradients_) {
            for (auto* plane : {&rows.dx, &rows.dy, &rows.sum}) plane->resize(3, width);
            for (auto* plane : {&rows.weight, &rows.weighted}) plane->resize(4, width);
        }
        height_ = height;
        width_ = width;
    }

    // Luma for one row of 11×11 blocks, with their sum and their standard deviations.
    void read_luma(const Frame& frame, int block_row, Buffer<int>& columns) {
        const int width = width_, top = block_row * deviation_block, bottom = std::min(top + deviation_block, height_);
        std::ranges::fill(columns, 0);
        int *sums = columns.data(), *squares = sums + width, *counts = squares + width;
        for (int y = top; y < bottom; ++y) {
            const uint8_t *rgb = frame.row(y), *mask = counted(y);
            uint8_t* luma = luma_[y];
#pragma omp simd
            for (int x = 0; x < width; ++x) {
                const int value = (9798 * rgb[3 * x] + 19235 * rgb[3 * x + 1] + 3735 * rgb[3 * x + 2] + 16384) >> 15;
                luma[x] = uint8_t(value);
                sums[x] += mask[x] ? value : 0;
                squares[x] += mask[x] ? value * value : 0;
                counts[x] += mask[x];
            }
            luma[-1] = luma[0];
            luma[width] = luma[width - 1];
            if (y == 0) std::copy_n(luma - 1, width + 2, luma_[-1] - 1);
            if (y == height_ - 1) std::copy_n(luma - 1, width + 2, luma_[height_] - 1);
        }
        BlockSums& row = block_sums_[block_row] = {};
        for (int left = 0; left < width; left += deviation_block) {
            const int right = std::min(left + deviation_block, width);
            const double count = std::reduce(counts + left, counts + right),
                         sum = std::reduce(sums + left, sums + right);
            const double area = (right - left) * (bottom - top);  // a block counts by its share in the mask
            row.deviation += std::sqrt(count * std::reduce(squares + left, squares + right) - sum * sum) / area;
            row.blocks += count / area;
            row.pixels += count;
            row.luma += sum;
        }
    }

    void sobel(int y, Gradients& rows) {
        const int slot = Gradients::slot(y), width = width_;
        int16_t *dx = rows.dx[slot], *dy = rows.dy[slot], *sum = rows.sum[slot];
        float *weight = rows.weight[slot], *weighted = rows.weighted[slot];
        if (y < 0 || y >= height_) {
            std::fill_n(sum, width, 0);
            std::fill_n(weight, width, 0);
            std::fill_n(weighted, width, 0);
            return;
        }
        const uint8_t *above = luma_[y - 1], *here = luma_[y], *below = luma_[y + 1];
#pragma omp simd
        for (int x = 0; x < width; ++x) {
            const int16_t falling = int16_t(below[x + 1] - above[x - 1]), rising = int16_t(above[x + 1] - below[x - 1]);
            const int16_t across = int16_t(falling + rising + 2 * (here[x + 1] - here[x - 1]));
            const int16_t down = int16_t(falling - rising + 2 * (below[x] - above[x]));
            dx[x] = across;
            dy[x] = down;
            sum[x] = int16_t(std::abs(across) + std::abs(down));
            weight[x] = std::sqrt(float(across) * across + float(down) * down);
            weighted[x] = weight[x] * here[x];
        }
    }

    float contrast_of_row(int y, Gradients& rows) {
        const int width = width_;
        for (Bordered<float>* plane : {&rows.weight, &rows.weighted}) {
            const float *a = (*plane)[0], *b = (*plane)[1], *c = (*plane)[2];
            float* columns = (*plane)[3];
#pragma omp simd
            for (int x = 0; x < width; ++x) columns[x] = a[x] + b[x] + c[x];
        }
        const float *weight = rows.weight[3], *weighted = rows.weighted[3];
        const uint8_t *luma = luma_[y], *mask = counted(y);
        float total = 0;
#pragma omp simd reduction(+ : total)
        for (int x = 0; x < width; ++x) {
            // |I − ω| / (I + ω), with both sides multiplied by the sum of the weights
            const float own = luma[x] * (weight[x - 1] + weight[x] + weight[x + 1]);
            const float around = weighted[x - 1] + weighted[x] + weighted[x + 1];
            total += mask[x] * std::abs(own - around) / (own + around + 1e-12f);
        }
        return total;
    }

    // Canny's non-maximum suppression, with OpenCV's sectors and its rule for ties.
    void mark_peaks(int y, Gradients& rows) {
        const int16_t *dx = rows.dx[Gradients::slot(y)], *dy = rows.dy[Gradients::slot(y)];
        const int16_t *above = rows.sum[Gradients::slot(y - 1)], *here = rows.sum[Gradients::slot(y)];
        const int16_t* below = rows.sum[Gradients::slot(y + 1)];
        uint8_t* marks = marks_[y];
        const int width = width_;
#pragma GCC ivdep
        for (int x = 0; x < width; ++x) {
            const int16_t m = here[x], across = int16_t(std::abs(dx[x])), down = int16_t(std::abs(dy[x]));
            const int16_t flat_below = int16_t((across * 27146) >> 16);  // tan 22.5°
            const bool flat = down <= flat_below, steep = down > int16_t(flat_below + 2 * across);
            const bool falling = int16_t(dx[x] ^ dy[x]) >= 0;
            const int16_t sideways = std::max<int16_t>(+here[x - 1], int16_t(here[x + 1] - 1));
            const int16_t upright = std::max<int16_t>(+above[x], int16_t(below[x] - 1));
            const int16_t fall = std::max<int16_t>(+above[x - 1], +below[x + 1]);
            const int16_t rise = std::max<int16_t>(+above[x + 1], +below[x - 1]);
            const int16_t rival = flat ? sideways : steep ? upright : falling ? fall : rise;
            const bool on_axis = std::min(+across, +down) <= (std::max(+across, +down) * axis_tangent) >> 20;
            const uint8_t mark = uint8_t(peak | (m > strong_gradient ? edge : 0) | (on_axis ? measurable : 0));
            marks[x] = (m > rival) & (m > weak_gradient) ? mark : 0;
        }
    }

    // Calls visit(x) for each pixel of a row that has all the `wanted` marks and none of the `unwanted`.
    template <class Visit>
    void each_marked(int y, int wanted, int unwanted, const Visit& visit) {
        constexpr uint64_t bytes = 0x0101010101010101, low = 0x7f * bytes;
        const uint8_t* marks = marks_[y];
        for (int x = 0; x < width_; x += 8) {
            uint64_t word;
            std::memcpy(&word, marks + x, 8);
            const uint64_t wrong = (word & ((wanted | unwanted) * bytes)) ^ (wanted * bytes);
            for (uint64_t hits = ~((wrong + low) | low); hits; hits &= hits - 1) visit(x + __builtin_ctzll(hits) / 8);
        }
    }

    // Canny's hysteresis: peaks that touch an edge are edges. It stays within [first, last).
    void spread(std::vector<uint8_t*>& stack, const uint8_t* first, const uint8_t* last) {
        const int stride = marks_.stride;
        while (!stack.empty()) {
            uint8_t* pixel = stack.back();
            stack.pop_back();
            for (uint8_t* row : {pixel - stride, pixel, pixel + stride}) {
                if (row < first || row >= last) continue;
                for (uint8_t* next = row - 1; next <= row + 1; ++next)
                    if ((*next & (peak | edge)) == peak) *next |= edge, stack.push_back(next);
            }
        }
    }

    // Weak peaks in row y that touch an edge in the rows from `top` to `bottom` become edges, and go on the stack.
    void seed(int y, int top, int bottom, std::vector<uint8_t*>& stack) {
        each_marked(y, peak, edge, [&](int x) {
            int around = 0;
            for (int row = top; row <= bottom; ++row)
                around |= marks_[row][x - 1] | marks_[row][x] | marks_[row][x + 1];
            if (around & edge) marks_[y][x] |= edge, stack.push_back(&marks_[y][x]);
        });
    }

    void find_edges(int index, Gradients& rows) {
        Band& band = bands_[index];
        const int top = index * edge_block, bottom = std::min(top + edge_block, height_);
        band.contrast = 0;
        sobel(top - 1, rows);
        sobel(top, rows);
        for (int y = top; y < bottom; ++y) {
            sobel(y + 1, rows);
            band.contrast += contrast_of_row(y, rows);
            mark_peaks(y, rows);
        }
        for (int y = top; y < bottom; ++y) seed(y, std::max(y - 1, top), std::min(y + 1, bottom - 1), band.stack);
        spread(band.stack, marks_[top], marks_[bottom]);
    }

    // Carries edges across the border between two bands, and on from there.
    void join_edges(int y) {
        std::vector<uint8_t*>& stack = bands_[0].stack;
        seed(y, y - 1, y - 1, stack);
        seed(y - 1, y, y, stack);
        spread(stack, marks_[0], marks_[height_]);
    }

    // The mean edge width of each block in a band; 0 where it has no edge.
    void measure_widths(int band) {
        const int columns = blocks(width_, edge_block), stride = luma_.stride;
        Width* widths = &widths_[band * columns];
        std::fill_n(widths, columns, Width{0, 0, !mask_.data});
        for (int y = band * edge_block; y < std::min((band + 1) * edge_block, height_); ++y) {
            const uint8_t* mask = counted(y);
            if (mask_.data)
                for (int x = 0; x < width_; x += edge_block)
                    widths[x / edge_block].in_mask |=
                        std::memchr(mask + x, 1, std::min(edge_block, width_ - x)) != nullptr;
            each_marked(y, edge | measurable, 0, [&](int x) {
                if (!mask[x]) return;
                const uint8_t* p = luma_[y] + x;
                const int falling = p[stride + 1] - p[-stride - 1], rising = p[-stride + 1] - p[stride - 1];
                const int dx = falling + rising + 2 * (p[1] - p[-1]),
                          dy = falling - rising + 2 * (p[stride] - p[-stride]);
                const bool sideways = std::abs(dx) > std::abs(dy);
                const int along = sideways ? dx : dy, uphill = (sideways ? 1 : stride) * (along > 0 ? 1 : -1);
                // The border repeats the last pixel, so both walks end there.
                int steps = 0;
                for (const uint8_t* q = p; q[uphill] > q[0]; q += uphill) ++steps;
                for (const uint8_t* q = p; q[-uphill] < q[0]; q -= uphill) ++steps;
                widths[x / edge_block].sum +=
                    float(steps) * std::sqrt(float(dx * dx + dy * dy)) / float(std::abs(along));
                widths[x / edge_block].count += steps > 0;
            });
        }
    }

    double sharpness() {
        means_.clear();
        for (const Width& block : widths_)
            if (block.count) means_.push_back(block.sum / block.count);
        if (means_.empty()) return 0;
        const int kept =
            std::min(int(means_.size()),
                     blocks(int(std::ranges::count(widths_, true, &Width::in_mask)) * sharpest_percent, 100));
        std::ranges::nth_element(means_, means_.begin() + kept - 1);
        return kept / std::accumulate(means_.begin(), means_.begin() + kept, 0.0);
    }

    struct Width {
        double sum = 0;
        int count = 0;
        bool in_mask = false;
    };

    int height_ = 0, width_ = 0;
    Bordered<uint8_t> luma_, marks_;
    std::vector<Band> bands_;
    std::vector<BlockSums> block_sums_;
    Picture<const uint8_t> mask_;
    Buffer<uint8_t> ones_;
    std::vector<Width> widths_;
    std::vector<double> means_;
    std::vector<Gradients> gradients_ = std::vector<Gradients>(worker_count());
    std::vector<Buffer<int>> columns_ = std::vector<Buffer<int>>(worker_count());
};

}  // namespace

VisibilityMeasures visibility_measures(const Frame& frame, const Picture<const uint8_t>& mask) {
    thread_local Meter meter;
    return meter(frame, mask);
}

}  // namespace surreal
