// Visibility's kernels on the CPU.
#include "vision/visibility.h"

#include "simd.h"
#include "threads.h"

namespace surreal {
namespace visibility {
namespace {

// An image with a border of one pixel on every side.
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

// The last three rows of gradients. Rows beyond the image are 0.
struct Gradients {
    Bordered<int16_t> dx, dy, sum;
    Bordered<float> weight, weighted;  // the Sobel magnitude, and luma times it
    static int slot(int y) { return (y + 3) % 3; }
};

struct Band {
    std::vector<uint8_t*> stack;
    double contrast = 0;
};

class Kernels {
  public:
    void read_luma(const Frame& frame, const ImageView<const uint8_t>& mask) {
        mask_ = mask;
        if (frame.height != height_ || frame.width != width_) resize(frame.height, frame.width);
        parallel_for(int(luma_sums_.size()), [&](int row, int worker) { read_luma(frame, row, columns_[worker]); });
    }

    void find_edges() {
        parallel_for(int(bands_.size()), [&](int band, int worker) { find_edges(band, gradients_[worker]); });
    }

    // Carries edges across the border between two bands, and on from there.
    void join_edges() {
        std::vector<uint8_t*>& stack = bands_[0].stack;
        for (int y = edge_block; y < height_; y += edge_block) {
            seed(y, y - 1, y - 1, stack);
            seed(y - 1, y, y, stack);
            spread(stack, marks_[0], marks_[height_]);
        }
    }

    std::span<EdgeBlock> measure_edges() {
        parallel_for(int(bands_.size()), [&](int band, int) { measure_edges(band); });
        return edge_blocks_;
    }

    std::span<const LumaSums> luma_sums() const { return luma_sums_; }

  private:
    const uint8_t* counted(int y) const { return mask_.data ? mask_.row(y) : ones_.data(); }

    void resize(int height, int width) {
        height_ = 0;  // should memory run out on the way
        luma_.resize(height, width);
        marks_.resize(height, width);
        bands_.resize(blocks(height, edge_block));
        luma_sums_.resize(blocks(height, deviation_block));
        edge_blocks_.resize(bands_.size() * blocks(width, edge_block));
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
                const int value = luma_of(rgb + 3 * x);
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
        LumaSums& row = luma_sums_[block_row] = {};
        for (int left = 0; left < width; left += deviation_block) {
            const int right = std::min(left + deviation_block, width);
            const auto total = [=](const int* values) { return std::reduce(values + left, values + right); };
            row += LumaSums::of_block(total(counts), total(sums), total(squares), (right - left) * (bottom - top));
        }
    }

    void find_gradients(int y, Gradients& rows) {
        const int slot = Gradients::slot(y), width = width_;
        int16_t *dx = rows.dx[slot], *dy = rows.dy[slot], *sum = rows.sum[slot];
        float *weight = rows.weight[slot], *weighted = rows.weighted[slot];
        if (y < 0 || y >= height_) {
            std::fill_n(sum, width, 0);
            std::fill_n(weight, width, 0);
            std::fill_n(weighted, width, 0);
            return;
        }
        const uint8_t* luma = luma_[y];
        const int stride = luma_.stride;
#pragma GCC ivdep
        for (int x = 0; x < width; ++x) {
            const Gradient gradient = sobel(luma + x, stride);
            dx[x] = gradient.dx;
            dy[x] = gradient.dy;
            sum[x] = gradient.sum();
            weight[x] = gradient.size();
            weighted[x] = weight[x] * luma[x];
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
        for (int x = 0; x < width; ++x)
            total += mask[x] * contrast_of(luma[x], weight[x - 1] + weight[x] + weight[x + 1],
                                           weighted[x - 1] + weighted[x] + weighted[x + 1]);
        return total;
    }

    void mark_peaks(int y, Gradients& rows) {
        const int16_t *dx = rows.dx[Gradients::slot(y)], *dy = rows.dy[Gradients::slot(y)];
        const int16_t *above = rows.sum[Gradients::slot(y - 1)], *here = rows.sum[Gradients::slot(y)];
        const int16_t* below = rows.sum[Gradients::slot(y + 1)];
        uint8_t* marks = marks_[y];
        const int width = width_;
#pragma GCC ivdep
        for (int x = 0; x < width; ++x) marks[x] = mark_of(dx[x], dy[x], above + x, here + x, below + x);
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
        find_gradients(top - 1, rows);
        find_gradients(top, rows);
        for (int y = top; y < bottom; ++y) {
            find_gradients(y + 1, rows);
            band.contrast += contrast_of_row(y, rows);
            mark_peaks(y, rows);
        }
        for (int y = top; y < bottom; ++y) seed(y, std::max(y - 1, top), std::min(y + 1, bottom - 1), band.stack);
        spread(band.stack, marks_[top], marks_[bottom]);
    }

    void measure_edges(int band) {
        const int columns = blocks(width_, edge_block);
        EdgeBlock* row = &edge_blocks_[band * columns];
        std::fill_n(row, columns, EdgeBlock{.in_mask = !mask_.data});
        row[0].contrast = bands_[band].contrast;  // only the total matters
        for (int y = band * edge_block; y < std::min((band + 1) * edge_block, height_); ++y) {
            const uint8_t* mask = counted(y);
            if (mask_.data)
                for (int x = 0; x < width_; x += edge_block)
                    row[x / edge_block].in_mask |=
                        std::memchr(mask + x, 1, std::min(edge_block, width_ - x)) != nullptr;
            each_marked(y, edge | measurable, 0, [&](int x) {
                if (!mask[x]) return;
                const float width = edge_width(luma_[y] + x, luma_.stride);
                row[x / edge_block].widths += width;
                row[x / edge_block].edges += width > 0;
            });
        }
    }

    int height_ = 0, width_ = 0;
    Bordered<uint8_t> luma_, marks_;
    std::vector<Band> bands_;
    std::vector<LumaSums> luma_sums_;
    ImageView<const uint8_t> mask_;
    Buffer<uint8_t> ones_;
    std::vector<EdgeBlock> edge_blocks_;
    std::vector<Gradients> gradients_ = std::vector<Gradients>(worker_count());
    std::vector<Buffer<int>> columns_ = std::vector<Buffer<int>>(worker_count());
};

}  // namespace
}  // namespace visibility

VisibilityMeasures visibility_measures(const Frame& frame, const ImageView<const uint8_t>& mask) {
    thread_local visibility::Kernels kernels;
    return visibility::steps(kernels, frame, mask);
}

}  // namespace surreal
