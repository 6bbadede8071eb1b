// Draws the scene a second time, with what each pixel shows and how far away it is in place of its colour.
#pragma once

#include <sofa/core/visual/VisualParams.h>

#include "draw_tool.h"
#include "plugin/label_table.h"
#include "plugin/pose.h"
#include "plugin/shader_target.h"

namespace surreal {

// What the pass is asked for, and where it puts it. Images have the top row first.
struct LabelRequest {
    int width, height;
    const LabelTable::Paths& opaque;  // transparent models within these are drawn all the same
    const LabelTable::Paths& layers;  // up to 8; those within one of these set its bit in `covers`
    uint16_t* labels;
    float* depth;
    uint8_t* covers;                 // needed only if there are layers
    LabelTable::Paths& see_through;  // the models that got no label
    std::vector<Pose>* poses;        // of those that did; may be null
};

class LabelPass {
  public:
    // From the state that SOFA's draw started with, which it changes as that draw does.
    void draw(sofa::core::visual::VisualParams& params, sofa::simulation::Node& root, LabelTable& table,
              const LabelRequest& request);

    void release();
    void abandon() { target_.abandon(); }

  private:
    struct Pixel {
        uint32_t slot;
        float depth;
    };

    ShaderTarget target_{GL_RG32UI};  // integers are never blended, whatever a component switches on
    std::unique_ptr<DrawTool> draw_tool_;
    std::vector<Pixel> pixels_;
    std::vector<float> window_depth_;  // read only for traced things
};

}  // namespace surreal
