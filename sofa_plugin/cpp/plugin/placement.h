// Where OpenGL puts what is drawn: its matrices and clip planes at one moment.
#pragma once

#include <sofa/gl/gl.h>

#include <array>
#include <optional>

namespace surreal {

struct Placement {
    using Matrix = std::array<GLfloat, 16>;
    static constexpr Matrix identity{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};

    static Placement current() {
        Placement now;
        glGetFloatv(GL_MODELVIEW_MATRIX, now.model_view.data());
        glGetFloatv(GL_PROJECTION_MATRIX, now.projection.data());
        for (GLenum i = 0; i < now.planes.size(); ++i)
            if (glIsEnabled(GL_CLIP_PLANE0 + i)) glGetClipPlane(GL_CLIP_PLANE0 + i, now.planes[i].emplace().data());
        return now;
    }

    void load() const {
        glMatrixMode(GL_PROJECTION);
        glLoadMatrixf(projection.data());
        glMatrixMode(GL_MODELVIEW);
        glLoadIdentity();
        for (GLenum i = 0; i < planes.size(); ++i) {
            if (planes[i]) glClipPlane(GL_CLIP_PLANE0 + i, planes[i]->data());
            (planes[i] ? glEnable : glDisable)(GL_CLIP_PLANE0 + i);
        }
        glLoadMatrixf(model_view.data());
    }

    Matrix model_view = identity, projection = identity;
    std::array<std::optional<std::array<GLdouble, 4>>, 8> planes{};  // in the eye's coordinates
};

}  // namespace surreal
