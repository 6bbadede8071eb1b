#include "plugin/material_pass.h"

#include <sofa/core/visual/VisualLoop.h>
#include <sofa/core/visual/VisualParams.h>
#include <sofa/simulation/VisualVisitor.h>

#include <functional>

#include "plugin/shader_effect.h"

namespace surreal {
namespace {

using sofa::core::visual::VisualModel;
using sofa::core::visual::VisualParams;
using sofa::simulation::Node;

// No fixed-function array that SOFA uses shares this attribute, nor any of its textures these units.
constexpr GLuint rest_attribute = 7, first_unit = 6;

constexpr const char* vertex_shader = R"(#version 330 compatibility
layout(location = 7) in vec3 rest_place;
out vec3 rest, place, normal;
out vec2 uv;
void main() {
    vec4 eye = gl_ModelViewMatrix * gl_Vertex;
    gl_Position = ftransform();
    gl_ClipVertex = eye;
    rest = rest_place;
    place = eye.xyz / eye.w;
    normal = gl_NormalMatrix * gl_Normal;
    uv = gl_MultiTexCoord0.xy;
})";

// One that moves or cuts the mesh stays, as the labels follow it. One that only colours it gives way to a material, and
// SOFA's shadows give way to our lamp too.
bool keeps_shader(Node& node, bool has_material) {
    auto* shader = node.getShader();
    if (!shader || !shader->isActive()) return false;
    return effect_of(*shader) != ShaderEffect::none || !(has_material || shader->getClassName() == "OglShadowShader");
}

class Visitor final : public sofa::simulation::VisualDrawVisitor {
  public:
    using Shade = std::function<bool(Node&, VisualModel&)>;  // returns whether it has drawn the model

    Visitor(VisualParams& params, Shade shade) : VisualDrawVisitor(&params), shade_(std::move(shade)) {}

  private:
    void processVisualModel(Node* node, VisualModel* model) override {
        if (!shade_(*node, *model)) VisualDrawVisitor::processVisualModel(node, model);
    }

    Shade shade_;
};

}  // namespace

sofa::type::vector<std::string> MaterialPass::list(Node& root) {
    auto before = std::exchange(meshes_, {});
    sofa::type::vector<std::string> paths;
    for (Mesh* mesh : root.getTreeObjects<Mesh>()) {
        meshes_[mesh] = {paths.size(), std::move(before[mesh].rest)};
        paths.push_back(mesh->getPathName());
    }
    return paths;
}

void MaterialPass::bind_noise(std::span<const unsigned char> noise) {
    constexpr int side = Shading::noise_side, bytes = 4 * side * side * side;
    if (noise.size() != 2 * bytes) throw std::runtime_error("materials need their two cubes of noise");
    const bool fresh = !noise_[0];
    if (fresh) glGenTextures(2, noise_.data());
    for (const int i : {0, 1}) {
        glActiveTexture(GL_TEXTURE0 + first_unit + i);
        glBindTexture(GL_TEXTURE_3D, noise_[i]);
        if (!fresh) continue;
        glTexParameteri(GL_TEXTURE_3D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
        const SavedState plain_transfers;
        glTexImage3D(GL_TEXTURE_3D, 0, GL_RGBA8, side, side, side, 0, GL_RGBA, GL_UNSIGNED_BYTE, &noise[i * bytes]);
    }
    glActiveTexture(GL_TEXTURE0);
}

void MaterialPass::draw(VisualParams& params, Node& root, const Shading& shading) {
    if (!GLEW_VERSION_3_3) throw std::runtime_error("materials need OpenGL 3.3");
    const GLuint program = programs_.program(vertex_shader, shading.shader);
    bind_noise(shading.noise);
    const auto shade = [&](Node& node, VisualModel& model) {
        const auto found = meshes_.find(dynamic_cast<Mesh*>(&model));
        if (found == meshes_.end() || (found->second.row + 1) * Shading::row > shading.rows.size()) return false;
        Mesh& mesh = *found->first;
        const float* row = &shading.rows[found->second.row * Shading::row];
        if (!row[0] || keeps_shader(node, row[0] > 1) || mesh.getVertices().empty()) return false;
        const bool late = params.pass() == VisualParams::Transparent;
        if (late != mesh.hasTransparent()) return false;

        glUseProgram(program);
        glUniform4fv(glGetUniformLocation(program, "row"), Shading::row / 4, row);
        glUniform1i(glGetUniformLocation(program, "noise"), first_unit);
        glUniform1i(glGetUniformLocation(program, "cells"), first_unit + 1);
        glUniform1i(glGetUniformLocation(program, "textured"), !mesh.d_texturename.getValue().empty());
        glBindBuffer(GL_ARRAY_BUFFER, 0);
        const auto& rest = found->second.rest.follow(mesh.getVertices());
        glVertexAttribPointer(rest_attribute, 3, GL_FLOAT, GL_FALSE, 0, rest.data());
        glEnableVertexAttribArray(rest_attribute);
        late ? mesh.drawTransparent(&params) : mesh.drawVisual(&params);
        glDisableVertexAttribArray(rest_attribute);
        glUseProgram(0);
        return true;
    };
    for (const auto pass : {VisualParams::Std, VisualParams::Transparent}) {
        params.pass() = pass;
        Visitor visitor(params, shade);
        if (const auto* loop = root.getVisualLoop()) visitor.setTags(loop->getTags());
        root.execute(&visitor);
    }
}

void MaterialPass::release() {
    programs_.release();
    if (noise_[0]) glDeleteTextures(2, noise_.data());
    noise_ = {};
    meshes_.clear();
}

}  // namespace surreal
