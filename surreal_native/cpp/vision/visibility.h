// The measurements behind the visibility score: the order of the steps, and the totals.
// vision/luo_python.py is the twin, and defines each.
#pragma once

#include <algorithm>
#include <numeric>
#include <span>

#include "image_view.h"
#include "vision/visibility_formulas.h"

namespace surreal {

struct VisibilityMeasures {
    double sharpness, mean, deviation, contrast;
};

// Over the pixels where `mask` is 1, of which there must be some; over all, if it has no data.
VisibilityMeasures visibility_measures(const Frame& frame, const ImageView<const uint8_t>& mask);

namespace visibility {

// Reorders the blocks.
inline double sharpness(std::span<EdgeBlock> all) {
    const int in_mask = int(std::ranges::count(all, 1, &EdgeBlock::in_mask));
    const auto end = std::partition(all.begin(), all.end(), [](const EdgeBlock& block) { return block.edges > 0; });
    const int kept = std::min(int(end - all.begin()), blocks(in_mask * sharpest_percent, 100));
    if (kept == 0) return 0;
    const auto width = [](const EdgeBlock& block) { return block.widths / block.edges; };
    std::ranges::nth_element(all.begin(), all.begin() + kept - 1, end, {}, width);
    double total = 0;
    for (const EdgeBlock& block : all.first(kept)) total += width(block);
    return kept / total;
}

template <class Kernels>
VisibilityMeasures steps(Kernels& kernels, const Frame& frame, const ImageView<const uint8_t>& mask) {
    kernels.read_luma(frame, mask);
    kernels.find_edges();
    kernels.join_edges();
    const std::span<EdgeBlock> edge_blocks = kernels.measure_edges();

    LumaSums all;
    for (const LumaSums& row : kernels.luma_sums()) all += row;
    double contrast = 0;
    for (const EdgeBlock& block : edge_blocks) contrast += block.contrast;
    return {sharpness(edge_blocks), all.luma / all.pixels, all.deviation / all.blocks, contrast / all.pixels};
}

}  // namespace visibility
}  // namespace surreal
