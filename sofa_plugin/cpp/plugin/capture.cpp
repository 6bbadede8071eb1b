#include "plugin/capture.h"

#include <dlfcn.h>
#include <sofa/core/objectmodel/ScriptEvent.h>

#include <chrono>
#include <cstring>

namespace surreal {
namespace {

template <class T>
auto resized(sofa::Data<sofa::type::vector<T>>& data, size_t size) {
    auto values = sofa::helper::getWriteOnlyAccessor(data);
    values.resize(size);
    return values.wref().data();
}

// Between OpenGL's RGBA, bottom row first, and RGB, top row first.
template <int From, int To>
#ifdef __x86_64__
__attribute__((target_clones("avx2", "default")))
#endif
void flip(const uint8_t* __restrict from, int width, int height, uint8_t* __restrict to) {
    using Bytes = uint8_t __attribute__((vector_size(16)));
    for (int y = 0; y < height; ++y, from += From * width) {
        uint8_t* row = to + size_t(height - 1 - y) * width * To;
        int x = 0;
        for (Bytes four; x + 6 <= width; x += 4) {
            std::memcpy(&four, from + From * x, sizeof four);
            if constexpr (To == 3)
                four = __builtin_shufflevector(four, four, 0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 0, 0, 0, 0);
            else
                four = __builtin_shufflevector(four, ~Bytes{}, 0, 1, 2, 16, 3, 4, 5, 16, 6, 7, 8, 16, 9, 10, 11, 16);
            std::memcpy(row + To * x, &four, sizeof four);
        }
        for (; x < width; ++x)
            for (int c = 0; c < To; ++c) row[To * x + c] = c < 3 ? from[From * x + c] : 255;
    }
}

// Asked of whichever of the two libraries the host has loaded.
void* current_context() {
    for (const auto& [library, name] :
         {std::pair{"libEGL.so.1", "eglGetCurrentContext"}, {"libGL.so.1", "glXGetCurrentContext"}}) {
        void* handle = dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
        if (!handle) continue;
        const auto get = reinterpret_cast<void* (*)()>(dlsym(handle, name));
        void* context = get ? get() : nullptr;
        dlclose(handle);
        if (context) return context;
    }
    return nullptr;
}

// The seconds since it was last asked, once OpenGL has done what it was told so far.
class Stopwatch {
  public:
    double lap() {
        glFinish();
        const auto before = std::exchange(last_, std::chrono::steady_clock::now());
        return std::chrono::duration<double>(last_ - before).count();
    }

  private:
    std::chrono::steady_clock::time_point last_;
};

// These show images that they have drawn with matrices or shaders of their own.
void refuse_composites(sofa::simulation::Node& root, bool materials) {
    for (const auto& object : root.object) {
        const std::string kind = object->getClassName();
        if (kind == "PostProcessManager" || kind == "CompositingVisualLoop")
            throw std::runtime_error(object->getPathName() + " (" + kind +
                                     ") composes an image that labels and depth cannot follow: remove it");
        if (materials && kind == "OrderIndependentTransparencyManager")
            throw std::runtime_error(object->getPathName() + " draws the scene in its own way, so it cannot have " +
                                     "materials, a light, a tint or a scope: remove it, or turn those off");
    }
}

}  // namespace

SurrealCapture::SurrealCapture()
    : d_groups(initData(&d_groups, "groups", "Paths of nodes whose models share one label")),
      d_opaque(initData(&d_opaque, "opaque", "Paths of transparent models that hide what is behind them all the same")),
      d_layers(initData(&d_layers, "layers", "Up to 8 paths of transparent models to report in 'covers'")),
      d_tracking(initData(&d_tracking, false, "tracking", "Whether to report 'motion'")),
      d_shader(initData(&d_shader, "shader", "The materials' fragment shader; without one, SOFA shades all meshes")),
      d_noise(initData(&d_noise, "noise", "The materials' textures")),
      d_materials(initData(&d_materials, "materials", "The shader's numbers, for each of 'meshPaths'")),
      d_meshPaths(initData(&d_meshPaths, "meshPaths", "The scene's meshes; the target gets 'meshes' when they change")),
      d_labelPaths(initData(&d_labelPaths, "labelPaths", "The paths of labels 1, 2, ...")),
      d_seeThrough(initData(&d_seeThrough, "seeThrough", "Paths of the models that the labels look through")),
      d_shape(initData(&d_shape, "shape", "The frame's height and width")),
      d_color(initData(&d_color, "color", "RGB, top row first; written back if the target handles the event")),
      d_covers(initData(&d_covers, "covers", "For each pixel, a bit for each layer in front of its label")),
      d_labels(initData(&d_labels, "labels", "Each pixel's label; 0 on the background")),
      d_depth(initData(&d_depth, "depth", "Distance along the optical axis; infinite on the background")),
      d_motion(initData(&d_motion, "motion", "For each pixel of the last tracked frame: dx, dy, depth now and then")),
      d_projection(initData(&d_projection, "projection", "OpenGL's projection matrix, column by column")),
      d_modelView(initData(&d_modelView, "modelView", "OpenGL's model-view matrix, column by column")),
      d_seconds(initData(&d_seconds, "seconds", "What the last frame took: reading, labels, the target, writing back")),
      l_target(initLink("target", "The component that gets a ScriptEvent named 'frame' for each frame")) {
    for (sofa::core::objectmodel::BaseData* output : std::initializer_list<sofa::core::objectmodel::BaseData*>{
             &d_labelPaths, &d_seeThrough, &d_shape, &d_color, &d_covers, &d_labels, &d_depth, &d_motion, &d_projection,
             &d_modelView, &d_seconds}) {
        output->setGroup("Frame");
        output->setPersistent(false);
        output->setReadOnly(output != &d_color);
    }
    for (sofa::core::objectmodel::BaseData* hidden :
         std::initializer_list<sofa::core::objectmodel::BaseData*>{&d_shader, &d_noise, &d_materials, &d_meshPaths}) {
        hidden->setPersistent(false);
        hidden->setDisplayed(false);
    }
    // A GUI would try to list every pixel.
    d_color.setDisplayed(false);
    d_covers.setDisplayed(false);
    d_labels.setDisplayed(false);
    d_motion.setDisplayed(false);
    d_depth.setDisplayed(false);
}

void SurrealCapture::init() {
    if (getContext() != getContext()->getRootContext()) msg_error() << "SOFA calls it only in the scene's root node";
    // The last manager sees the draw's own start, and its end before another, such as an OglViewport, paints over it.
    auto& managers = static_cast<sofa::simulation::Node*>(getContext())->visualManager;
    managers.remove(this);
    managers.add(this);
}

void SurrealCapture::follow_context() {
    void* context = current_context();
    if (std::exchange(context_, context) == context) return;
    label_pass_.abandon();
    material_pass_.abandon();
    motion_pass_.abandon();
    copy_.abandon();
}

bool SurrealCapture::send(const std::string& name) {
    sofa::core::objectmodel::ScriptEvent event(nullptr, name.c_str());  // SofaPython3 cannot convert one with a sender
    l_target->handleEvent(&event);
    return event.isHandled();
}

void SurrealCapture::cleanup() {
    follow_context();
    label_pass_.release();
    material_pass_.release();
    motion_pass_.release();
    copy_.release();
}

void SurrealCapture::preDrawScene(sofa::core::visual::VisualParams* params) { start_.emplace(*params); }

bool SurrealCapture::drawScene(sofa::core::visual::VisualParams* params) {
    if (d_shader.getValue().empty() || !l_target) return false;
    auto& root = *static_cast<sofa::simulation::Node*>(getContext());
    follow_context();
    if (const auto paths = material_pass_.list(root); paths != d_meshPaths.getValue()) {
        d_meshPaths.setValue(paths);
        send("meshes");
    }
    try {
        material_pass_.draw(*params, root, {d_shader.getValue(), d_noise.getValue(), d_materials.getValue()});
    } catch (const std::runtime_error& error) {
        failure_ = error.what();
    }
    return failure_.empty();
}

void SurrealCapture::postDrawScene(sofa::core::visual::VisualParams* params) {
    if (!start_) start_.emplace(*params);
    start_->restore();
    Viewport viewport;
    glGetIntegerv(GL_VIEWPORT, viewport.data());
    if (!d_enable.getValue() || !l_target || viewport[2] < 1 || viewport[3] < 1) return;
    try {
        capture(*params, viewport);
    } catch (const std::runtime_error& error) {  // a GUI would not survive it
        send(std::string("failed ") + error.what());
    }
    start_->restore();
}

void SurrealCapture::capture(sofa::core::visual::VisualParams& params, const Viewport& viewport) {
    const auto [x, y, width, height] = viewport;
    if (x < 0 || y < 0) throw std::runtime_error("the viewport begins outside its framebuffer");
    if (!GLEW_VERSION_3_3 || !GLEW_ARB_texture_storage)
        throw std::runtime_error("this needs OpenGL 3.3 with ARB_texture_storage");
    if (!failure_.empty()) throw std::runtime_error(std::exchange(failure_, ""));
    refuse_composites(*static_cast<sofa::simulation::Node*>(getContext()), !d_shader.getValue().empty());
    follow_context();
    Stopwatch watch;
    watch.lap();
    const size_t pixels = size_t(width) * height;

    d_shape.setValue({height, width});
    glGetDoublev(GL_PROJECTION_MATRIX, resized(d_projection, 16));
    glGetDoublev(GL_MODELVIEW_MATRIX, resized(d_modelView, 16));
    read_color(viewport);
    const double reading = watch.lap();

    draw_labels(params, width, height);
    const double labelling = watch.lap();

    const bool handled = send("frame");
    const double handling = watch.lap();
    if (handled && d_color.getValue().size() == 3 * pixels) write_color(viewport);
    d_seconds.setValue({reading, labelling, handling, watch.lap()});
}

void SurrealCapture::draw_labels(sofa::core::visual::VisualParams& params, int width, int height) {
    auto& root = *static_cast<sofa::simulation::Node*>(getContext());
    const size_t pixels = size_t(width) * height;
    const bool tracking = d_tracking.getValue();
    std::vector<Pose> poses;
    table_.update(root, d_groups.getValue());
    label_pass_.draw(params, root, table_,
                     {.width = width,
                      .height = height,
                      .opaque = d_opaque.getValue(),
                      .layers = d_layers.getValue(),
                      .labels = resized(d_labels, pixels),
                      .depth = resized(d_depth, pixels),
                      .covers = d_layers.getValue().empty() ? nullptr : resized(d_covers, pixels),
                      .see_through = sofa::helper::getWriteOnlyAccessor(d_seeThrough).wref(),
                      .poses = tracking ? &poses : nullptr});
    if (table_.paths() != d_labelPaths.getValue()) d_labelPaths.setValue(table_.paths());
    if (tracking)
        motion_pass_.draw(std::move(poses), d_depth.getValue().data(), width, height, resized(d_motion, 4 * pixels));
}

void SurrealCapture::read_color(const Viewport& viewport) {
    const auto [x, y, width, height] = viewport;
    const SavedState state;
    rgba_.resize(size_t(width) * height);
    GLint drawn = 0, read_before = 0, samples = 0;
    glBindFramebuffer(GL_READ_FRAMEBUFFER, state.target());
    glGetIntegerv(GL_DRAW_BUFFER, &drawn);
    glGetIntegerv(GL_READ_BUFFER, &read_before);
    glGetIntegerv(GL_SAMPLES, &samples);
    glReadBuffer(drawn);
    if (samples > 0) {  // a multisampled target is read through a copy, at the same place
        copy_.bind(GL_DRAW_FRAMEBUFFER, x + width, y + height);
        glBlitFramebuffer(x, y, x + width, y + height, x, y, x + width, y + height, GL_COLOR_BUFFER_BIT, GL_NEAREST);
        copy_.bind(GL_READ_FRAMEBUFFER, x + width, y + height);
    }
    glReadPixels(x, y, width, height, GL_RGBA, GL_UNSIGNED_BYTE, rgba_.data());
    glBindFramebuffer(GL_READ_FRAMEBUFFER, state.target());
    glReadBuffer(read_before);
    flip<4, 3>(reinterpret_cast<const uint8_t*>(rgba_.data()), width, height, resized(d_color, 3 * rgba_.size()));
}

void SurrealCapture::write_color(const Viewport& viewport) {
    const auto [x, y, width, height] = viewport;
    flip<3, 4>(d_color.getValue().data(), width, height, reinterpret_cast<uint8_t*>(rgba_.data()));

    const SavedState state;
    copy_.bind(GL_READ_FRAMEBUFFER, x + width, y + height);
    glBindTexture(GL_TEXTURE_2D, copy_.texture());
    glTexSubImage2D(GL_TEXTURE_2D, 0, x, y, width, height, GL_RGBA, GL_UNSIGNED_BYTE, rgba_.data());
    glBlitFramebuffer(x, y, x + width, y + height, x, y, x + width, y + height, GL_COLOR_BUFFER_BIT, GL_NEAREST);
}

}  // namespace surreal
