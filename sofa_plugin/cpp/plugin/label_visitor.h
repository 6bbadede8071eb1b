// SOFA's own traversal, which draws each thing's slot and depth in place of its colour.
#pragma once

#include <sofa/simulation/VisualVisitor.h>

#include <functional>

#include "plugin/label_pass.h"
#include "plugin/shader_effect.h"

namespace surreal {

constexpr int slot_bits = 24;  // the layers' bits lie above

// One thing that may be drawn in this frame. A node gets a label only once a pixel shows that it draws anything.
struct Slot {
    const sofa::core::objectmodel::Base* thing = nullptr;
    std::string path;
    bool traced = false;  // then its depth is only in the depth buffer
    int id = -1;
};

class LabelVisitor final : public sofa::simulation::VisualDrawVisitor {
  public:
    using Node = sofa::simulation::Node;
    using VisualModel = sofa::core::visual::VisualModel;

    enum class Stage {
        opaque,  // SOFA's first pass
        solid,   // the visual models of its transparent pass that have labels
        rest,    // the rest of that pass: layers, and what other components draw
    };

    LabelVisitor(sofa::core::visual::VisualParams& params, Node& root, GLuint program, const LabelRequest& request);

    void run(Stage stage);

    std::vector<Slot> slots{{nullptr, "", false, 0}};  // the background
    std::string refusal;                               // why the frame cannot have what was asked for

  private:
    using Mesh = sofa::component::visual::VisualModelImpl;
    using Draw = std::function<void()>;

    struct Shading {
        sofa::core::visual::Shader* shader = nullptr;  // only if it has an effect
        ShaderEffect effect = ShaderEffect::none;
    };

    void fwdVisualModel(Node*, VisualModel* model) override;
    void bwdVisualModel(Node*, VisualModel* model) override;
    void processVisualModel(Node* node, VisualModel* model) override;
    void processObject(Node* node, sofa::core::objectmodel::BaseObject* object) override;

    void process_mesh(Node& node, Mesh& mesh);
    void draw_mesh(Node& node, Mesh& mesh, bool transparent);
    void draw_layer(Node& node, Mesh& mesh);
    void draw_unblended(Mesh& mesh);
    Shading shading_of(Node& node, bool transparent);
    GLuint slot_of(const sofa::core::objectmodel::Base& thing, const std::string& path, bool traced);
    void paint(GLuint value, bool traced, sofa::core::visual::Shader* shader, const Draw& draw);

    Node& root_;
    GLuint program_;
    GLint uniform_;
    const LabelRequest& request_;
    bool order_independent_;  // whether a manager blends all transparent models in its own way
    Stage stage_ = Stage::opaque;
};

}  // namespace surreal
