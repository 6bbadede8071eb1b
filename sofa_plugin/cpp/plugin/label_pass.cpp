#include "plugin/label_pass.h"

#include <sofa/component/visual/VisualModelImpl.h>
#include <sofa/simulation/VisualVisitor.h>

#include <bit>
#include <limits>
#include <set>
#include <span>

namespace surreal {
namespace {

using sofa::component::visual::VisualModelImpl;
using sofa::core::objectmodel::Base;
using sofa::core::objectmodel::BaseObject;
using sofa::core::visual::VisualModel;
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

constexpr int slot_bits = 24;  // the layers' bits lie above

// Sets one of a component's switches while it lives.
class Switched {
  public:
    Switched(Base& owner, const char* name, bool value) : data_(dynamic_cast<sofa::Data<bool>*>(owner.findData(name))) {
        if (data_) before_ = data_->getValue(), data_->setValue(value);
    }
    ~Switched() {
        if (data_) data_->setValue(before_);
    }

  private:
    sofa::Data<bool>* data_;
    bool before_ = false;
};

// One thing that may be drawn in this frame. A node gets a label only once a pixel shows that it draws anything.
struct Slot {
    const Base* thing = nullptr;
    std::string path;
    int id = -1;
};

// SOFA's own traversal, with its transforms and clip planes, but without the scene's shaders, lights and overlays.
class LabelVisitor final : public sofa::simulation::VisualDrawVisitor {
  public:
    LabelVisitor(VisualParams& params, GLuint program, const LabelRequest& request)
        : VisualDrawVisitor(&params),
          program_(program),
          uniform_(glGetUniformLocation(program, "slot")),
          request_(request) {}

    std::vector<Slot> slots{{nullptr, "", 0}};  // the background

    void fwdVisualModel(Node*, VisualModel* model) override {
        if (moves_or_clips(*model)) model->fwdDraw(vparams);
    }

    void bwdVisualModel(Node*, VisualModel* model) override {
        if (moves_or_clips(*model)) model->bwdDraw(vparams);
    }

    void processVisualModel(Node*, VisualModel* model) override {
        if (!vparams->displayFlags().getShowVisualModels() || !model->d_enable.getValue()) return;
        if (model->d_componentState.getValue() == sofa::core::objectmodel::ComponentState::Invalid) return;
        if (auto* mesh = dynamic_cast<VisualModelImpl*>(model)) {
            late() ? draw_layer(*mesh) : draw_mesh(*mesh);
        } else if (moves_or_clips(*model) || draws_in_the_scene(*model)) {
            select(*model, model->getPathName());
            late() ? model->drawTransparent(vparams) : model->drawVisual(vparams);
        }
    }

    // What showForceFields, showCollisionModels and the like draw is labelled by its node.
    void processObject(Node* node, BaseObject* object) override {
        if (!late() || object->toVisualModel()) return;
        select(*node, node->getPathName());
        object->draw(vparams);
    }

  private:
    bool late() const { return vparams->pass() == VisualParams::Transparent; }

    static bool moves_or_clips(const VisualModel& model) {
        return model.getClassName() == "VisualTransform" || model.getClassName() == "ClipPlane";
    }

    static bool draws_in_the_scene(const VisualModel& model) {
        static const std::set<std::string> classes{"CylinderVisualModel", "DataDisplay",      "PointSplatModel",
                                                   "VisualMesh",          "VisualPointCloud", "TrailRenderer"};
        return classes.contains(model.getClassName());
    }

    void select(const Base& thing, const std::string& path) {
        if (slots.back().thing != &thing) slots.push_back({&thing, path});
        glUseProgram(program_);
        glUniform1ui(uniform_, GLuint(slots.size() - 1));
    }

    void draw_mesh(VisualModelImpl& mesh) {
        const std::string path = mesh.getPathName();
        if (mesh.hasTransparent() &&
            std::ranges::none_of(request_.opaque, [&](const std::string& name) { return is_within(path, name); }))
            return request_.see_through.push_back(path);
        select(mesh, path);
        draw_unblended(mesh);
        if (request_.poses) request_.poses->emplace_back(mesh);
    }

    // Over the labels, once these have filled the depth buffer.
    void draw_layer(VisualModelImpl& mesh) {
        GLuint bits = 0;
        for (size_t layer = 0; layer < std::min<size_t>(request_.layers.size(), 8); ++layer)
            bits |= is_within(mesh.getPathName(), request_.layers[layer]) << layer;
        if (!bits) return;
        glUseProgram(program_);
        glUniform1ui(uniform_, bits << slot_bits);
        glPushAttrib(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
        glEnable(GL_COLOR_LOGIC_OP);
        glLogicOp(GL_OR);
        glColorMask(GL_TRUE, GL_FALSE, GL_FALSE, GL_FALSE);
        glDepthMask(GL_FALSE);
        draw_unblended(mesh);
        glPopAttrib();
    }

    void draw_unblended(VisualModelImpl& mesh) {
        if (!mesh.hasTransparent()) return mesh.drawVisual(vparams);
        // Either kind of blending would take over the depth buffer's mask.
        const Switched translucency(mesh, "blendTranslucency", false), blending(mesh, "alphaBlend", false);
        mesh.drawVisual(vparams);
        mesh.drawTransparent(vparams);
    }

    GLuint program_;
    GLint uniform_;
    const LabelRequest& request_;
};

}  // namespace

void LabelPass::draw(VisualParams& params, Node& root, LabelTable& table, const LabelRequest& request) {
    const int width = request.width, height = request.height;
    const SavedState state;
    const GLuint program = target_.begin(vertex_shader, fragment_shader, width, height);
    const GLuint background[4] = {0, std::bit_cast<GLuint>(std::numeric_limits<float>::infinity())};
    glClearBufferuiv(GL_COLOR, 0, background);

    request.see_through.clear();
    if (!draw_tool_) draw_tool_ = std::make_unique<DrawTool>();
    const auto restore = [&params](auto* hosts) { params.drawTool() = hosts; };
    const std::unique_ptr<sofa::helper::visual::DrawTool, decltype(restore)> hosts_tool(
        std::exchange(params.drawTool(), draw_tool_.get()), restore);
    LabelVisitor visitor(params, program, request);
    for (const auto pass : {VisualParams::Std, VisualParams::Transparent}) {
        params.pass() = pass;
        root.execute(&visitor);
    }

    pixels_.resize(size_t(width) * height);
    glReadPixels(0, 0, width, height, GL_RG_INTEGER, GL_UNSIGNED_INT, pixels_.data());
    uint32_t current = 0;
    uint16_t id = 0, *labels = request.labels;
    float* depth = request.depth;
    uint8_t* covers = request.covers;
    for (int y = height - 1; y >= 0; --y)
        for (const Pixel pixel : std::span(&pixels_[size_t(y) * width], width)) {
            if (pixel.slot != current) {
                current = pixel.slot;
                const uint32_t index = current % (1 << slot_bits);
                Slot& slot = visitor.slots[index < visitor.slots.size() ? index : 0];
                if (slot.id < 0) slot.id = table.id(*slot.thing, slot.path);
                id = uint16_t(slot.id);
            }
            *labels++ = id;
            *depth++ = pixel.depth;
            if (covers) *covers++ = uint8_t(current >> slot_bits);
        }
}

void LabelPass::release() {
    target_.release();
    draw_tool_.reset();
}

}  // namespace surreal
