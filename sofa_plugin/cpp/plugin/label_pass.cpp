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

GLuint make_program() {
    const GLuint program = glCreateProgram();
    for (const auto& [type, source] :
         {std::pair{GL_VERTEX_SHADER, vertex_shader}, {GL_FRAGMENT_SHADER, fragment_shader}}) {
        const GLuint shader = glCreateShader(type);
        glShaderSource(shader, 1, &source, nullptr);
        glCompileShader(shader);
        glAttachShader(program, shader);
        glDeleteShader(shader);
    }
    glLinkProgram(program);
    GLint linked = GL_FALSE;
    glGetProgramiv(program, GL_LINK_STATUS, &linked);
    if (linked) return program;
    glDeleteProgram(program);
    throw std::runtime_error("the OpenGL driver cannot compile the label shader (GLSL 3.30, compatibility profile)");
}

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
    LabelVisitor(VisualParams& params, GLuint program, const LabelTable::Paths& opaque, LabelTable::Paths& see_through)
        : VisualDrawVisitor(&params),
          program_(program),
          uniform_(glGetUniformLocation(program, "slot")),
          opaque_(opaque),
          see_through_(see_through) {}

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
            if (!late()) draw_mesh(*mesh);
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
        select(mesh, path);
        if (!mesh.hasTransparent()) return mesh.drawVisual(vparams);
        if (std::ranges::none_of(opaque_, [&](const std::string& name) { return is_within(path, name); }))
            return see_through_.push_back(path);
        // Either kind of blending would keep the model out of the depth buffer.
        const Switched translucency(mesh, "blendTranslucency", false), blending(mesh, "alphaBlend", false);
        mesh.drawVisual(vparams);
        mesh.drawTransparent(vparams);
    }

    GLuint program_;
    GLint uniform_;
    const LabelTable::Paths& opaque_;
    LabelTable::Paths& see_through_;
};

}  // namespace

void LabelPass::draw(VisualParams& params, Node& root, LabelTable& table, const LabelTable::Paths& opaque, int width,
                     int height, uint16_t* labels, float* depth, LabelTable::Paths& see_through) {
    const SavedState state;
    if (!program_) program_ = make_program();
    target_.bind(GL_FRAMEBUFFER, width, height);
    glViewport(0, 0, width, height);
    glEnable(GL_DEPTH_TEST);
    glDepthMask(GL_TRUE);
    const GLuint background[4] = {0, std::bit_cast<GLuint>(std::numeric_limits<float>::infinity())};
    glClearBufferuiv(GL_COLOR, 0, background);
    glClearBufferfi(GL_DEPTH_STENCIL, 0, 1, 0);

    see_through.clear();
    if (!draw_tool_) draw_tool_ = std::make_unique<DrawTool>();
    const auto restore = [&params](auto* hosts) { params.drawTool() = hosts; };
    const std::unique_ptr<sofa::helper::visual::DrawTool, decltype(restore)> hosts_tool(
        std::exchange(params.drawTool(), draw_tool_.get()), restore);
    LabelVisitor visitor(params, program_, opaque, see_through);
    for (const auto pass : {VisualParams::Std, VisualParams::Transparent}) {
        params.pass() = pass;
        root.execute(&visitor);
    }

    pixels_.resize(size_t(width) * height);
    glReadPixels(0, 0, width, height, GL_RG_INTEGER, GL_UNSIGNED_INT, pixels_.data());
    uint32_t current = 0;
    uint16_t id = 0;
    for (int y = height - 1; y >= 0; --y)
        for (const Pixel pixel : std::span(&pixels_[size_t(y) * width], width)) {
            if (pixel.slot != current) {
                current = pixel.slot;
                Slot& slot = visitor.slots[current < visitor.slots.size() ? current : 0];
                if (slot.id < 0) slot.id = table.id(*slot.thing, slot.path);
                id = uint16_t(slot.id);
            }
            *labels++ = id;
            *depth++ = pixel.depth;
        }
}

void LabelPass::release() {
    target_.release();
    draw_tool_.reset();
    if (program_) glDeleteProgram(std::exchange(program_, 0));
}

}  // namespace surreal
