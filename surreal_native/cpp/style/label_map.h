// A frame's labels, and the class of each value.
#pragma once

#include <span>
#include <variant>

#include "image_view.h"

namespace surreal {

using LabelValues = std::variant<ImageView<const uint8_t>, ImageView<const uint16_t>, ImageView<const int32_t>,
                                 ImageView<const int64_t>>;

struct LabelMap {
    LabelValues values;
    std::span<const int64_t> known;    // rising
    std::span<const int32_t> classes;  // of each known value, counted from 0; other values have no style
};

constexpr int no_style = -1, max_classes = 255;

// Where a value is among `count` rising ones; `count` if it is not.
SURREAL_SHARED int position_of(int64_t value, const int64_t* known, int count) {
    int low = 0;
    for (int high = count; low < high;) {
        const int middle = (low + high) / 2;
        known[middle] < value ? low = middle + 1 : high = middle;
    }
    return low < count && known[low] == value ? low : count;
}

}  // namespace surreal
