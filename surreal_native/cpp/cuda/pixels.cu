#include <cuda_fp16.h>

#include "cuda/launch.cuh"
#include "cuda/pixels.h"

namespace surreal::cuda {
namespace {

template <class From, class To>
void gather(const Array& array, int step, const Array& result) {
    const From* from = static_cast<const From*>(array.first);
    const int last_y = int(array.shape(0)) - 1, last_x = int(array.shape(1)) - 1;
    const int64_t down = array.strides[0], across = array.strides[1], next = array.ndim() == 3 ? array.strides[2] : 0;
    const ImageView<To> to{static_cast<To*>(result.first), int(result.shape(0)), int(result.shape(1)),
                           array.ndim() == 3 ? int(array.shape(2)) : 1};
    each_pixel(to, [=] __device__(int y, int x) {
        const From* pixel = from + min(y * step, last_y) * down + min(x * step, last_x) * across;
        for (int c = 0; c < to.channels; ++c) to.pixel(y, x)[c] = To(pixel[c * next]);
    });
}

template <class From>
bool gather_as(const Array& array, int step, const Array& result) {
    if (array.type != Type::of<From>()) return false;
    if (result.type == array.type) return gather<From, From>(array, step, result), true;
    if (result.type == Type::of<float>()) return gather<From, float>(array, step, result), true;
    if constexpr (std::is_integral_v<From>)
        if (result.type == Type::of<int64_t>()) return gather<From, int64_t>(array, step, result), true;
    if constexpr (std::is_same_v<From, bool>)
        if (result.type == Type::of<uint8_t>()) return gather<From, uint8_t>(array, step, result), true;
    return false;
}

template <class... From>
bool gather_any(const Array& array, int step, const Array& result) {
    return (gather_as<From>(array, step, result) || ...);
}

template <class Label, class T>
void look_up_as(ImageView<const Label> labels, const int64_t* known, int count, const T* values, ImageView<T> result) {
    each_pixel(result,
               [=] __device__(int y, int x) { result(y, x) = values[position_of(labels(y, x), known, count)]; });
}

}  // namespace

void resample(const Array& array, int step, const Array& result) {
    if (!gather_any<bool, uint8_t, int8_t, uint16_t, int16_t, uint32_t, int32_t, uint64_t, int64_t, __half, float,
                    double>(array, step, result))
        throw std::invalid_argument("the GPU does not convert between these types");
}

template <class T>
void look_up(const LabelValues& labels, std::span<const int64_t> known, std::span<const T> values,
             const ImageView<T>& result) {
    const Buffer<int64_t> keys(known);
    const Buffer<T> table(values);
    std::visit([&](const auto& map) { look_up_as(map, keys.data(), int(known.size()), table.data(), result); }, labels);
}

template void look_up(const LabelValues&, std::span<const int64_t>, std::span<const uint8_t>,
                      const ImageView<uint8_t>&);
template void look_up(const LabelValues&, std::span<const int64_t>, std::span<const float>, const ImageView<float>&);

bool any(const ImageView<const uint8_t>& mask) {
    const Flag flag;
    each_pixel(mask, [mask, found = flag.data()] __device__(int y, int x) {
        if (mask(y, x)) *found = 1;
    });
    return flag.raised();
}

void keep_unchanged(const Frame& frame, const Frame& stylized, const ImageView<const float>& smooth,
                    const ImageView<uint8_t>& result) {
    each_pixel(result, [=] __device__(int y, int x) {
        const uint8_t *before = frame.pixel(y, x), *after = stylized.pixel(y, x);
        const bool same = before[0] == after[0] && before[1] == after[1] && before[2] == after[2];
        for (int c = 0; c < 3; ++c)
            result.pixel(y, x)[c] = same ? before[c] : uint8_t(rintf(clamp(255 * smooth.pixel(y, x)[c], 0.f, 255.f)));
    });
}

void keep_border(const Frame& restored, const Frame& frame, int level, const ImageView<uint8_t>& result) {
    each_pixel(result, [=] __device__(int y, int x) {
        const uint8_t* before = frame.pixel(y, x);
        const uint8_t* kept = max(max(before[0], before[1]), before[2]) <= level ? before : restored.pixel(y, x);
        for (int c = 0; c < 3; ++c) result.pixel(y, x)[c] = kept[c];
    });
}

void apply_curves(const Frame& frame, std::span<const uint8_t> tables, const ImageView<const uint8_t>& which,
                  const ImageView<uint8_t>& result) {
    const Buffer<uint8_t> copy(tables);
    each_pixel(result, [frame, which, result, first = copy.data()] __device__(int y, int x) {
        const uint8_t* levels = first + (which.data ? 3 * 256 * which(y, x) : 0);
        for (int c = 0; c < 3; ++c) result.pixel(y, x)[c] = levels[3 * frame.pixel(y, x)[c] + c];
    });
}

}  // namespace surreal::cuda
