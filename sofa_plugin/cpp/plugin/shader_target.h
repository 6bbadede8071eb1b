// A shader of ours, and the off-screen picture that it draws.
#pragma once

#include <stdexcept>
#include <utility>

#include "framebuffer.h"

namespace surreal {

class ShaderTarget {
  public:
    explicit ShaderTarget(GLenum format) : target_(format) {}

    // Binds the target, with its depth cleared and tested, and returns the program.
    GLuint begin(const char* vertex_shader, const char* fragment_shader, int width, int height) {
        if (!program_) program_ = make_program(vertex_shader, fragment_shader);
        target_.bind(GL_FRAMEBUFFER, width, height);
        glViewport(0, 0, width, height);
        glEnable(GL_DEPTH_TEST);
        glDepthMask(GL_TRUE);
        glClearBufferfi(GL_DEPTH_STENCIL, 0, 1, 0);
        return program_;
    }

    void release() {
        target_.release();
        if (program_) glDeleteProgram(std::exchange(program_, 0));
    }

    void abandon() { target_.abandon(), program_ = 0; }

  private:
    static GLuint make_program(const char* vertex_shader, const char* fragment_shader) {
        const GLuint program = glCreateProgram();
        for (const auto& [type, source] :
             {std::pair{GL_VERTEX_SHADER, vertex_shader}, {GL_FRAGMENT_SHADER, fragment_shader}}) {
            const GLuint shader = glCreateShader(type);
            glShaderSource(shader, 1, &source, nullptr);
            glCompileShader(shader);
            glAttachShader(program, shader);
            glDeleteShader(shader);
        }
        glLinkProgram(program);
        GLint linked = GL_FALSE;
        glGetProgramiv(program, GL_LINK_STATUS, &linked);
        if (linked) return program;
        glDeleteProgram(program);
        throw std::runtime_error("the OpenGL driver cannot compile our shaders (GLSL 3.30, compatibility profile)");
    }

    Framebuffer target_;
    GLuint program_ = 0;
};

}  // namespace surreal
