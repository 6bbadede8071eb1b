// The codec's convolutions on the tensor cores, straight from the cache into registers.
//
// A warp computes two rows of 16 cells. Four neighbouring threads share a cell, each with a quarter of its channels:
// the order of a matrix product's terms is free, so the weights are laid out to match. A layer's sums then lie where
// the next layer takes its input, and a 1×1 layer follows without a trip to memory.
#pragma once

#include <vector>

#include "cuda/launch.cuh"
#include "cuda/style/cells.cuh"
#include "cuda/tensor_cores.cuh"

namespace surreal::cuda {

constexpr int cells_per_thread = 4, convolution_threads = 4 * warp_size;

// A thread's weights for 16 inputs and 16 outputs.
template <int Parts>
using Fragment = Vec<Vec<uint32_t, 4>, Parts>;

template <int In, int Out>
class Layer {
  public:
    // weight(out, in, tap), with the taps row by row
    template <class Weight>
    void set(int taps, const Weight& weight, const float* bias = nullptr) {
        once_ = pack<1>(taps, weight);
        twice_ = pack<2>(taps, weight);
        if (bias) bias_ = Buffer<float>(std::span(bias, Out));
    }

    template <int Parts>
    const Fragment<Parts>* fragments() const {
        if constexpr (Parts == 1)
            return once_.data();
        else
            return twice_.data();
    }

    const float* bias() const { return bias_.data(); }

  private:
    template <int Parts, class Weight>
    static Buffer<Fragment<Parts>> pack(int taps, const Weight& weight) {
        std::vector<Fragment<Parts>> all;
        for (int tap = 0; tap < taps; ++tap)
            for (int k = 0; k < In / 16; ++k)
                for (int n = 0; n < Out / 16; ++n)
                    for (int lane = 0; lane < warp_size; ++lane) {
                        Fragment<Parts>& fragment = all.emplace_back();
                        for (int i = 0; i < 4; ++i) {
                            const int out = lane / 8 * (Out / 4) + 4 * n + i / 2 * 2 + lane / 4 % 2;
                            const int in = lane % 4 * (In / 4) + 4 * k + i % 2 * 2;
                            const auto pair = Pair<Parts>::of(weight(out, in, tap), weight(out, in + 1, tap));
                            for (int part = 0; part < Parts; ++part) fragment[part][i] = pair.parts[part];
                        }
                    }
        return Buffer<Fragment<Parts>>(std::span<const Fragment<Parts>>(all));
    }

    Buffer<Fragment<1>> once_;
    Buffer<Fragment<2>> twice_;
    Buffer<float> bias_;
};

// Where this thread's cells are.
struct Place {
    int lane = threadIdx.x % warp_size, quarter = lane % 4;
    int top = 8 * blockIdx.y + 2 * (threadIdx.x / warp_size), left = 16 * blockIdx.x + lane / 4;

    __device__ int y(int cell) const { return top + cell / 2; }
    __device__ int x(int cell) const { return left + cell % 2 * 8; }
};

inline dim3 convolution_grid(int height, int width) { return dim3(blocks(width, 16), blocks(height, 8)); }

template <int C>
using Quarter = Vec<float, C / 4>;

// One tap.
template <int In, int Out, int Parts>
__device__ __forceinline__ void accumulate(Quarter<Out> (&sums)[cells_per_thread],
                                           const Packed<In / 4, Parts> (&cells)[cells_per_thread],
                                           const Fragment<Parts>* fragments) {
    SURREAL_UNROLL for (int k = 0; k < In / 16; ++k) {
        SURREAL_UNROLL for (int n = 0; n < Out / 16; ++n) {
            const Fragment<Parts> weights = fragments[(k * (Out / 16) + n) * warp_size];
            // Two rows of cells by two sets of outputs; and all products of parts but the smallest.
            SURREAL_UNROLL for (int i = 0; i < 4 * (2 * Parts - 1); ++i) {
                const int near = i % 2 * 2, far = near + 1, set = i / 2 % 2 * 2, to = 4 * n + set;
                const int a = i / 4 % 2, b = i / 8;
                multiply_add(sums[near][to], sums[near][to + 1], sums[far][to], sums[far][to + 1],
                             cells[near][2 * k].parts[a], cells[far][2 * k].parts[a], cells[near][2 * k + 1].parts[a],
                             cells[far][2 * k + 1].parts[a], weights[b][set], weights[b][set + 1]);
            }
        }
    }
}

template <int N, int Parts>
__device__ __forceinline__ void rectify(Vec<Pair<Parts>, N>& pairs) {
    SURREAL_UNROLL for (int i = 0; i < N; ++i) pairs[i].rectify();
}

// The edge is repeated. A layer that halves the size follows a ReLU, which is applied here.
template <int Out, int Stride, int In, int Parts>
__device__ __forceinline__ void accumulate_3x3(Quarter<Out> (&sums)[cells_per_thread], const Place& place,
                                               const Cells<In, Parts>& input, const Fragment<Parts>* fragments) {
    for (int dy = -1; dy <= 1; ++dy) {
        SURREAL_UNROLL for (int dx = -1; dx <= 1; ++dx) {
            Packed<In / 4, Parts> cells[cells_per_thread];
            SURREAL_UNROLL for (int i = 0; i < cells_per_thread; ++i) {
                cells[i] =
                    input.template at<In / 4>(clamp(Stride * place.y(i) + dy, 0, input.height - 1),
                                              clamp(Stride * place.x(i) + dx, 0, input.width - 1), place.quarter);
                if (Stride == 2) rectify(cells[i]);
                // This changes nothing, but ptxas cannot tell: so it lines the operands up once, not for every product.
                SURREAL_UNROLL for (int j = 0; Stride == 1 && j < In / 8 * Parts; ++j) cells[i][j / Parts]
                    .parts[j % Parts] ^= uint32_t(input.height >> 31);
            }
            accumulate<In, Out, Parts>(sums, cells, fragments + place.lane);
            fragments += In / 16 * (Out / 16) * warp_size;
        }
    }
}

// An epilogue: what becomes of a quarter of a cell.
template <int C, int Parts, bool Rectify = false>
struct Store {
    Cells<C, Parts> cells;

    __device__ void operator()(int y, int x, int quarter, const Quarter<C>& values) const {
        if (!cells.contains(y, x)) return;
        auto pairs = packed<Parts>(values);
        if (Rectify) rectify(pairs);
        cells.template at<C / 4>(y, x, quarter) = pairs;
    }
};

template <int In, int Out, int Stride, int Parts, class Epilogue>
__global__ __launch_bounds__(convolution_threads) void convolve(Cells<In, Parts> input,
                                                                const Fragment<Parts>* fragments, const float* bias,
                                                                Epilogue epilogue) {
    const Place place;
    Quarter<Out> sums[cells_per_thread];
    const Quarter<Out> start = bias ? reinterpret_cast<const Quarter<Out>*>(bias)[place.quarter] : Quarter<Out>{};
    SURREAL_UNROLL for (int i = 0; i < cells_per_thread; ++i) sums[i] = start;
    accumulate_3x3<Out, Stride>(sums, place, input, fragments);
    SURREAL_UNROLL for (int i = 0; i < cells_per_thread; ++i) epilogue(place.y(i), place.x(i), place.quarter, sums[i]);
}

// output = input + 1×1(ReLU(3×3(input)))
template <int C, int Parts>
__global__ __launch_bounds__(convolution_threads) void refine(Cells<C, Parts> input, const Fragment<Parts>* first,
                                                              const Fragment<Parts>* second, Store<C, Parts> output) {
    const Place place;
    Quarter<C> sums[cells_per_thread] = {};
    accumulate_3x3<C, 1>(sums, place, input, first);
    Packed<C / 4, Parts> hidden[cells_per_thread];
    SURREAL_UNROLL for (int i = 0; i < cells_per_thread; ++i) {
        hidden[i] = packed<Parts>(sums[i]);
        rectify(hidden[i]);
        sums[i] = unpacked(input.template at<C / 4>(min(place.y(i), input.height - 1), min(place.x(i), input.width - 1),
                                                    place.quarter));
    }
    accumulate<C, C, Parts>(sums, hidden, second + place.lane);
    SURREAL_UNROLL for (int i = 0; i < cells_per_thread; ++i) output(place.y(i), place.x(i), place.quarter, sums[i]);
}

template <int Stride, int In, int Out, int Parts, class Epilogue>
void apply(const Layer<In, Out>& layer, const Cells<In, Parts>& input, const Epilogue& epilogue) {
    launch(convolve<In, Out, Stride, Parts, Epilogue>, convolution_grid(input.height / Stride, input.width / Stride),
           convolution_threads, input, layer.template fragments<Parts>(), layer.bias(), epilogue);
}

}  // namespace surreal::cuda
