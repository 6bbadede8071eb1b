// Filters that several operations share. A pixel's values lie together. planes_python.py is the twin.
#pragma once

#include "cuda/launch.cuh"
#include "cuda/vec.cuh"
#include "vision/filters.h"

namespace surreal::cuda {

__device__ __forceinline__ Rgb rgb_at(const Frame& frame, int y, int x) {
    const uint8_t* bytes = frame.pixel(y, x);
    return {float(bytes[0]), float(bytes[1]), float(bytes[2])};
}

// The values must fit.
__device__ __forceinline__ void store_rgb(const ImageView<uint8_t>& frame, int y, int x, const Rgb& rgb) {
    SURREAL_UNROLL for (int c = 0; c < 3; ++c) frame.pixel(y, x)[c] = uint8_t(int(rgb[c] + 0.5f));
}

template <class T, class Read>
__global__ void average_blocks(int height, int width, int factor, Read read, ImageView<T> small) {
    const int y = blockIdx.y, x = blockIdx.x * blockDim.x + threadIdx.x;
    if (x >= small.width) return;
    const int top = y * factor, left = x * factor, bottom = min(top + factor, height),
              right = min(left + factor, width);
    T sum{};
    for (int row = top; row < bottom; ++row)
        for (int column = left; column < right; ++column) sum += read(row, column);
    small(y, x) = (1.f / float((bottom - top) * (right - left))) * sum;
}

// The means of square blocks of the image that read(y, x) gives.
template <class T, class Read>
Plane<T> shrunk_by(int factor, int height, int width, const Read& read) {
    Plane<T> small(blocks(height, factor), blocks(width, factor));
    const ImageView<T> view = small.view();
    launch(average_blocks<T, Read>, dim3(blocks(view.width, 64), view.height), 64, height, width, factor, read, view);
    return small;
}

// Bilinearly.
template <class T>
__device__ __forceinline__ T enlarged(const ImageView<T>& small, int factor, int y, int x) {
    const float at_y = shrunk_position(y, factor, small.height), at_x = shrunk_position(x, factor, small.width);
    const int top = int(at_y), left = int(at_x);
    const auto column = [&](int index) {
        const T upper = small.nearest(top, index);
        return upper + (at_y - float(top)) * (small.nearest(top + 1, index) - upper);
    };
    const T first = column(left);
    return first + (at_x - float(left)) * (column(left + 1) - first);
}

// One pixel of a Gaussian blur in the direction (dy, dx).
template <class T>
__device__ __forceinline__ T blurred_at(const ImageView<T>& image, const Bell& bell, int y, int x, int dy, int dx,
                                        Border border = Border::repeated) {
    const auto at = [&](int i) {
        const bool seen = border == Border::repeated || image.contains(y + i * dy, x + i * dx);
        return float(seen) * image.nearest(y + i * dy, x + i * dx);
    };
    T sum = bell.weights[0] * image(y, x);
    for (int i = 1; i <= bell.radius; ++i) sum += bell.weights[i] * (at(-i) + at(i));
    return sum;
}

template <class T>
Plane<T> blurred_along(ImageView<T> image, const Bell& bell, int dy, int dx, Border border = Border::repeated) {
    Plane<T> result(image.height, image.width);
    const ImageView<T> out = result.view();
    each_pixel(out, [=] __device__(int y, int x) { out(y, x) = blurred_at(image, bell, y, x, dy, dx, border); });
    return result;
}

template <class T>
Plane<T> blurred(ImageView<T> image, const Bell& bell, Border border = Border::repeated) {
    return blurred_along(blurred_along(image, bell, 1, 0, border).view(), bell, 0, 1, border);
}

}  // namespace surreal::cuda
