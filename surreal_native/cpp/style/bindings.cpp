#include "bindings.h"

#include <algorithm>

#include "style/live_codec.h"

namespace surreal {
namespace {

using LevelArrays = std::array<Array<float>, levels>;

template <class T>
bool view_as(const py::array& values, LabelMap& labels) {
    if (!py::isinstance<Array<T>>(values)) return false;
    labels.values = Picture<const T>{static_cast<const T*>(values.data()), int(values.shape(0)), int(values.shape(1))};
    return true;
}

LabelMap label_map(const py::array& values, const Array<int64_t>& known, const Array<int32_t>& classes,
                   const Frame& frame, int count) {
    LabelMap labels{{}, {known.data(), size_t(known.size())}, {classes.data(), size_t(classes.size())}};
    require(values.ndim() == 2 && values.shape(0) == frame.height && values.shape(1) == frame.width,
            "labels have the frame's size");
    require(view_as<uint8_t>(values, labels) || view_as<uint16_t>(values, labels) || view_as<int32_t>(values, labels) ||
                view_as<int64_t>(values, labels),
            "labels are contiguous uint8, uint16, int32 or int64");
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
    return {cpu_kernels(weights), ridge};
}

void set_style(LiveCodec& codec, LevelArrays means, LevelArrays roots) {
    const int count = int(means[0].size() / widths[0]);
    for (int i = 0; i < levels; ++i)
        require(means[i].size() == count * widths[i] && roots[i].size() == count * widths[i] * widths[i],
                "a style has a mean and a root for each class and level");
    codec.set_style(count, pointers(means), pointers(roots));
}

std::pair<LevelArrays, LevelArrays> statistics(LiveCodec& codec, const Array<uint8_t>& pixels, const py::array& values,
                                               const Array<int64_t>& known, const Array<int32_t>& classes, int count) {
    const Frame frame = frame_of(pixels);
    const LabelMap labels = label_map(values, known, classes, frame, count);
    LevelArrays means, covariances;
    for (int i = 0; i < levels; ++i) {
        means[i] = Array<float>({count, widths[i]});
        covariances[i] = Array<float>({count, widths[i], widths[i]});
    }
    const auto to_means = pointers(means), to_covariances = pointers(covariances);
    {
        const py::gil_scoped_release release;
        codec.statistics(frame, labels, count, to_means, to_covariances);
    }
    return {means, covariances};
}

Array<uint8_t> stylize(LiveCodec& codec, const Array<uint8_t>& pixels, const py::array& values,
                       const Array<int64_t>& known, const Array<int32_t>& classes, const Array<float>& alpha, int depth,
                       float smoothing, bool second_view) {
    const Frame frame = frame_of(pixels);
    const LabelMap labels = label_map(values, known, classes, frame, codec.classes());
    require(alpha.size() == codec.classes() && depth >= 1 && depth <= levels, "one alpha a class; depth is 1 to 4");
    Array<uint8_t> result({frame.height, frame.width, 3});
    const Picture<uint8_t> out{result.mutable_data(), frame.height, frame.width, 3};
    {
        const py::gil_scoped_release release;
        codec.stylize(frame, labels, {alpha.data(), size_t(alpha.size())}, depth, smoothing, second_view, out);
    }
    return result;
}

}  // namespace

void bind_style(py::module_& module) {
    py::class_<LiveCodec>(module, "LiveCodec", py::module_local())
        .def(py::init(&make_codec))
        .def("set_style", &set_style)
        .def("reset", &LiveCodec::reset)
        .def("statistics", &statistics)
        .def("stylize", &stylize);
}

}  // namespace surreal
