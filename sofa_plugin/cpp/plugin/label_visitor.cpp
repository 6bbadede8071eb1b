#include "plugin/label_visitor.h"

#include <sofa/core/visual/VisualLoop.h>
#include <sofa/core/visual/VisualManager.h>

#include "plugin/data_access.h"

namespace surreal {
namespace {

using sofa::core::objectmodel::Base;
using sofa::core::objectmodel::BaseObject;
using sofa::core::visual::Shader;
using sofa::core::visual::VisualParams;

bool is_one_of(const Base& thing, std::initializer_list<std::string_view> classes) {
    return std::ranges::count(classes, thing.getClassName());
}

// It draws nothing, but decides where the models after it are, or gives their shader a texture or an attribute.
bool prepares(const Base& model) {
    return is_one_of(model, {"VisualTransform", "ClipPlane"}) ||
           dynamic_cast<const sofa::core::visual::ShaderElement*>(&model);
}

// It has no place in the scene: if it draws, then on the screen.
bool is_placeless(const Base& model) {
    return is_one_of(model, {"OglLabel", "OglColorMap", "OglSceneFrame", "Visual3DText"}) || model.toShader() ||
           model.toVisualLoop() || dynamic_cast<const sofa::core::visual::VisualManager*>(&model);
}

// It is known to leave our program in place, and to draw no point at infinity.
bool is_plain(const Base& model) {
    return is_one_of(model, {"CylinderVisualModel", "DataDisplay", "PointSplatModel", "VisualMesh", "VisualPointCloud",
                             "TrailRenderer", "VisualGrid", "VisualBoundingBox", "VisualVectorField",
                             "SlicedVolumetricModel", "DirectionalLight", "PositionalLight", "SpotLight"});
}

}  // namespace

LabelVisitor::LabelVisitor(VisualParams& params, Node& root, GLuint program, const LabelRequest& request)
    : VisualDrawVisitor(&params),
      root_(root),
      program_(program),
      uniform_(glGetUniformLocation(program, "slot")),
      request_(request),
      order_independent_(false) {
    if (const auto* loop = root.getVisualLoop()) setTags(loop->getTags());
    for (const auto* manager : root.visualManager)
        if (is_one_of(*manager, {"OrderIndependentTransparencyManager"}))
            order_independent_ = true, setTags(manager->getTags());
}

void LabelVisitor::run(Stage stage) {
    stage_ = stage;
    vparams->pass() = stage == Stage::opaque ? VisualParams::Std : VisualParams::Transparent;
    root_.execute(this);
}

void LabelVisitor::fwdVisualModel(Node*, VisualModel* model) {
    if (prepares(*model)) model->fwdDraw(vparams);
}

void LabelVisitor::bwdVisualModel(Node*, VisualModel* model) {
    if (prepares(*model)) model->bwdDraw(vparams);
}

void LabelVisitor::processVisualModel(Node* node, VisualModel* model) {
    const bool late = stage_ != Stage::opaque;
    if (!vparams->displayFlags().getShowVisualModels()) return;
    if (!model->d_enable.getValue() && !(late && order_independent_)) return;  // that manager does not ask
    if (model->d_componentState.getValue() == sofa::core::objectmodel::ComponentState::Invalid) return;
    if (auto* mesh = dynamic_cast<Mesh*>(model)) return process_mesh(*node, *mesh);

    const Draw draw = [&] { late ? model->drawTransparent(vparams) : model->drawVisual(vparams); };
    if (prepares(*model)) return draw();
    if (is_placeless(*model) || stage_ == Stage::rest) return;
    Shader* shader = shading_of(*node, late).shader;
    const bool traced = shader || !is_plain(*model);
    paint(slot_of(*model, model->getPathName(), traced), traced, shader, draw);
}

// What showForceFields, showCollisionModels and the like draw is labelled by its node.
void LabelVisitor::processObject(Node* node, BaseObject* object) {
    if (stage_ != Stage::rest || is_placeless(*object)) return;
    paint(slot_of(*node, node->getPathName(), false), false, nullptr, [&] { object->draw(vparams); });
}

void LabelVisitor::process_mesh(Node& node, Mesh& mesh) {
    if (!mesh.hasTransparent()) {
        if (stage_ == Stage::opaque) draw_mesh(node, mesh, false);
        return;
    }
    const std::string path = mesh.getPathName();
    const bool added = value_of(mesh, "alphaBlend", false);
    const bool blended = added || order_independent_ || value_of(mesh, "blendTranslucency", true);
    const bool solid =
        !blended || std::ranges::any_of(request_.opaque, [&](const auto& name) { return is_within(path, name); });
    if (stage_ == Stage::opaque) {
        if (!solid) request_.see_through.push_back(path);
    } else if (stage_ == Stage::rest) {
        draw_layer(node, mesh);
    } else if (solid) {
        draw_mesh(node, mesh, true);
    } else if (!added && mesh.hasOpaque()) {
        auto groups = mesh.d_groups.getValue();
        std::erase_if(groups, [&](const Mesh::FaceGroup& group) {
            const auto& material =
                group.materialId < 0 ? mesh.d_material.getValue() : mesh.d_materials.getValue()[group.materialId];
            return material.useDiffuse && material.diffuse[3] < 1;
        });
        const Switched opaque_part(mesh, "groups", groups);
        draw_mesh(node, mesh, true);
    }
}

void LabelVisitor::draw_mesh(Node& node, Mesh& mesh, bool transparent) {
    const std::string path = mesh.getPathName();
    const auto [shader, effect] = shading_of(node, transparent);
    const bool traced = shader || is_smoothed(mesh);
    if (traced && !value_of(mesh, "depthTest", true))
        refusal = path + " has no depthTest, without which its depth is not known under " +
                  (shader ? shader->getPathName() : "lineSmooth or pointSmooth");
    if (effect == ShaderEffect::moves && request_.poses)
        refusal = shader->getPathName() + " may move the vertices of " + path +
                  ", which optical flow cannot follow: it needs gl_Position = ftransform(), and no geometry or "
                  "tessellation shader";

    glBindBuffer(GL_ARRAY_BUFFER, 0);
    glVertexPointer(3, GL_FLOAT, 0, nullptr);
    paint(slot_of(mesh, path, traced), traced, shader,
          [&] { transparent ? draw_unblended(mesh) : mesh.drawVisual(vparams); });
    GLint buffer = 0;
    if (request_.poses) glGetIntegerv(GL_VERTEX_ARRAY_BUFFER_BINDING, &buffer);
    const bool wireframe = !transparent && vparams->displayFlags().getShowWireFrame();
    if (buffer) request_.poses->emplace_back(mesh, buffer, wireframe, traced);
}

// Over the labels, once these have filled the depth buffer.
void LabelVisitor::draw_layer(Node& node, Mesh& mesh) {
    GLuint bits = 0;
    for (size_t layer = 0; layer < std::min<size_t>(request_.layers.size(), 8); ++layer)
        bits |= is_within(mesh.getPathName(), request_.layers[layer]) << layer;
    const bool translucent = value_of(mesh, "blendTranslucency", true);
    const bool hides = translucent && value_of(mesh, "writeZTransparent", false);
    if (!bits && !hides) return;
    // SOFA darkens what is behind a translucent model before it starts to cull.
    const Switched culling(mesh, "cullFace", translucent ? 0 : value_of(mesh, "cullFace", 0));
    Shader* shader = shading_of(node, true).shader;
    glPushAttrib(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    glEnable(GL_COLOR_LOGIC_OP);
    glLogicOp(GL_OR);
    glColorMask(GL_TRUE, GL_FALSE, GL_FALSE, GL_FALSE);
    glDepthMask(hides);
    paint(bits << slot_bits, shader || is_smoothed(mesh), shader, [&] { draw_unblended(mesh); });
    glPopAttrib();
}

// Either kind of blending would take over the depth buffer's mask.
void LabelVisitor::draw_unblended(Mesh& mesh) {
    const Switched translucency(mesh, "blendTranslucency", false), blending(mesh, "alphaBlend", false);
    mesh.internalDraw(vparams, mesh.hasTransparent());
}

LabelVisitor::Shading LabelVisitor::shading_of(Node& node, bool transparent) {
    Shader* shader = node.getShader(subsetsToManage);
    if (!shader || !shader->isActive()) return {};
    if (transparent && order_independent_ && !is_one_of(*shader, {"OglOITShader"})) return {};
    const ShaderEffect effect = effect_of(*shader);
    return {effect == ShaderEffect::none ? nullptr : shader, effect};
}

GLuint LabelVisitor::slot_of(const Base& thing, const std::string& path, bool traced) {
    if (slots.back().thing != &thing || slots.back().traced != traced) slots.push_back({&thing, path, traced});
    return GLuint(slots.size() - 1);
}

// To trace a thing is to draw it into the stencil, as SOFA draws it, and then to fill that.
void LabelVisitor::paint(GLuint value, bool traced, Shader* shader, const Draw& draw) {
    glUseProgram(program_);
    glUniform1ui(uniform_, value);
    if (!traced) return draw();

    glPushAttrib(GL_COLOR_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
    glDrawBuffer(GL_NONE);
    glUseProgram(0);
    glEnable(GL_STENCIL_TEST);
    glStencilFunc(GL_ALWAYS, 1, 1);
    glStencilOp(GL_KEEP, GL_KEEP, GL_REPLACE);
    if (shader) shader->start();
    draw();
    if (shader) shader->stop();
    glPopAttrib();
    glDrawBuffer(GL_COLOR_ATTACHMENT0);

    const Placement placement = Placement::current();
    glPushAttrib(GL_ENABLE_BIT | GL_STENCIL_BUFFER_BIT | GL_POLYGON_BIT);
    Placement().load();
    glUseProgram(program_);
    glDisable(GL_DEPTH_TEST);
    glDisable(GL_CULL_FACE);
    glPolygonMode(GL_FRONT_AND_BACK, GL_FILL);
    glEnable(GL_STENCIL_TEST);
    glStencilFunc(GL_EQUAL, 1, 1);
    glStencilOp(GL_KEEP, GL_KEEP, GL_ZERO);
    glRecti(-1, -1, 1, 1);
    glPopAttrib();
    placement.load();
}

}  // namespace surreal
