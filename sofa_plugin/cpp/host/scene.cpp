#include "host/scene.h"

#include <sofa/component/visual/VisualModelImpl.h>
#include <sofa/core/ObjectFactory.h>
#include <sofa/core/objectmodel/KeypressedEvent.h>
#include <sofa/core/objectmodel/ScriptEvent.h>
#include <sofa/core/visual/VisualParams.h>
#include <sofa/helper/system/FileRepository.h>
#include <sofa/helper/system/PluginManager.h>
#include <sofa/simpleapi/SimpleApi.h>
#include <sofa/simulation/Simulation.h>
#include <sofa/simulation/UpdateContextVisitor.h>
#include <sofa/simulation/graph/init.h>

#include <mutex>

#include "host/checks.h"
#include "host/contents.h"

namespace py = pybind11;

namespace surreal {
namespace {

namespace nodes = sofa::simulation::node;
using sofa::component::visual::BaseCamera;
using sofa::core::visual::VisualModel;
using sofa::core::visual::VisualParams;
using sofa::helper::system::DataRepository;

// SOFA's search paths, log and drawing parameters are global, so one scene is active at a time.
std::mutex sofa_mutex;
thread_local bool inside_sofa = false;

// The host does not link SofaPython3, so a scene built there is handed over by adding one of these to its root.
class SurrealAnchor : public sofa::core::objectmodel::BaseObject {
  public:
    SOFA_CLASS(SurrealAnchor, sofa::core::objectmodel::BaseObject);
    static inline SurrealAnchor* last = nullptr;

  protected:
    SurrealAnchor() { last = this; }
    ~SurrealAnchor() override {
        if (last == this) last = nullptr;
    }
};

// For scenes that bring no light: a lamp just above and to the left of the camera.
void set_headlamp() {
    const GLfloat direction[] = {-0.25f, 0.35f, 1, 0}, ambient[] = {0.4f, 0.4f, 0.4f, 1},
                  white[] = {0.9f, 0.9f, 0.9f, 1};
    glLightfv(GL_LIGHT0, GL_POSITION, direction);
    glLightfv(GL_LIGHT0, GL_AMBIENT, ambient);
    glLightfv(GL_LIGHT0, GL_DIFFUSE, white);
    glLightfv(GL_LIGHT0, GL_SPECULAR, white);
    glEnable(GL_LIGHT0);
}

void forget_boxes(sofa::simulation::Node& node) {
    node.f_bbox.setValue({});
    for (const auto& child : node.child) forget_boxes(*child);
}

}  // namespace

void start_sofa(const std::string& plugin_path, const std::string& fallback_data) {
    const LogTo nowhere(nullptr);
    // Cleaning SOFA up would pull its plugins from under scenes that are still open. Not doing so is harmless, but
    // logged.
    std::atexit([] { logging::MessageDispatcher::getHandlers().clear(); });
    sofa::simulation::graph::init();
    DataRepository.addLastPath(fallback_data);
    for (const char* name : {"Sofa.Component", "Sofa.GL.Component"})
        if (!sofa::simpleapi::importPlugin(name)) throw std::runtime_error(std::string("SOFA cannot load ") + name);
    auto& plugins = sofa::helper::system::PluginManager::getInstance();
    std::ostringstream reason;
    auto& factory = *sofa::core::ObjectFactory::getInstance();
    factory.registerObjects(
        sofa::core::ObjectRegistrationData("Hands a scene to the embedded host.").add<SurrealAnchor>());
    if (factory.hasCreator("SurrealCapture")) return;  // SofaPython3 has loaded it
    plugins.loadPluginByPath(plugin_path, &reason);
    if (!factory.registerObjectsFromPlugin("SurReal"))
        throw std::runtime_error("SOFA cannot load " + plugin_path + ": " + reason.str());
}

// Points SOFA's globals and OpenGL at one scene while it lives.
class Scene::Active {
  public:
    explicit Active(Scene& scene) : lock_(sofa_mutex, std::defer_lock) {
        if (inside_sofa) throw std::runtime_error("a simulation cannot be stepped, drawn or closed from a callback");
        if (Context::forked()) throw NoOpenGL("a simulation cannot be used in a forked process: open it there instead");
        {
            const py::gil_scoped_release release;
            lock_.lock();
        }
        if (!scene.context_) throw std::runtime_error("this simulation is closed");
        current_.emplace(*scene.context_);
        scene.target_.bind(GL_FRAMEBUFFER, scene.width_ + 2 * scene.border_, scene.height_ + 2 * scene.border_);
        paths_ = DataRepository.getPaths();
        for (auto path = scene.search_paths_.rbegin(); path != scene.search_paths_.rend(); ++path)
            DataRepository.addFirstPath(*path);
        VisualParams& params = *VisualParams::defaultInstance();
        hosts_tool_ = std::exchange(params.drawTool(), scene.draw_tool_.get());
        params.setSupported(sofa::core::visual::API_OpenGL);
        params.displayFlags() = sofa::core::visual::DisplayFlags()
                                    .setShowAll(false)
                                    .setShowWireFrame(false)
                                    .setShowNormals(false)
                                    .setShowVisualModels(true);
        log_.emplace(&scene.messages_);
        inside_sofa = true;
    }

    ~Active() {
        inside_sofa = false;
        VisualParams::defaultInstance()->drawTool() = hosts_tool_;
        DataRepository.clear();
        for (const std::string& path : paths_) DataRepository.addLastPath(path);
    }

  private:
    std::unique_lock<std::mutex> lock_;
    std::optional<Context::Current> current_;
    std::optional<LogTo> log_;
    std::vector<std::string> paths_;
    sofa::helper::visual::DrawTool* hosts_tool_ = nullptr;
};

Scene::Scene(int width, int height, std::vector<std::string> search_paths, int samples, int border)
    : width_(width),
      height_(height),
      border_(border),
      search_paths_(std::move(search_paths)),
      context_(std::in_place),
      draw_tool_(std::make_unique<DrawTool>()),
      target_(GL_RGBA8, samples) {}

Scene::~Scene() {
    try {
        close();
    } catch (...) {  // it cannot be made current, and freeing its OpenGL objects would free someone else's
        if (context_)
            new std::tuple(std::move(graph_), std::move(root_), std::move(camera_), std::move(ready_models_),
                           std::move(draw_tool_));
    }
}

void Scene::close() {
    if (!context_) return;
    std::exception_ptr failure;
    {
        const Active active(*this);
        nodes::unload(root_);
        ready_models_.clear();
        camera_.reset();
        root_.reset();
        failure = std::exchange(graph_, nullptr)->failure;
        draw_tool_.reset();
        target_.release();
        resolved_.release();
    }
    context_.reset();
    if (failure) std::rethrow_exception(failure);
}

// Does SOFA's work without the GIL, and then raises what a callback raised meanwhile.
template <class Work>
void Scene::run(const Work& work) {
    const Active active(*this);
    graph_->init_added();
    {
        const py::gil_scoped_release release;
        work();
    }
    if (graph_->failure) std::rethrow_exception(std::exchange(graph_->failure, nullptr));
}

void Scene::require_open() const {
    if (!root_) throw std::runtime_error(context_ ? "SOFA could not load the scene" : "this simulation is closed");
}

sofa::simulation::Node* Scene::node() const {
    require_open();
    return root_.get();
}

void Scene::load(const std::string& path) {
    const Active active(*this);  // with the GIL: SOFA changes the working directory while it loads
    root_ = nodes::load(path);
}

void Scene::build(const py::function& create) {
    const Active active(*this);
    if (!root_) root_ = sofa::simulation::getSimulation()->createNewNode("root");
    create(root());
}

void Scene::adopt() {
    if (!SurrealAnchor::last) throw std::runtime_error("add a SurrealAnchor to the scene first");
    root_ = dynamic_cast<sofa::simulation::Node*>(SurrealAnchor::last->getContext());
    root_->removeObject(SurrealAnchor::last);
}

void Scene::send(const std::string& name) {
    sofa::core::objectmodel::KeypressedEvent key(name.back());
    sofa::core::objectmodel::ScriptEvent script(nullptr, name.c_str());
    sofa::core::objectmodel::Event* event = &script;
    if (name.starts_with("key ")) event = &key;
    run([&] { node()->propagateEvent(sofa::core::execparams::defaultInstance(), event); });
    stepped_ = true;  // a handler may have moved something, as a step does
}

void Scene::init() {
    // After an error, going on with half-made components can crash.
    const auto sound = [&] { return std::ranges::none_of(messages_, &Message::error); };
    run([&] {
        check_indices(*node());
        if (sound()) nodes::initRoot(node());
        if (sound()) nodes::initTextures(node());
        ready_models_ = visual_models();
        first_box_ = node()->f_bbox.getValue();
    });
    graph_->running = true;
}

void Scene::resize(int width, int height) {
    require_open();
    width_ = width, height_ = height;
}

py::object Scene::root() const { return handle_of(graph_, node()); }

std::string Scene::diverged() const { return find_diverged(*node()); }

py::tuple Scene::contents() {
    const Active active(*this);
    const Contents contents = contents_of(*node());
    py::list files;
    for (const std::string& path : contents.files) files.append(py::bytes(path));
    return py::make_tuple(py::bytes(contents.values), files);
}

py::list Scene::cameras() const {
    py::list found;
    for (BaseCamera* camera : node()->getTreeObjects<BaseCamera>()) found.append(handle_of(graph_, camera));
    return found;
}

py::list Scene::meshes() const {
    py::list found;
    for (auto* mesh : node()->getTreeObjects<sofa::component::visual::VisualModelImpl>())
        found.append(handle_of(graph_, mesh));
    return found;
}

void Scene::use_camera(const py::handle& camera, bool fit) {
    camera_ = &dynamic_cast<BaseCamera&>(thing_of(camera));
    camera_->setViewport(width_, height_);
    if (!fit) return;
    const sofa::type::BoundingBox& box = node()->f_bbox.getValue();
    camera_->setBoundingBox(box.minBBox(), box.maxBBox());
    camera_->setDefaultView(node()->getGravity());
    // That view may see a flat scene edge-on, and suits a square window: in a narrow one the camera steps back.
    const sofa::type::Vec3 centre = camera_->getLookAt(), extent = box.maxBBox() - box.minBBox();
    sofa::type::Vec3 away = (camera_->getPosition() - centre).normalized();
    for (int axis = 0; axis < 3; ++axis)
        if (extent[axis] < 0.02 * extent.norm() && std::abs(away[axis]) < 0.1) away[axis] = 1.5;
    const double distance = camera_->getDistance() * std::max(1.0, double(height_) / width_);
    const sofa::type::Vec3 position = centre + away.normalized() * distance;
    camera_->setView(position, camera_->getOrientationFromLookAt(position, centre));
}

double Scene::advance(double seconds) {
    run([&] {
        // Half way between two states, rounding must not decide which one is taken.
        while (!graph_->failure && node()->getDt() > 0 && seconds > node()->getDt() * 0.500001) {
            // Components ask their own node for dt, and SOFA hands the root's down only after a step.
            if (std::exchange(dt_, node()->getDt()) != node()->getDt())
                node()->execute<sofa::simulation::UpdateSimulationContextVisitor>(
                    sofa::core::execparams::defaultInstance());
            nodes::animate(node(), dt_);
            seconds -= dt_;
        }
        stepped_ = true;
    });
    return seconds;
}

void Scene::reset() {
    run([&] {
        nodes::reset(node());
        // Bounding boxes only ever grow, and the camera's clipping planes follow them.
        forget_boxes(*node());
        node()->f_bbox.setValue(first_box_);
        nodes::updateVisual(node());
    });
}

std::set<VisualModel::SPtr> Scene::visual_models() const {
    const auto found = node()->getTreeObjects<VisualModel>();
    return {found.begin(), found.end()};
}

// A model that was added while the scene ran has no OpenGL buffers yet.
void Scene::init_new_models() {
    const auto before = std::exchange(ready_models_, visual_models());
    const VisualParams* params = VisualParams::defaultInstance();
    for (VisualModel* model : node()->getTreeObjects<VisualModel>())
        if (!before.contains(model)) model->initVisual(params), model->updateVisual(params);
}

void Scene::set_up_view(VisualParams& params, double shift, double focus) {
    const sofa::type::BoundingBox& box = node()->f_bbox.getValue();
    if (box.isValid()) camera_->setBoundingBox(box.minBBox(), box.maxBBox());
    camera_->setViewport(width_, height_);
    double projection[16], model_view[16];
    camera_->getOpenGLProjectionMatrix(projection);
    camera_->getOpenGLModelViewMatrix(model_view);
    model_view[12] -= shift;
    projection[8] -= projection[0] * shift / focus;

    glViewport(border_, border_, width_, height_);
    glMatrixMode(GL_PROJECTION);
    glLoadMatrixd(projection);
    glMatrixMode(GL_MODELVIEW);
    glLoadIdentity();
    set_headlamp();
    glLoadMatrixd(model_view);

    params.viewport() = {border_, border_, width_, height_};
    params.zNear() = camera_->getZNear();
    params.zFar() = camera_->getZFar();
    params.sceneBBox() = box;
    params.setProjectionMatrix(projection);
    params.setModelViewMatrix(model_view);
}

void Scene::draw(double shift, double focus) {
    if (!camera_) throw std::runtime_error(context_ ? "no camera was chosen" : "this simulation is closed");
    run([&] {
        VisualParams& params = *VisualParams::defaultInstance();
        if (std::exchange(stepped_, false)) nodes::updateVisual(node());
        init_new_models();
        set_up_view(params, shift, focus);
        glClearColor(0, 0, 0, 1);
        glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
        glEnable(GL_DEPTH_TEST);
        glDepthFunc(GL_LEQUAL);
        glEnable(GL_LIGHTING);
        nodes::draw(&params, node());
    });
}

py::array_t<uint8_t> Scene::read_pixels() {
    const Active active(*this);
    const SavedState state;
    const int width = width_ + 2 * border_, height = height_ + 2 * border_;
    py::array_t<uint8_t> pixels({height, width, 3});
    resolved_.bind(GL_DRAW_FRAMEBUFFER, width, height);
    glBlitFramebuffer(0, 0, width, height, 0, 0, width, height, GL_COLOR_BUFFER_BIT, GL_NEAREST);
    resolved_.bind(GL_READ_FRAMEBUFFER, width, height);
    glReadPixels(0, 0, width, height, GL_RGB, GL_UNSIGNED_BYTE, pixels.mutable_data());
    return pixels[py::slice(std::nullopt, std::nullopt, -1)].attr("copy")();
}

}  // namespace surreal
