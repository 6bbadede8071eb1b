// Draws the last frame's meshes again, with where each point has gone since in place of its colour.
#pragma once

#include <sofa/component/visual/VisualModelImpl.h>

#include <array>
#include <vector>

#include "plugin/shader_target.h"

namespace surreal {

// A mesh as it is being drawn.
struct Pose {
    explicit Pose(const sofa::component::visual::VisualModelImpl& mesh);

    const void* mesh;
    std::vector<sofa::type::Vec3f> vertices;
    std::vector<GLuint> triangles;
    std::array<GLfloat, 16> model_view, projection;
};

class MotionPass {
  public:
    // Four numbers for each pixel of the last call's frame, top row first: how far it has moved right and down, its
    // depth now, and its depth then. They are NaN where no mesh was, or one that has since gained or lost vertices.
    void draw(std::vector<Pose> poses, int width, int height, float* motion);

    void release() { target_.release(); }
    void abandon() { target_.abandon(); }

  private:
    ShaderTarget target_{GL_RGBA32F};
    std::vector<Pose> before_;
};

}  // namespace surreal
