// A label map as runs of one class, so that no later step costs more with more labels.
#pragma once

#include <vector>

#include "style/label_map.h"

namespace surreal {

// Pixels from the end of the run before, up to `end`.
struct Run {
    int end, style;
};

// Neighbouring cells of which one class covers the same share.
struct Span {
    int begin, count, style;
    float share;
};

class LabelRuns {
  public:
    // The last column and row are repeated up to the padded size.
    void read(const LabelMap& labels, int padded_width);

    const std::vector<Run>& row(int y) const { return rows_[std::min(size_t(y), rows_.size() - 1)]; }

    // The styled spans in one row of cells, each `size` (at most 16) pixels square.
    void spans(int y, int size, std::vector<Span>& out) const;

  private:
    std::vector<std::vector<Run>> rows_;
    int width_ = 0;
};

}  // namespace surreal
