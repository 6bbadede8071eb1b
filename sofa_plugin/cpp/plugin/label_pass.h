// Draws the scene a second time, with what each pixel shows and how far away it is in place of its colour.
#pragma once

#include <sofa/core/visual/VisualParams.h>

#include "draw_tool.h"
#include "framebuffer.h"
#include "plugin/label_table.h"

namespace surreal {

class LabelPass {
  public:
    // Fills `labels` and `depth`, top row first, using the matrices that OpenGL has. See-through models are left out,
    // and listed in `see_through`, unless they are within one of the `opaque` paths.
    void draw(sofa::core::visual::VisualParams& params, sofa::simulation::Node& root, LabelTable& table,
              const LabelTable::Paths& opaque, int width, int height, uint16_t* labels, float* depth,
              LabelTable::Paths& see_through);

    void release();
    void abandon() { target_.abandon(), program_ = 0; }

  private:
    struct Pixel {
        uint32_t slot;
        float depth;
    };

    Framebuffer target_{GL_RG32UI};  // integers are never blended, whatever a component switches on
    GLuint program_ = 0;
    std::unique_ptr<DrawTool> draw_tool_;
    std::vector<Pixel> pixels_;
};

}  // namespace surreal
