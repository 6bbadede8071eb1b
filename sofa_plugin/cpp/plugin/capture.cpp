#include "plugin/capture.h"

#include <sofa/core/objectmodel/ScriptEvent.h>

#include <cstring>
#include <span>

namespace surreal {
namespace {

template <class T>
auto resized(sofa::Data<sofa::type::vector<T>>& data, size_t size) {
    auto values = sofa::helper::getWriteOnlyAccessor(data);
    values.resize(size);
    return values.wref().data();
}

}  // namespace

SurrealCapture::SurrealCapture()
    : d_groups(initData(&d_groups, "groups", "Paths of nodes whose models share one label")),
      d_opaque(initData(&d_opaque, "opaque", "Paths of see-through models that hide what is behind them all the same")),
      d_labelPaths(initData(&d_labelPaths, "labelPaths", "The paths of labels 1, 2, ...")),
      d_seeThrough(initData(&d_seeThrough, "seeThrough", "Paths of the models that the labels look through")),
      d_shape(initData(&d_shape, "shape", "The frame's height and width")),
      d_color(initData(&d_color, "color", "RGB, top row first; written back if the target handles the event")),
      d_labels(initData(&d_labels, "labels", "Each pixel's label; 0 on the background")),
      d_depth(initData(&d_depth, "depth", "Distance along the optical axis; infinite on the background")),
      d_projection(initData(&d_projection, "projection", "OpenGL's projection matrix, column by column")),
      d_modelView(initData(&d_modelView, "modelView", "OpenGL's model-view matrix, column by column")),
      l_target(initLink("target", "The component that gets a ScriptEvent named 'frame' for each frame")) {
    for (sofa::core::objectmodel::BaseData* output : std::initializer_list<sofa::core::objectmodel::BaseData*>{
             &d_labelPaths, &d_seeThrough, &d_shape, &d_color, &d_labels, &d_depth, &d_projection, &d_modelView}) {
        output->setGroup("Frame");
        output->setPersistent(false);
        output->setReadOnly(output != &d_color);
    }
    // A GUI would try to list every pixel.
    d_color.setDisplayed(false);
    d_labels.setDisplayed(false);
    d_depth.setDisplayed(false);
}

void SurrealCapture::init() {
    if (getContext() != getContext()->getRootContext()) msg_error() << "SOFA calls it only in the scene's root node";
}

void SurrealCapture::cleanup() {
    label_pass_.release();
    copy_.release();
}

void SurrealCapture::postDrawScene(sofa::core::visual::VisualParams* params) {
    Viewport viewport;
    glGetIntegerv(GL_VIEWPORT, viewport.data());
    const int width = viewport[2], height = viewport[3];
    if (!d_enable.getValue() || !l_target || width < 1 || height < 1) return;
    const size_t pixels = size_t(width) * height;

    d_shape.setValue({height, width});
    glGetDoublev(GL_PROJECTION_MATRIX, resized(d_projection, 16));
    glGetDoublev(GL_MODELVIEW_MATRIX, resized(d_modelView, 16));
    read_color(viewport);

    auto& root = *static_cast<sofa::simulation::Node*>(getContext());
    table_.update(root, d_groups.getValue());
    label_pass_.draw(*params, root, table_, d_opaque.getValue(), width, height, resized(d_labels, pixels),
                     resized(d_depth, pixels), sofa::helper::getWriteOnlyAccessor(d_seeThrough).wref());
    if (table_.paths() != d_labelPaths.getValue()) d_labelPaths.setValue(table_.paths());

    sofa::core::objectmodel::ScriptEvent event(nullptr, "frame");  // SofaPython3 cannot convert one with a sender
    l_target->handleEvent(&event);
    if (event.isHandled() && d_color.getValue().size() == 3 * pixels) write_color(viewport);
}

void SurrealCapture::read_color(const Viewport& viewport) {
    const auto [x, y, width, height] = viewport;
    const SavedState state;
    rgba_.resize(size_t(width) * height);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, state.target());
    GLint samples = 0;
    glGetIntegerv(GL_SAMPLES, &samples);
    if (samples > 0) {  // a multisampled target is read through a copy, at the same place
        copy_.bind(GL_DRAW_FRAMEBUFFER, x + width, y + height);
        glBlitFramebuffer(x, y, x + width, y + height, x, y, x + width, y + height, GL_COLOR_BUFFER_BIT, GL_NEAREST);
        copy_.bind(GL_READ_FRAMEBUFFER, x + width, y + height);
    }
    glReadPixels(x, y, width, height, GL_RGBA, GL_UNSIGNED_BYTE, rgba_.data());

    unsigned char* to = resized(d_color, 3 * rgba_.size());
    for (int row = height - 1; row >= 0; --row)
        for (const uint32_t pixel : std::span(&rgba_[size_t(row) * width], width)) std::memcpy(to, &pixel, 3), to += 3;
}

void SurrealCapture::write_color(const Viewport& viewport) {
    const auto [x, y, width, height] = viewport;
    const unsigned char* from = d_color.getValue().data();
    for (int row = height - 1; row >= 0; --row)
        for (uint32_t& pixel : std::span(&rgba_[size_t(row) * width], width)) {
            pixel = from[0] | from[1] << 8 | from[2] << 16 | 0xffu << 24;
            from += 3;
        }

    const SavedState state;
    copy_.bind(GL_READ_FRAMEBUFFER, x + width, y + height);
    glBindTexture(GL_TEXTURE_2D, copy_.texture());
    glTexSubImage2D(GL_TEXTURE_2D, 0, x, y, width, height, GL_RGBA, GL_UNSIGNED_BYTE, rgba_.data());
    glBlitFramebuffer(x, y, x + width, y + height, x, y, x + width, y + height, GL_COLOR_BUFFER_BIT, GL_NEAREST);
}

}  // namespace surreal
