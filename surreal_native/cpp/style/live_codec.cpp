#include "style/live_codec.h"

namespace surreal {

void LiveCodec::reserve(int classes) {
    for (int i = 0; i < levels; ++i) kernels_->level(i).reserve(classes);
}

void LiveCodec::set_style(int classes, const PerLevel& means, const PerLevel& roots) {
    reserve(classes);  // should memory run out, the old style stays
    for (int i = 0; i < levels; ++i) kernels_->level(i).set_style(classes, means[i], roots[i]);
    classes_ = classes, fixed_ = false;
}

void LiveCodec::set_maps(int classes, const PerLevel& offsets, const PerLevel& gains) {
    reserve(classes);
    for (int i = 0; i < levels; ++i) kernels_->level(i).set_maps(classes, offsets[i], gains[i]);
    classes_ = classes, fixed_ = true;
}

void LiveCodec::reset() {
    for (int i = 0; i < levels; ++i) kernels_->level(i).forget();
}

void LiveCodec::statistics(const Frame& frame, const LabelMap& labels, int classes, int mapped, const PerLevel& means,
                           const PerLevel& covariances) {
    reserve(classes);
    kernels_->begin(frame, labels);
    for (int i = 0; i < levels; ++i) kernels_->level(i).encode();
    for (int i = levels - 1; i >= 0; --i) {
        Level& level = kernels_->level(i);
        const bool changed = i < mapped - 1;
        level.measure(classes, changed);
        level.read_moments(means[i], covariances[i]);
        if (i > 0 && i < mapped) level.decode(changed);
    }
}

void LiveCodec::stylize(const Frame& frame, const LabelMap& labels, std::span<const float> alpha, int depth,
                        float smoothing, bool second_view, const ImageView<uint8_t>& result) {
    kernels_->begin(frame, labels);
    kernels_->set_result(result, alpha);
    const Plan plan{classes_, depth, smoothing, second_view, fixed_};
    kernels_->run(plan, [this, &plan] {
        // The decoder has no biases, so the levels beyond `depth` would add nothing.
        for (int i = 0; i < plan.depth; ++i) kernels_->level(i).encode();
        for (int i = plan.depth - 1; i >= 0; --i) {
            Level& level = kernels_->level(i);
            const bool changed = i < plan.depth - 1;
            if (!plan.fixed) {
                level.measure(plan.classes, changed);
                level.solve(ridge_, plan.smoothing, plan.second_view);
            }
            level.decode(changed);
        }
    });
}

}  // namespace surreal
