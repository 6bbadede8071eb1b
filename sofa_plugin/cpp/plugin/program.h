#pragma once

#include <sofa/gl/gl.h>

#include <stdexcept>
#include <utility>

namespace surreal {

inline GLuint make_program(const char* vertex_shader, const char* fragment_shader) {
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

}  // namespace surreal
