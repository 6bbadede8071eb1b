#include "plugin/motion_pass.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <set>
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

constexpr const char* fragment_shader = R"(
uniform vec2 to_pixels;
uniform sampler2D depth;
in vec4 then, now;
out vec4 pixel;
void main() {
#ifdef CUT
    ivec2 place = ivec2(gl_FragCoord.x, float(textureSize(depth, 0).y) - gl_FragCoord.y);
    if (abs(texelFetch(depth, place, 0).r - then.w) > 1e-3 * abs(then.w)) discard;
#endif
    pixel = vec4((now.xy / now.z - then.xy / then.z) * to_pixels, now.w, then.w);
})";

constexpr GLfloat nan = std::numeric_limits<GLfloat>::quiet_NaN();

// Splits the faces into those whose vertices still have their numbers, and the others. SOFA fills the place of a
// removed face with the last one, so a face is looked for elsewhere only if their number has changed.
std::array<std::vector<GLuint>, 2> kept_and_lost(const Pose::Faces& then, const Pose::Faces& now) {
    const auto face = [](const Pose::Faces& faces, size_t first) {
        return std::vector(faces.indices.begin() + first, faces.indices.begin() + first + faces.corners);
    };
    const bool in_place = then.indices.size() == now.indices.size();
    std::set<std::vector<GLuint>> present;
    for (size_t i = 0; !in_place && i < now.indices.size(); i += now.corners) present.insert(face(now, i));
    std::array<std::vector<GLuint>, 2> split;
    for (size_t i = 0; i < then.indices.size(); i += then.corners) {
        const auto corners = face(then, i);
        const bool kept = in_place ? corners == face(now, i) : present.contains(corners);
        split[!kept].insert(split[!kept].end(), corners.begin(), corners.end());
    }
    return split;
}

}  // namespace

// What has no flow is drawn too, as it hid what was behind it.
void MotionPass::draw_mesh(const Pose& then, const Pose* now, int width, int height) {
    const bool same_vertices = now && now->vertices.size() == then.vertices.size() && now->sources == then.sources;
    if (!same_vertices) now = &then;
    const std::string header = then.cut ? "#version 330 compatibility\n#define CUT" : "#version 330 compatibility";
    const GLuint program = target_.program(vertex_shader, header + fragment_shader);
    glUseProgram(program);
    then.load();
    glUniformMatrix4fv(glGetUniformLocation(program, "model_view"), 1, GL_FALSE, now->placement.model_view.data());
    glUniformMatrix4fv(glGetUniformLocation(program, "projection"), 1, GL_FALSE, now->placement.projection.data());
    glVertexPointer(3, GL_FLOAT, 0, then.vertices.data());
    glTexCoordPointer(3, GL_FLOAT, 0, now->vertices.data());

    const auto draw = [&](GLenum mode, const std::vector<GLuint>& indices, bool known) {
        if (indices.empty()) return;
        const GLfloat half = known && same_vertices ? 0.5f : nan;
        glUniform2f(glGetUniformLocation(program, "to_pixels"), half * width, -half * height);
        glDrawElements(mode, GLsizei(indices.size()), GL_UNSIGNED_INT, indices.data());
    };
    if (then.points) {
        std::vector<GLuint> all(then.vertices.size());
        std::iota(all.begin(), all.end(), 0);
        return draw(GL_POINTS, all, then.faces == now->faces);
    }
    for (size_t kind = 0; kind < then.faces.size(); ++kind) {
        const Pose::Faces& faces = then.faces[kind];
        if (faces == now->faces[kind]) {
            draw(faces.mode, faces.indices, true);
        } else {
            const auto [kept, lost] = kept_and_lost(faces, now->faces[kind]);
            draw(faces.mode, kept, true);
            draw(faces.mode, lost, false);
        }
    }
}

void MotionPass::draw(std::vector<Pose> poses, const float* depth, int width, int height, float* motion) {
    const SavedState state;
    glActiveTexture(GL_TEXTURE0);
    const bool cut = std::ranges::any_of(poses, &Pose::cut);
    const bool needs_depth = cut || std::ranges::any_of(before_, &Pose::cut);
    if (needs_depth) depth_.bind(GL_READ_FRAMEBUFFER, width, height);
    target_.begin(width, height);
    if (needs_depth) glBindTexture(GL_TEXTURE_2D, depth_.texture());
    glDisable(GL_BLEND);
    const GLfloat unknown[] = {nan, nan, nan, nan};
    glClearBufferfv(GL_COLOR, 0, unknown);
    for (const GLenum name : {GL_ARRAY_BUFFER, GL_ELEMENT_ARRAY_BUFFER}) glBindBuffer(name, 0);
    glClientActiveTexture(GL_TEXTURE0);
    for (const GLenum name : {GL_VERTEX_ARRAY, GL_TEXTURE_COORD_ARRAY}) glEnableClientState(name);

    std::unordered_map<const void*, const Pose*> by_mesh;
    for (const Pose& pose : poses) by_mesh[pose.mesh.get()] = &pose;
    for (const Pose& then : before_) draw_mesh(then, by_mesh[then.mesh.get()], width, height);
    if (cut) glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, width, height, GL_RED, GL_FLOAT, depth);
    before_ = std::move(poses);

    glReadPixels(0, 0, width, height, GL_RGBA, GL_FLOAT, motion);
    const size_t row = size_t(4) * width;
    for (int y = 0; y < height / 2; ++y)
        std::swap_ranges(motion + y * row, motion + (y + 1) * row, motion + (height - 1 - y) * row);
}

}  // namespace surreal
