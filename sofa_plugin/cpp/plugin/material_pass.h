// Takes the place of SOFA's draw, to shade the chosen meshes with one shader that Python gives. All else is as in SOFA.
#pragma once

#include <sofa/component/visual/VisualModelImpl.h>
#include <sofa/simulation/Node.h>

#include <map>
#include <span>

#include "plugin/rest_shape.h"
#include "plugin/shader_target.h"

namespace surreal {

// simulator/shading.py says what the numbers mean.
struct Shading {
    static constexpr int row = 32, noise_side = 64;

    const std::string& shader;             // the fragment shader
    std::span<const unsigned char> noise;  // two cubes of RGBA
    std::span<const float> rows;           // one for each mesh. If it begins with 0, SOFA shades that mesh
};

class MaterialPass {
  public:
    using Mesh = sofa::component::visual::VisualModelImpl;

    // The paths of the scene's meshes, in the order of `Shading::rows`.
    sofa::type::vector<std::string> list(sofa::simulation::Node& root);

    void draw(sofa::core::visual::VisualParams& params, sofa::simulation::Node& root, const Shading& shading);

    void release();
    void abandon() { programs_.abandon(), noise_ = {}; }

  private:
    struct Known {
        size_t row;
        RestShape rest;
    };

    void bind_noise(std::span<const unsigned char> noise);

    std::map<Mesh::SPtr, Known> meshes_;  // held, so that no other mesh takes an address
    ShaderTarget programs_{GL_RGBA8};
    std::array<GLuint, 2> noise_{};
};

}  // namespace surreal
