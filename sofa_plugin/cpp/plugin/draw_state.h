// What one of SOFA's passes starts from. It does not always end there: once a VisualStyle has hidden the visual
// models, SOFA undoes neither that, nor any VisualTransform or ClipPlane.
#pragma once

#include <sofa/core/visual/VisualParams.h>

#include "plugin/placement.h"

namespace surreal {

class DrawState {
  public:
    explicit DrawState(sofa::core::visual::VisualParams& params) : params_(params), flags_(params.displayFlags()) {}

    void restore() const {
        params_.displayFlags() = flags_;
        glMatrixMode(GL_MODELVIEW);
        for (GLint depth = stack_depth(); depth > depth_; --depth) glPopMatrix();
        placement_.load();
    }

  private:
    static GLint stack_depth() {
        GLint depth = 0;
        glGetIntegerv(GL_MODELVIEW_STACK_DEPTH, &depth);
        return depth;
    }

    sofa::core::visual::VisualParams& params_;
    sofa::core::visual::DisplayFlags flags_;
    Placement placement_ = Placement::current();
    GLint depth_ = stack_depth();
};

}  // namespace surreal
