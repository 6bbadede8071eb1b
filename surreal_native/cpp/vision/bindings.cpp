#include "bindings.h"

#include "vision/guided.h"
#include "vision/optics.h"
#include "vision/restoration.h"
#include "vision/stereo.h"
#include "vision/survey.h"
#include "vision/visibility.h"

namespace surreal {
namespace {

Image image_of(const Pixels& array) {
    require(array.ndim() == 3, "an image is (H, W, C)");
    const bool bytes = holds<uint8_t>(array);
    return {bytes ? image_view_of<uint8_t>(array).data : nullptr,
            bytes ? nullptr : image_view_of<float>(array).data,
            int(array.shape(0)),
            int(array.shape(1)),
            int(array.shape(2)),
            size_t(array.shape(1) * array.shape(2))};
}

std::optional<Pixels> guided(const Pixels& guide_array, const Pixels& source_array, int radius, double eps,
                             int subsample) {
    const Image guide = image_of(guide_array), source = image_of(source_array);
    require(
        guide.height == source.height && guide.width == source.width && (guide.channels == 1 || guide.channels == 3),
        "the guide is grey or colour, and of the source's size");
    require(radius >= 0 && subsample >= 1, "the radius is from 0 up, and subsample from 1");
    const auto [result, out] = new_image<float>({source.height, source.width, source.channels});
    const GuidedJob job{guide, source, {radius, eps, subsample}, out.data, source.stride};
    if (without_gil([&] { return guided_filter(job); })) return result;
    return std::nullopt;
}

auto measures(const Pixels& pixels, const std::optional<Pixels>& mask) {
    const Frame frame = frame_of(pixels);
    const auto counted = map_of<uint8_t>(mask, frame);
    const VisibilityMeasures m = without_gil([&] { return visibility_measures(frame, counted); });
    return std::tuple(m.sharpness, m.mean, m.deviation, m.contrast);
}

Pixels survey_of(const Pixels& pixels, int top, int left, int height, int width, int rows, int columns) {
    const Frame frame = frame_of(pixels);
    require(top >= 0 && left >= 0 && height <= frame.height - top && width <= frame.width - left && rows > 0 &&
                rows <= height && columns > 0 && columns <= width,
            "a box within the frame, and no more cells than it has pixels");
    const auto [result, out] = new_image<float>({4 * rows, columns});
    without_gil([&] { survey(frame, {top, left, height, width}, out); });
    return result;
}

Pixels with_veil(const Pixels& pixels, const Array<float>& shares, int factor, float airlight, float noise) {
    const Frame frame = frame_of(pixels);
    require(factor >= 2 && shares.ndim() == 2 && shares.shape(0) == blocks(frame.height, factor) &&
                shares.shape(1) == blocks(frame.width, factor),
            "a share for each block of the frame");
    const Veil veil{{shares.data(), int(shares.shape(0)), int(shares.shape(1))}, factor, airlight, noise};
    const auto [result, out] = new_frame(frame);
    without_gil([&] { mix_veil(frame, veil, out); });
    return result;
}

auto measure(Restoration& restoration, const Pixels& pixels, float black) {
    const Frame frame = frame_of(pixels);
    const auto counts = without_gil([&] { return restoration.measure(frame, black); });
    return Array<int>(counts.size(), counts.data());
}

Pixels fuse(Restoration& restoration, const Pixels& pixels, const Array<float>& curve, float least, float most,
            float in_shade, float lighting) {
    constexpr int length = Restoration::Curve::extent;
    const Frame frame = frame_of(pixels);
    require(restoration.has_measured(frame) && curve.size() == length, "measure the frame first, and pass its curve");
    const auto [result, out] = new_frame(frame);
    without_gil([&] {
        restoration.fuse(frame, Restoration::Curve(curve.data(), length), {least, most, in_shade}, lighting, out);
    });
    return result;
}

auto match(const Pixels& left_pixels, const Pixels& right_pixels, int low, int high) {
    const Frame left = frame_of(left_pixels), right = frame_of(right_pixels);
    require(left.height == right.height && left.width == right.width && low <= high,
            "two views of one size, and a range");
    require(left.height % 2 == 0 && left.width % 2 == 0, "height and width are even");
    const auto [disparity, to_disparity] = new_image<float>({left.height, left.width});
    const auto [consistent, to_consistent] = new_image<bool>({left.height, left.width});
    without_gil([&] { match_stereo(left, right, low, high, to_disparity, to_consistent); });
    return std::pair(disparity, consistent);
}

Pixels effects(const Pixels& pixels, const std::optional<Pixels>& depth, const std::optional<Pixels>& gains,
               const py::object& given) {
    const Frame frame = frame_of(pixels);
    const auto get = [&](const char* name) { return given.attr(name).cast<float>(); };
    const Effects all{get("blur"),
                      get("sharpen"),
                      get("aperture"),
                      get("focus"),
                      get("glare"),
                      get("haze"),
                      get("light"),
                      get("vignette"),
                      get("uneven"),
                      get("noise"),
                      given.attr("key").cast<uint32_t>()};
    require(all.blur >= 0 && all.blur <= 32, "the blur is from 0 to 32");
    const auto depths = map_of<float>(depth, frame), factors = map_of<float>(gains, frame);
    const auto [result, out] = new_frame(frame);
    without_gil([&] { apply_effects(frame, depths, factors, all, out); });
    return result;
}

}  // namespace

void bind_vision(py::module_& module) {
    module.def("guided_filter", &guided);
    module.def("visibility_measures", &measures);
    module.def("survey", &survey_of);
    module.def("mix_veil", &with_veil);
    module.def("match_stereo", &match);
    module.def("apply_effects", &effects);
    py::class_<Restoration>(module, "Restoration", py::module_local())
        .def(py::init(&make_restoration))
        .def("measure", &measure)
        .def("fuse", &fuse);
}

}  // namespace surreal
