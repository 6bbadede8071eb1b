// Visibility's kernels on the GPU. The sums of blocks go to the host, which adds them up.
#include <vector>

#include "cuda/scan.cuh"
#include "vision/visibility.h"

namespace surreal {
namespace cuda {
namespace {

using namespace visibility;

constexpr int threads = 256;

// An image with a border of one pixel on every side.
template <class T>
struct Bordered {
    ImageView<T> whole;

    __device__ T* at(int y, int x) const { return whole.pixel(y + 1, x + 1); }
};

// Canny's hysteresis as sets that are joined: each peak has a parent with a lower number, and those that end at
// `strong` are edges. The order of the joins changes the parents, but not the sets.
struct Peaks {
    static constexpr int strong = 0;

    ImageView<uint8_t> marks;
    int* parents;  // by a pixel's number

    __device__ int number(int y, int x) const { return y * marks.width + x + 1; }

    // Halves the path on the way, so that long lines stay cheap.
    __device__ int root(int node) const {
        volatile int* links = parents;
        while (node != strong) {
            const int parent = links[node];
            if (parent == node || parent == strong) return parent;
            const int above = links[parent];
            if (above != parent) links[node] = above;
            node = above;
        }
        return strong;
    }

    __device__ void join(int a, int b) const {
        for (a = root(a), b = root(b); a != b; a = root(a), b = root(b))
            if (atomicCAS(&parents[max(a, b)], max(a, b), min(a, b)) == max(a, b)) return;
    }
};

struct Inputs {
    ImageView<const uint8_t> mask;
    Bordered<uint8_t> luma;
    Bordered<Gradient> gradients;  // 0 beyond the image
    int height, width;

    __device__ bool counts(int y, int x) const { return !mask.data || mask(y, x); }
};

// A block for each row of 11×11 blocks.
__global__ __launch_bounds__(threads) void sum_luma(Inputs in, LumaSums* rows) {
    const int top = blockIdx.x * deviation_block, bottom = min(top + deviation_block, in.height);
    LumaSums own;
    for (int left = threadIdx.x * deviation_block; left < in.width; left += threads * deviation_block) {
        const int right = min(left + deviation_block, in.width);
        int count = 0, sum = 0, squares = 0;
        for (int y = top; y < bottom; ++y) SURREAL_UNROLL for (int i = 0; i < deviation_block; ++i) {
                const int x = min(left + i, right - 1), counted = (left + i < right) & in.counts(y, x),
                          value = counted * *in.luma.at(y, x);
                count += counted, sum += value, squares += value * value;
            }
        own += LumaSums::of_block(count, sum, squares, (right - left) * (bottom - top));
    }
    const auto all = running_sums<threads>(std::array{own.pixels, own.luma, own.blocks, own.deviation});
    if (threadIdx.x == threads - 1) rows[blockIdx.x] = {all[0], all[1], all[2], all[3]};
}

// A block for each 32×32 block.
__global__ __launch_bounds__(threads) void sum_edges(Inputs in, Peaks peaks, EdgeBlock* blocks) {
    const int x = blockIdx.x * edge_block + threadIdx.x % edge_block, top = blockIdx.y * edge_block;
    float contrast = 0, widths = 0, edges = 0, counted = 0;
    for (int y = top + threadIdx.x / edge_block; y < min(top + edge_block, in.height); y += threads / edge_block) {
        if (x >= in.width || !in.counts(y, x)) continue;
        counted += 1;
        float weight = 0, weighted = 0;
        SURREAL_UNROLL for (int i = 0; i < 9; ++i) {
            const float size = in.gradients.at(y + i / 3 - 1, x + i % 3 - 1)->size();
            weight += size, weighted += size * *in.luma.at(y + i / 3 - 1, x + i % 3 - 1);
        }
        contrast += contrast_of(*in.luma.at(y, x), weight, weighted);
        if (!(peaks.marks(y, x) & measurable) || peaks.root(peaks.number(y, x)) != Peaks::strong) continue;
        const float width = edge_width(in.luma.at(y, x), in.luma.whole.width);
        widths += width, edges += width > 0;
    }
    const auto all = running_sums<threads>(std::array{contrast, widths, edges, counted});
    if (threadIdx.x == threads - 1)
        blocks[blockIdx.y * gridDim.x + blockIdx.x] = {all[0], all[1], int(all[2]), all[3] > 0};
}

class Kernels {
  public:
    Kernels(int height, int width)
        : luma_(height + 2, width + 2),
          marks_(height, width),
          gradients_(height + 2, width + 2),
          parents_(size_t(height) * width + 1),
          rows_(blocks(height, deviation_block)) {}

    void read_luma(Frame frame, ImageView<const uint8_t> mask) {
        const ImageView<uint8_t> luma = luma_.view();
        in_ = {mask, {luma}, {gradients_.view()}, frame.height, frame.width};
        each_pixel(luma, [=] __device__(int y, int x) { luma(y, x) = uint8_t(luma_of(&frame.nearest(y - 1, x - 1))); });
        launch(sum_luma, unsigned(rows_.size()), threads, in_, rows_.data());
    }

    void find_edges() {
        const Inputs in = in_;
        const Peaks peaks = this->peaks();
        each_pixel(in.gradients.whole, [=] __device__(int y, int x) {
            const bool inside = peaks.marks.contains(y - 1, x - 1);
            in.gradients.whole(y, x) = inside ? sobel(in.luma.whole.pixel(y, x), in.luma.whole.width) : Gradient{};
        });
        each_pixel(peaks.marks, [=] __device__(int y, int x) {
            int16_t sums[9];
            SURREAL_UNROLL for (int i = 0; i < 9; ++i) sums[i] = in.gradients.at(y + i / 3 - 1, x + i % 3 - 1)->sum();
            const Gradient own = *in.gradients.at(y, x);
            const uint8_t mark = peaks.marks(y, x) = mark_of(own.dx, own.dy, sums + 1, sums + 4, sums + 7);
            if (mark) peaks.parents[peaks.number(y, x)] = mark & edge ? +Peaks::strong : peaks.number(y, x);
        });
    }

    void join_edges() {
        const Peaks peaks = this->peaks();
        each_pixel(peaks.marks, [=] __device__(int y, int x) {
            if ((peaks.marks(y, x) & (peak | edge)) != peak) return;
            for (int row = y - 1; row <= y + 1; ++row)
                for (int column = x - 1; column <= x + 1; ++column)
                    if (peaks.marks.contains(row, column) && peaks.marks(row, column))
                        peaks.join(peaks.number(y, x), peaks.number(row, column));
        });
    }

    std::span<EdgeBlock> measure_edges() {
        const dim3 grid(blocks(in_.width, edge_block), blocks(in_.height, edge_block));
        const Buffer<EdgeBlock> sums(grid.x * grid.y);
        launch(sum_edges, grid, threads, in_, peaks(), sums.data());
        edge_blocks_.resize(sums.size());
        sums.read(edge_blocks_);
        return edge_blocks_;
    }

    std::vector<LumaSums> luma_sums() const {
        std::vector<LumaSums> rows(rows_.size());
        rows_.read(rows);
        return rows;
    }

  private:
    Peaks peaks() const { return {marks_.view(), parents_.data()}; }

    Plane<uint8_t> luma_, marks_;
    Plane<Gradient> gradients_;
    Buffer<int> parents_;
    Buffer<LumaSums> rows_;
    Inputs in_;
    std::vector<EdgeBlock> edge_blocks_;
};

}  // namespace
}  // namespace cuda

VisibilityMeasures visibility_measures(const Frame& frame, const ImageView<const uint8_t>& mask) {
    cuda::Kernels kernels(frame.height, frame.width);
    return visibility::steps(kernels, frame, mask);
}

}  // namespace surreal
