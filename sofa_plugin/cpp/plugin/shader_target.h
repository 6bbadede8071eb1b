// Shaders of ours, and the off-screen image that they draw.
#pragma once

#include <map>
#include <stdexcept>
#include <string>

#include "framebuffer.h"

namespace surreal {

class ShaderTarget {
  public:
    explicit ShaderTarget(GLenum format) : target_(format) {}

    // Binds the target, with its depth cleared and tested.
    void begin(int width, int height) {
        target_.bind(GL_FRAMEBUFFER, width, height);
        glViewport(0, 0, width, height);
        glEnable(GL_DEPTH_TEST);
        glDepthMask(GL_TRUE);
        glClearBufferfi(GL_DEPTH_STENCIL, 0, 1, 0);
    }

    // Compiled when its fragment shader is first asked for.
    GLuint program(const char* vertex_shader, const std::string& fragment_shader) {
        GLuint& program = programs_[fragment_shader];
        if (!program) program = make_program(vertex_shader, fragment_shader.c_str());
        return program;
    }

    void release() {
        target_.release();
        for (const auto& [source, program] : programs_) glDeleteProgram(program);
        programs_.clear();
    }

    void abandon() { target_.abandon(), programs_.clear(); }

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
    std::map<std::string, GLuint> programs_;
};

}  // namespace surreal
