#include "bindings.h"

#include <algorithm>

#include "style/live_codec.h"

namespace surreal {
namespace {

using LevelArrays = std::array<Array<float>, levels>;

LabelMap label_map(const Pixels& values, const Array<int64_t>& known, const Array<int32_t>& classes, const Frame& frame,
                   int count) {
    require_map(values, frame);
    const LabelMap labels{
        labels_of(values), {known.data(), size_t(known.size())}, {classes.data(), size_t(classes.size())}};
    require(count >= 0 && count <= max_classes, "there are too many classes");
    require(known.size() == classes.size() &&
                std::ranges::all_of(labels.classes, [&](int k) { return k >= 0 && k < count; }),
            "each known value has a class");
    return labels;
}

LiveCodec::PerLevel pointers(LevelArrays& arrays) {
    LiveCodec::PerLevel result;
    for (int i = 0; i < levels; ++i) result[i] = arrays[i].mutable_data();
    return result;
}

LiveCodec make_codec(const std::map<std::string, Array<float>>& tensors, float ridge) {
    const auto weights = [&](const std::string& name, size_t size) {
        require(size_t(tensors.at(name).size()) == size, "these are not the live codec's weights");
        return tensors.at(name).data();
    };
    return {without_gil([&] { return make_live_kernels(weights); }), ridge};
}

// The means and roots of a style, or the offsets and gains of fixed maps.
template <auto set>
void set_levels(LiveCodec& codec, LevelArrays means, LevelArrays roots) {
    const int count = int(means[0].size() / widths[0]);
    for (int i = 0; i < levels; ++i)
        require(means[i].size() == count * widths[i] && roots[i].size() == count * widths[i] * widths[i],
                "a style has a mean and a root for each class and level");
    const auto all_means = pointers(means), all_roots = pointers(roots);
    without_gil([&] { (codec.*set)(count, all_means, all_roots); });
}

std::pair<LevelArrays, LevelArrays> statistics(LiveCodec& codec, const Pixels& pixels, const Pixels& values,
                                               const Array<int64_t>& known, const Array<int32_t>& classes, int count,
                                               int mapped) {
    require(mapped == 0 || (mapped <= levels && count == codec.classes()), "each class has a fixed map");
    const Frame frame = frame_of(pixels);
    const LabelMap labels = label_map(values, known, classes, frame, count);
    LevelArrays means, covariances;
    for (int i = 0; i < levels; ++i) {
        means[i] = Array<float>({count, widths[i]});
        covariances[i] = Array<float>({count, widths[i], widths[i]});
    }
    const auto to_means = pointers(means), to_covariances = pointers(covariances);
    without_gil([&] { codec.statistics(frame, labels, count, mapped, to_means, to_covariances); });
    return {means, covariances};
}

Pixels stylize(LiveCodec& codec, const Pixels& pixels, const Pixels& values, const Array<int64_t>& known,
               const Array<int32_t>& classes, const Array<float>& alpha, int depth, float smoothing, bool second_view) {
    const Frame frame = frame_of(pixels);
    const LabelMap labels = label_map(values, known, classes, frame, codec.classes());
    require(alpha.size() == codec.classes() && depth >= 1 && depth <= levels, "one alpha a class; depth is 1 to 4");
    const auto [result, out] = new_frame(frame);
    without_gil([&] {
        codec.stylize(frame, labels, {alpha.data(), size_t(alpha.size())}, depth, smoothing, second_view, out);
    });
    return result;
}

}  // namespace

void bind_style(py::module_& module) {
    py::class_<LiveCodec>(module, "LiveCodec", py::module_local())
        .def(py::init(&make_codec))
        .def("set_style", &set_levels<&LiveCodec::set_style>)
        .def("set_maps", &set_levels<&LiveCodec::set_maps>)
        .def("reset", [](LiveCodec& codec) { without_gil([&] { codec.reset(); }); })
        .def("statistics", &statistics)
        .def("stylize", &stylize);
}

}  // namespace surreal
