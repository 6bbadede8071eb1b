// What one of the scene's shaders may do to a model's shape, as far as its source tells.
#pragma once

#include <sofa/core/visual/Shader.h>

namespace surreal {

enum class ShaderEffect {
    none,
    cuts,   // it may leave pixels out, or change their depth
    moves,  // it may also put vertices elsewhere
};

// With the clip planes that OpenGL has now.
ShaderEffect effect_of(sofa::core::visual::Shader& shader);

}  // namespace surreal
