// The small steps between the stages, so that a frame need not leave the GPU for them. pixels.py has their twins.
#pragma once

#include "cuda/array.h"
#include "style/label_map.h"

namespace surreal::cuda {

// Every step-th pixel of an (H, W) or (H, W, C) array with any strides, its last row and column repeated as far as
// needed. The result is contiguous, and has the array's type, or is float32 or int64.
void resample(const Array& array, int step, const Array& result);

// values[i] where a label is known[i], and the last of `values` elsewhere.
template <class T>
void look_up(const LabelValues& labels, std::span<const int64_t> known, std::span<const T> values,
             const ImageView<T>& result);

bool any(const ImageView<const uint8_t>& mask);
void keep_unchanged(const Frame& frame, const Frame& stylized, const ImageView<const float>& smooth,
                    const ImageView<uint8_t>& result);
void keep_border(const Frame& restored, const Frame& frame, int level, const ImageView<uint8_t>& result);

// Each channel through its own column of a (256, 3) table: of the first, or of the one that `which` names.
void apply_curves(const Frame& frame, std::span<const uint8_t> tables, const ImageView<const uint8_t>& which,
                  const ImageView<uint8_t>& result);

}  // namespace surreal::cuda
