// One SOFA scene with an off-screen viewport: load or build it, step it, draw it.
#pragma once

#include <pybind11/numpy.h>
#include <sofa/component/visual/BaseCamera.h>

#include <optional>

#include "draw_tool.h"
#include "framebuffer.h"
#include "host/context.h"
#include "host/graph.h"

namespace surreal {

struct Message {
    bool error;
    std::string source, text;
};

// Loads SOFA's components and our plugin, and takes over its log.
void start_sofa(const std::string& plugin_path, const std::string& fallback_data);

class Scene {
  public:
    Scene(int width, int height, std::vector<std::string> search_paths);
    ~Scene();

    void load(const std::string& path);
    void build(const pybind11::function& create);
    void init();
    void use_camera(const pybind11::handle& camera, bool fit);
    void step(double dt, int count);
    void reset();
    // With a `shift`, from that far to the camera's right, and off-axis: what lies at `focus` stays in its place.
    void draw(double shift, double focus);
    void close();

    pybind11::object root() const;
    pybind11::list cameras() const;
    std::string diverged() const;
    pybind11::array_t<uint8_t> read_pixels();
    std::vector<Message> take_messages() { return std::exchange(messages_, {}); }

  private:
    class Active;

    template <class Work>
    void run(const Work& work);
    sofa::simulation::Node* node() const;
    void set_up_view(sofa::core::visual::VisualParams& params, double shift, double focus);

    int width_, height_;
    std::vector<std::string> search_paths_;
    std::optional<Context> context_;
    std::unique_ptr<DrawTool> draw_tool_;
    Framebuffer target_{GL_RGBA8};
    std::shared_ptr<Graph> graph_ = std::make_shared<Graph>();
    sofa::simulation::Node::SPtr root_;
    sofa::component::visual::BaseCamera::SPtr camera_;
    sofa::type::BoundingBox first_box_;
    std::vector<Message> messages_;
};

}  // namespace surreal
