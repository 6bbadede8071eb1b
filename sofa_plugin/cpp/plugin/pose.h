// A mesh as it was drawn, with all that it takes to cover the same pixels again.
#pragma once

#include <sofa/component/visual/VisualModelImpl.h>

#include <vector>

#include "plugin/placement.h"

namespace surreal {

// Whether its lines or points are antialiased. Mesa crashes on such a point if the shader puts out integers.
bool is_smoothed(const sofa::component::visual::VisualModelImpl& model);

struct Pose {
    struct Faces {
        GLenum mode;
        size_t corners;
        std::vector<GLuint> indices{};

        bool operator==(const Faces&) const = default;
    };

    // Of the model that has just been drawn from `buffer`, whose vertices may be older than the model's Data.
    Pose(sofa::component::visual::VisualModelImpl& model, GLuint buffer, bool wireframe, bool cut);

    // Sets OpenGL's state to what it was drawn with.
    void load() const;

    sofa::component::visual::VisualModelImpl::SPtr mesh;  // held, so that no other mesh takes its address
    std::vector<sofa::type::Vec3f> vertices;
    std::vector<GLuint> sources;  // of each vertex, in a mesh whose points are split along seams
    std::array<Faces, 3> faces{{{GL_LINES, 2}, {GL_TRIANGLES, 3}, {GL_QUADS, 4}}};
    Placement placement = Placement::current();
    bool points, wireframe, depth_test;
    bool cut;  // by a shader or by smoothing, so that only the frame's depth tells which of its pixels were drawn
    int cull_face;
    float line_width, point_size;
};

}  // namespace surreal
