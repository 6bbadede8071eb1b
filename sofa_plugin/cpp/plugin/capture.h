// The capture component: after SOFA has drawn a frame, it reads it, hands it over, and shows what comes back.
#pragma once

#include <sofa/core/visual/VisualManager.h>

#include <optional>

#include "plugin/draw_state.h"
#include "plugin/label_pass.h"
#include "plugin/material_pass.h"
#include "plugin/motion_pass.h"

namespace surreal {

class SurrealCapture : public sofa::core::visual::VisualManager {
  public:
    SOFA_CLASS(SurrealCapture, sofa::core::visual::VisualManager);

    void init() override;
    void cleanup() override;
    void preDrawScene(sofa::core::visual::VisualParams* params) override;
    bool drawScene(sofa::core::visual::VisualParams* params) override;
    void postDrawScene(sofa::core::visual::VisualParams* params) override;

  protected:
    SurrealCapture();

  private:
    template <class T>
    using Values = sofa::Data<sofa::type::vector<T>>;
    using Viewport = std::array<GLint, 4>;

    void capture(sofa::core::visual::VisualParams& params, const Viewport& viewport);
    void draw_labels(sofa::core::visual::VisualParams& params, int width, int height);
    void follow_context();
    bool send(const std::string& name);
    void read_color(const Viewport& viewport);
    void write_color(const Viewport& viewport);

    Values<std::string> d_groups, d_opaque, d_layers;
    sofa::Data<bool> d_tracking;
    sofa::Data<std::string> d_shader;
    Values<unsigned char> d_noise;
    Values<float> d_materials;
    Values<std::string> d_meshPaths, d_labelPaths, d_seeThrough;
    Values<int> d_shape;
    Values<unsigned char> d_color, d_covers;
    Values<unsigned short> d_labels;
    Values<float> d_depth, d_motion;
    Values<double> d_projection, d_modelView, d_seconds;
    sofa::SingleLink<SurrealCapture, sofa::core::objectmodel::BaseObject, sofa::BaseLink::FLAG_STOREPATH> l_target;

    void* context_ = nullptr;         // the OpenGL context that holds our objects
    std::optional<DrawState> start_;  // of this frame's draw
    LabelTable table_;
    LabelPass label_pass_;
    MaterialPass material_pass_;
    std::string failure_;  // of this frame's material pass
    MotionPass motion_pass_;
    Framebuffer copy_{GL_RGBA8};
    std::vector<uint32_t> rgba_;
};

}  // namespace surreal
