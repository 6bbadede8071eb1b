// One SOFA scene with an off-screen viewport: load or build it, step it, draw it.
#pragma once

#include <pybind11/numpy.h>
#include <sofa/component/visual/BaseCamera.h>

#include <optional>

#include "draw_tool.h"
#include "framebuffer.h"
#include "host/context.h"
#include "host/graph.h"
#include "host/log.h"

namespace surreal {

// Loads SOFA's components and our plugin.
void start_sofa(const std::string& plugin_path, const std::string& fallback_data);

class Scene {
  public:
    Scene(int width, int height, std::vector<std::string> search_paths, int samples, int border);
    ~Scene();

    void load(const std::string& path);
    void build(const pybind11::function& create);
    // Takes the root of the scene, built by SofaPython3, to which a SurrealAnchor was added last.
    void adopt();
    void init();
    void resize(int width, int height);
    // "key K" is sent as a KeypressedEvent, and anything else as a ScriptEvent.
    void send(const std::string& name);
    void use_camera(const pybind11::handle& camera, bool fit);
    // Takes steps of the root's dt up to the state that is nearest to so many seconds on. Returns the seconds left
    // over.
    double advance(double seconds);
    void reset();
    // With a `shift`, from that far to the camera's right, and off-axis: what lies at `focus` stays in its place.
    void draw(double shift, double focus);
    void close();

    pybind11::object root() const;
    pybind11::list cameras() const;
    pybind11::list meshes() const;
    std::string diverged() const;
    pybind11::tuple contents();  // as bytes, and the paths of files as bytes
    pybind11::array_t<uint8_t> read_pixels();
    std::vector<Message> take_messages() { return std::exchange(messages_, {}); }

  private:
    class Active;

    template <class Work>
    void run(const Work& work);
    void require_open() const;
    sofa::simulation::Node* node() const;
    std::set<sofa::core::visual::VisualModel::SPtr> visual_models() const;
    void init_new_models();
    void set_up_view(sofa::core::visual::VisualParams& params, double shift, double focus);

    // The target has a border around the viewport, as in a host that draws other things beside it.
    int width_, height_, border_;
    std::vector<std::string> search_paths_;
    std::optional<Context> context_;
    std::unique_ptr<DrawTool> draw_tool_;
    Framebuffer target_, resolved_{GL_RGBA8};
    std::shared_ptr<Graph> graph_ = std::make_shared<Graph>();
    sofa::simulation::Node::SPtr root_;
    sofa::component::visual::BaseCamera::SPtr camera_;
    std::set<sofa::core::visual::VisualModel::SPtr> ready_models_;
    sofa::type::BoundingBox first_box_;
    double dt_ = 0;         // of the last step
    bool stepped_ = false;  // since the visual models were last updated
    std::vector<Message> messages_;
};

}  // namespace surreal
