// An off-screen target of one colour format, and a guard for the OpenGL state that drawing to it changes.
#pragma once

#include <sofa/gl/gl.h>

#include <stdexcept>
#include <string>

namespace surreal {

// Its OpenGL context must be current when it is bound or released.
class Framebuffer {
  public:
    explicit Framebuffer(GLenum format, int samples = 0) : format_(format), samples_(samples) {}
    Framebuffer(const Framebuffer&) = delete;
    Framebuffer& operator=(const Framebuffer&) = delete;

    GLuint texture() const { return texture_; }

    void bind(GLenum target, int width, int height) {
        if (width != width_ || height != height_) create(target, width, height);
        glBindFramebuffer(target, framebuffer_);
    }

    void release() {
        if (!framebuffer_) return;
        glDeleteFramebuffers(1, &framebuffer_);
        glDeleteTextures(1, &texture_);
        glDeleteRenderbuffers(1, &depth_);
        abandon();
    }

    // For when its context is out of reach: in another one, its names would be someone else's.
    void abandon() { framebuffer_ = width_ = height_ = 0; }

  private:
    void create(GLenum target, int width, int height) {
        release();
        glGenTextures(1, &texture_);
        const GLenum kind = samples_ ? GL_TEXTURE_2D_MULTISAMPLE : GL_TEXTURE_2D;
        glBindTexture(kind, texture_);
        samples_ ? glTexImage2DMultisample(kind, samples_, format_, width, height, GL_TRUE)
                 : glTexStorage2D(kind, 1, format_, width, height);
        glBindTexture(kind, 0);
        glGenRenderbuffers(1, &depth_);
        glBindRenderbuffer(GL_RENDERBUFFER, depth_);
        glRenderbufferStorageMultisample(GL_RENDERBUFFER, samples_, GL_DEPTH24_STENCIL8, width, height);
        glGenFramebuffers(1, &framebuffer_);
        glBindFramebuffer(target, framebuffer_);
        glFramebufferTexture2D(target, GL_COLOR_ATTACHMENT0, kind, texture_, 0);
        glFramebufferRenderbuffer(target, GL_DEPTH_STENCIL_ATTACHMENT, GL_RENDERBUFFER, depth_);
        if (glCheckFramebufferStatus(target) != GL_FRAMEBUFFER_COMPLETE)
            throw std::runtime_error("the OpenGL driver cannot draw an image of " + std::to_string(width) + "×" +
                                     std::to_string(height) +
                                     (samples_ ? " with " + std::to_string(samples_) + " samples" : ""));
        width_ = width;
        height_ = height;
    }

    GLenum format_;
    int samples_;
    GLuint framebuffer_ = 0, texture_ = 0, depth_ = 0;
    int width_ = 0, height_ = 0;
};

// Restores the state on any way out, and sets plain pixel transfers meanwhile.
class SavedState {
  public:
    SavedState() {
        glGetIntegerv(GL_DRAW_FRAMEBUFFER_BINDING, &draw_);
        glGetIntegerv(GL_READ_FRAMEBUFFER_BINDING, &read_);
        glGetIntegerv(GL_CURRENT_PROGRAM, &program_);
        glGetIntegerv(GL_RENDERBUFFER_BINDING, &renderbuffer_);
        glPushAttrib(GL_ALL_ATTRIB_BITS);
        glPushClientAttrib(GL_CLIENT_ALL_ATTRIB_BITS);
        for (const GLenum name : {GL_PACK_ALIGNMENT, GL_UNPACK_ALIGNMENT}) glPixelStorei(name, 1);
        for (const GLenum name : {GL_PACK_ROW_LENGTH, GL_PACK_SKIP_ROWS, GL_PACK_SKIP_PIXELS, GL_UNPACK_ROW_LENGTH,
                                  GL_UNPACK_SKIP_ROWS, GL_UNPACK_SKIP_PIXELS})
            glPixelStorei(name, 0);
        for (const GLenum name : {GL_PIXEL_PACK_BUFFER, GL_PIXEL_UNPACK_BUFFER}) glBindBuffer(name, 0);
        glDisable(GL_FRAMEBUFFER_SRGB);
        glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
        glDisable(GL_SCISSOR_TEST);
    }
    SavedState(const SavedState&) = delete;

    ~SavedState() {
        glBindFramebuffer(GL_DRAW_FRAMEBUFFER, draw_);
        glBindFramebuffer(GL_READ_FRAMEBUFFER, read_);
        glBindRenderbuffer(GL_RENDERBUFFER, renderbuffer_);
        glUseProgram(program_);
        glPopClientAttrib();
        glPopAttrib();
    }

    GLuint target() const { return draw_; }

  private:
    GLint draw_ = 0, read_ = 0, program_ = 0, renderbuffer_ = 0;
};

}  // namespace surreal
