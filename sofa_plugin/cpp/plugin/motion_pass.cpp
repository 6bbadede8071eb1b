#include "plugin/motion_pass.h"

#include <algorithm>
#include <limits>
#include <unordered_map>

namespace surreal {
namespace {

// OpenGL's own vertices and matrices are the last frame's. The texture coordinates are the vertices now.
constexpr const char* vertex_shader = R"(#version 330 compatibility
uniform mat4 model_view, projection;
out vec4 then, now;  // x, y and w on the screen, and the depth
vec4 seen(mat4 to_eye, mat4 to_screen, vec4 point) {
    vec4 eye = to_eye * point;
    return vec4((to_screen * eye).xyw, -eye.z / eye.w);
}
void main() {
    gl_Position = ftransform();
    then = seen(gl_ModelViewMatrix, gl_ProjectionMatrix, gl_Vertex);
    now = seen(model_view, projection, gl_MultiTexCoord0);
})";

constexpr const char* fragment_shader = R"(#version 330 compatibility
uniform vec2 to_pixels;
in vec4 then, now;
out vec4 pixel;
void main() { pixel = vec4((now.xy / now.z - then.xy / then.z) * to_pixels, now.w, then.w); })";

}  // namespace

Pose::Pose(const sofa::component::visual::VisualModelImpl& model)
    : mesh(&model), vertices(model.getVertices().begin(), model.getVertices().end()) {
    for (const auto& corners : model.getTriangles()) triangles.insert(triangles.end(), corners.begin(), corners.end());
    for (const auto& corners : model.getQuads())
        for (const int corner : {0, 1, 3, 1, 2, 3}) triangles.push_back(corners[corner]);
    if (std::ranges::any_of(triangles, [&](GLuint index) { return index >= vertices.size(); })) triangles.clear();
    glGetFloatv(GL_MODELVIEW_MATRIX, model_view.data());
    glGetFloatv(GL_PROJECTION_MATRIX, projection.data());
}

void MotionPass::draw(std::vector<Pose> poses, int width, int height, float* motion) {
    const SavedState state;
    const GLuint program = target_.begin(vertex_shader, fragment_shader, width, height);
    glDisable(GL_BLEND);
    const GLfloat nan = std::numeric_limits<float>::quiet_NaN(), unknown[] = {nan, nan, nan, nan};
    glClearBufferfv(GL_COLOR, 0, unknown);
    glUseProgram(program);
    glUniform2f(glGetUniformLocation(program, "to_pixels"), width / 2.0f, -height / 2.0f);
    for (const GLenum name : {GL_ARRAY_BUFFER, GL_ELEMENT_ARRAY_BUFFER}) glBindBuffer(name, 0);
    glClientActiveTexture(GL_TEXTURE0);
    for (const GLenum name : {GL_VERTEX_ARRAY, GL_TEXTURE_COORD_ARRAY}) glEnableClientState(name);

    std::unordered_map<const void*, const Pose*> by_mesh;
    for (const Pose& pose : poses) by_mesh[pose.mesh] = &pose;
    for (const Pose& then : before_) {
        const Pose* now = by_mesh[then.mesh];
        if (!now || now->vertices.size() != then.vertices.size()) continue;
        for (const auto& [mode, matrix] :
             {std::pair{GL_PROJECTION, &then.projection}, {GL_MODELVIEW, &then.model_view}})
            glMatrixMode(mode), glPushMatrix(), glLoadMatrixf(matrix->data());
        glUniformMatrix4fv(glGetUniformLocation(program, "model_view"), 1, GL_FALSE, now->model_view.data());
        glUniformMatrix4fv(glGetUniformLocation(program, "projection"), 1, GL_FALSE, now->projection.data());
        glVertexPointer(3, GL_FLOAT, 0, then.vertices.data());
        glTexCoordPointer(3, GL_FLOAT, 0, now->vertices.data());
        glDrawElements(GL_TRIANGLES, GLsizei(then.triangles.size()), GL_UNSIGNED_INT, then.triangles.data());
        for (const GLenum mode : {GL_PROJECTION, GL_MODELVIEW}) glMatrixMode(mode), glPopMatrix();
    }
    before_ = std::move(poses);

    glReadPixels(0, 0, width, height, GL_RGBA, GL_FLOAT, motion);
    const size_t row = size_t(4) * width;
    for (int y = 0; y < height / 2; ++y)
        std::swap_ranges(motion + y * row, motion + (y + 1) * row, motion + (height - 1 - y) * row);
}

}  // namespace surreal
