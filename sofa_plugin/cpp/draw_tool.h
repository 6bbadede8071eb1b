// SOFA's draw tool, with spheres as meshes. Its own "fake" ones bring a shader that would replace the label pass's.
#pragma once

#include <sofa/gl/DrawToolGL.h>

namespace surreal {

class DrawTool final : public sofa::gl::DrawToolGL {
  public:
    using Points = std::vector<sofa::type::Vec3>;

    void drawFakeSpheres(const Points& points, const std::vector<float>& radii,
                         const sofa::type::RGBAColor& color) override {
        drawSpheres(points, radii, color);
    }

    void drawFakeSpheres(const Points& points, float radius, const sofa::type::RGBAColor& color) override {
        drawSpheres(points, radius, color);
    }
};

}  // namespace surreal
