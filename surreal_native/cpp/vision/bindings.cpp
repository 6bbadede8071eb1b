#include "bindings.h"

#include "vision/guided.h"
#include "vision/optics.h"
#include "vision/restoration.h"
#include "vision/stereo.h"
#include "vision/visibility.h"

namespace surreal {
namespace {

template <class T>
Picture<const T> plane_of(const std::optional<Array<T>>& array, const Frame& frame) {
    if (!array) return {};
    require(array->ndim() == 2 && array->shape(0) == frame.height && array->shape(1) == frame.width,
            "a map has the frame's size");
    return {array->data(), frame.height, frame.width};
}

// A new array of a frame's size, and a view of it to fill without the GIL.
template <class T>
std::pair<Array<T>, Picture<T>> result_for(const Frame& frame, int channels) {
    Array<T> array =
        channels == 1 ? Array<T>({frame.height, frame.width}) : Array<T>({frame.height, frame.width, channels});
    return {array, {array.mutable_data(), frame.height, frame.width, channels}};
}

template <class Work>
auto without_gil(const Work& work) {
    const py::gil_scoped_release release;
    return work();
}

Image image_of(const py::array& array) {
    require(array.ndim() == 3 && array.size() > 0, "a picture is (H, W, C)");
    Image image{static_cast<const float*>(array.data()), int(array.shape(0)), int(array.shape(1)), int(array.shape(2)),
                size_t(array.shape(1) * array.shape(2))};
    if (py::isinstance<Array<uint8_t>>(array))
        image.data = static_cast<const uint8_t*>(array.data());
    else
        require(py::isinstance<Array<float>>(array), "a picture is contiguous uint8 or float32");
    return image;
}

py::object guided(const py::array& guide_array, const py::array& source_array, int radius, double eps, int subsample) {
    const Image guide = image_of(guide_array), source = image_of(source_array);
    require(
        guide.height == source.height && guide.width == source.width && (guide.channels == 1 || guide.channels == 3),
        "the guide is grey or colour, and of the source's size");
    require(radius >= 0 && subsample >= 1, "the radius is from 0 up, and subsample from 1");
    Array<float> result({source.height, source.width, source.channels});
    float* out = result.mutable_data();
    if (without_gil([&] { return guided_filter(guide, source, radius, eps, subsample, out, source.stride); }))
        return result;
    return py::none();
}

auto visibility(const Array<uint8_t>& pixels, const std::optional<Array<uint8_t>>& mask) {
    const Frame frame = frame_of(pixels);
    const auto counted = plane_of(mask, frame);
    const VisibilityMeasures m = without_gil([&] { return visibility_measures(frame, counted); });
    return std::tuple(m.sharpness, m.mean, m.deviation, m.contrast);
}

auto measure(Restoration& restoration, const Array<uint8_t>& pixels, float black) {
    const Frame frame = frame_of(pixels);
    const auto counts = without_gil([&] { return restoration.measure(frame, black); });
    return std::pair(Array<double>(counts.retinex.size(), counts.retinex.data()),
                     Array<double>(counts.luma.size(), counts.luma.data()));
}

auto fuse(Restoration& restoration, const Array<uint8_t>& pixels, const Array<float>& curve, float least, float most,
          float in_shade, float lighting) {
    constexpr int length = Restoration::bins + 1;
    const Frame frame = frame_of(pixels);
    require(restoration.has_measured(frame) && curve.size() == length, "measure the frame first, and pass its curve");
    const auto [result, out] = result_for<uint8_t>(frame, 3);
    without_gil([&] {
        restoration.fuse(frame, std::span<const float, length>(curve.data(), length), {least, most, in_shade}, lighting,
                         out);
    });
    return result;
}

auto stereo(const Array<uint8_t>& left_pixels, const Array<uint8_t>& right_pixels, int low, int high) {
    const Frame left = frame_of(left_pixels), right = frame_of(right_pixels);
    require(left.height == right.height && left.width == right.width && low <= high,
            "two views of one size, and a range");
    require(left.height % 2 == 0 && left.width % 2 == 0, "height and width are even");
    const auto [disparity, to_disparity] = result_for<float>(left, 1);
    const auto [consistent, to_consistent] = result_for<bool>(left, 1);
    without_gil([&] { match_stereo(left, right, low, high, to_disparity, to_consistent); });
    return std::pair(disparity, consistent);
}

auto effects(const Array<uint8_t>& pixels, const std::optional<Array<float>>& depth,
             const std::optional<Array<float>>& gains, const py::object& given) {
    const Frame frame = frame_of(pixels);
    const auto get = [&](const char* name) { return given.attr(name).cast<float>(); };
    const Effects all{get("blur"),  get("aperture"), get("focus"),  get("glare"), get("haze"),
                      get("light"), get("vignette"), get("uneven"), get("noise"), given.attr("key").cast<uint32_t>()};
    require(all.blur >= 0 && all.blur <= 1000, "the blur is from 0 to 1000");
    const auto depths = plane_of(depth, frame), factors = plane_of(gains, frame);
    const auto [result, out] = result_for<uint8_t>(frame, 3);
    without_gil([&] { apply_effects(frame, depths, factors, all, out); });
    return result;
}

}  // namespace

void bind_vision(py::module_& module) {
    module.def("guided_filter", &guided);
    module.def("visibility_measures", &visibility);
    module.def("match_stereo", &stereo);
    module.def("apply_effects", &effects);
    py::class_<Restoration>(module, "Restoration", py::module_local())
        .def(py::init())
        .def("measure", &measure)
        .def("fuse", &fuse);
}

}  // namespace surreal
