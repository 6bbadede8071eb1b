#include "plugin/label_pass.h"

#include <algorithm>
#include <bit>
#include <limits>

#include "plugin/draw_state.h"
#include "plugin/label_visitor.h"

namespace surreal {
namespace {

using sofa::core::visual::VisualParams;
using sofa::simulation::Node;

// ftransform() puts each vertex exactly where the fixed pipeline does.
constexpr const char* vertex_shader = R"(#version 330 compatibility
out float depth;
void main() {
    vec4 eye = gl_ModelViewMatrix * gl_Vertex;
    gl_Position = ftransform();
    gl_ClipVertex = eye;
    depth = -eye.z / eye.w;
})";

constexpr const char* fragment_shader = R"(#version 330 compatibility
uniform uint slot;
in float depth;
out uvec2 pixel;
void main() { pixel = uvec2(slot, floatBitsToUint(depth)); })";

// The distance along the optical axis that a value of the depth buffer stands for.
float distance_of(double window_depth, const Placement::Matrix& projection) {
    const double z = 2 * window_depth - 1;
    return float((z * projection[15] - projection[14]) / (z * projection[11] - projection[10]));
}

}  // namespace

void LabelPass::draw(VisualParams& params, Node& root, LabelTable& table, const LabelRequest& request) {
    const int width = request.width, height = request.height;
    const SavedState state;
    const Placement camera = Placement::current();
    target_.begin(width, height);
    const GLuint background[4] = {0, std::bit_cast<GLuint>(std::numeric_limits<float>::infinity())};
    glClearBufferuiv(GL_COLOR, 0, background);

    request.see_through.clear();
    if (!draw_tool_) draw_tool_ = std::make_unique<DrawTool>();
    const auto restore = [&params](auto* hosts) { params.drawTool() = hosts; };
    const std::unique_ptr<sofa::helper::visual::DrawTool, decltype(restore)> hosts_tool(
        std::exchange(params.drawTool(), draw_tool_.get()), restore);
    pixels_.resize(size_t(width) * height);
    LabelVisitor visitor(params, root, target_.program(vertex_shader, fragment_shader), request);
    visitor.run(LabelVisitor::Stage::opaque);
    const DrawState between_passes(params);
    visitor.run(LabelVisitor::Stage::solid);
    if (!visitor.refusal.empty()) throw std::runtime_error(visitor.refusal);
    const bool traced = std::ranges::any_of(visitor.slots, &Slot::traced);
    if (traced) {  // before a transparent model writes to it
        window_depth_.resize(pixels_.size());
        glReadPixels(0, 0, width, height, GL_DEPTH_COMPONENT, GL_FLOAT, window_depth_.data());
    }
    between_passes.restore();
    visitor.run(LabelVisitor::Stage::rest);

    glReadPixels(0, 0, width, height, GL_RG_INTEGER, GL_UNSIGNED_INT, pixels_.data());
    const auto slot_of = [&](uint32_t value) -> Slot& {
        const uint32_t index = value % (1 << slot_bits);
        return visitor.slots[index < visitor.slots.size() ? index : 0];
    };
    for (size_t i = 0; traced && i < pixels_.size(); ++i)
        if (slot_of(pixels_[i].slot).traced) pixels_[i].depth = distance_of(window_depth_[i], camera.projection);

    for (int y = 0; y < height; ++y) {
        const Pixel* row = &pixels_[size_t(height - 1 - y) * width];
        const size_t start = size_t(y) * width;
        std::transform(row, row + width, request.depth + start, [](const Pixel& pixel) { return pixel.depth; });
        for (int x = 0, end = 0; x < width; x = end) {
            const uint32_t value = row[x].slot;
            end =
                int(std::find_if(row + x, row + width, [&](const Pixel& pixel) { return pixel.slot != value; }) - row);
            Slot& slot = slot_of(value);
            if (slot.id < 0) slot.id = table.id(*slot.thing, slot.path);
            std::fill_n(request.labels + start + x, end - x, uint16_t(slot.id));
            if (request.covers) std::fill_n(request.covers + start + x, end - x, uint8_t(value >> slot_bits));
        }
    }
}

void LabelPass::release() {
    target_.release();
    draw_tool_.reset();
}

}  // namespace surreal
