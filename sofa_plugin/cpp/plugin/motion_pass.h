// Draws the last frame's meshes again, with where each point has gone since in place of its colour.
#pragma once

#include <vector>

#include "plugin/pose.h"
#include "plugin/shader_target.h"

namespace surreal {

class MotionPass {
  public:
    // Four numbers for each pixel of the last call's frame, top row first: how far it has moved right and down, its
    // depth now, and its depth then. The first two are NaN where no mesh was, and where its vertices have since been
    // numbered anew. `poses` and `depth` are this frame's. It changes OpenGL's matrices.
    void draw(std::vector<Pose> poses, const float* depth, int width, int height, float* motion);

    void release() { target_.release(), depth_.release(), before_.clear(); }
    void abandon() { target_.abandon(), depth_.abandon(); }

  private:
    void draw_mesh(const Pose& then, const Pose* now, int width, int height);

    ShaderTarget target_{GL_RGBA32F};
    Framebuffer depth_{GL_R32F};  // the last frame's, if one of its meshes was cut
    std::vector<Pose> before_;
};

}  // namespace surreal
