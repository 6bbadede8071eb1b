// Where each vertex of a mesh was when it was first drawn. A material is fixed to these places.
#pragma once

#include <sofa/type/Vec.h>
#include <sofa/type/vector.h>

namespace surreal {

class RestShape {
  public:
    using Points = sofa::type::vector<sofa::type::Vec3>;

    // One place for each of the vertices as they are now, in radii of the mesh from its middle.
    const std::vector<sofa::type::Vec3f>& follow(const Points& vertices);

  private:
    void begin(const Points& vertices);
    void renumber(const Points& vertices);

    std::vector<sofa::type::Vec3f> places_;
    Points last_;
    double radius_ = 1;
};

}  // namespace surreal
