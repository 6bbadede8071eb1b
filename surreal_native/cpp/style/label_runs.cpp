#include "style/label_runs.h"

#include <algorithm>
#include <cstring>

#include "threads.h"

namespace surreal {
namespace {

template <class T>
int end_of_run(const T* values, int x, int width) {
    constexpr int stride = 32 / sizeof(T);
    while (x + stride < width && std::memcmp(values + x, values + x + 1, stride * sizeof(T)) == 0) x += stride;
    while (x + 1 < width && values[x] == values[x + 1]) ++x;
    return x + 1;
}

int class_of(int64_t value, const LabelMap& labels) {
    const int count = int(labels.known.size()), position = position_of(value, labels.known.data(), count);
    return position < count ? labels.classes[position] : no_style;
}

}  // namespace

void LabelRuns::read(const LabelMap& labels, int padded_width) {
    width_ = padded_width;
    const auto read_rows = [&](const auto& image) {
        rows_.resize(image.height);
        parallel_for(image.height, [&](int y, int) {
            const auto* values = image.row(y);
            std::vector<Run>& runs = rows_[y];
            runs.clear();
            for (int x = 0; x < image.width;) {
                const int style = class_of(values[x], labels);
                x = end_of_run(values, x, image.width);
                if (!runs.empty() && runs.back().style == style) runs.pop_back();
                runs.push_back({x, style});
            }
            runs.back().end = padded_width;
        });
    };
    std::visit(read_rows, labels.values);
}

void LabelRuns::spans(int y, int size, std::vector<Span>& out) const {
    const Run* cursors[16];
    for (int i = 0; i < size; ++i) cursors[i] = row(y * size + i).data();
    const float pixel_share = 1.f / float(size * size);
    out.clear();
    for (int cell = 0; cell * size < width_;) {
        const int left = cell * size, right = left + size;
        int pure_until = width_;
        for (int i = 0; i < size; ++i) {
            while (cursors[i]->end <= left) ++cursors[i];
            pure_until = std::min(pure_until, cursors[i]->style == cursors[0]->style ? cursors[i]->end : left);
        }
        if (pure_until >= right) {
            if (cursors[0]->style != no_style) out.push_back({cell, pure_until / size - cell, cursors[0]->style, 1});
            cell = pure_until / size;
            continue;
        }
        const size_t first = out.size();
        for (int i = 0; i < size; ++i) {
            const Run* run = cursors[i];
            for (int x = left; x < right; x = run++->end) {
                if (run->style == no_style) continue;
                auto span = std::ranges::find(out.begin() + first, out.end(), run->style, &Span::style);
                if (span == out.end()) span = out.insert(span, {cell, 1, run->style, 0});
                span->share += pixel_share * float(std::min(run->end, right) - x);
            }
        }
        ++cell;
    }
}

}  // namespace surreal
