#include "plugin/rest_shape.h"

#include <sofa/type/BoundingBox.h>

#include <algorithm>
#include <cmath>

namespace surreal {

using sofa::type::Vec3;
using sofa::type::Vec3f;

namespace {

Vec3f single(const Vec3& point) { return {float(point[0]), float(point[1]), float(point[2])}; }

// Gives the number of the nearest of some points. It looks along one direction, only as far as it must.
class Finder {
  public:
    explicit Finder(const RestShape::Points& points) : points_(points) {
        for (size_t i = 0; i < points.size(); ++i) sorted_.emplace_back(along(points[i]), i);
        std::ranges::sort(sorted_);
    }

    size_t operator()(const Vec3& place) const {
        const double here = along(place);
        const auto start = std::ranges::lower_bound(sorted_, std::pair(here, size_t(0)));
        std::pair<double, size_t> best{INFINITY, 0};
        const auto scan = [&](auto at, auto end) {
            for (; at != end && std::abs(at->first - here) < best.first; ++at)
                best = std::min(best, {(points_[at->second] - place).norm(), at->second});
        };
        scan(start, sorted_.end());
        scan(std::make_reverse_iterator(start), sorted_.rend());
        return best.second;
    }

  private:
    // Few meshes lie flat across this unit vector.
    static double along(const Vec3& point) { return 0.48 * point[0] + 0.6 * point[1] + 0.64 * point[2]; }

    const RestShape::Points& points_;
    std::vector<std::pair<double, size_t>> sorted_;
};

}  // namespace

const std::vector<Vec3f>& RestShape::follow(const Points& vertices) {
    if (last_.empty())
        begin(vertices);
    else if (vertices.size() != last_.size())
        renumber(vertices);
    last_ = vertices;
    return places_;
}

void RestShape::begin(const Points& vertices) {
    sofa::type::BoundingBox box;
    for (const Vec3& vertex : vertices) box.include(vertex);
    const Vec3 middle = (box.minBBox() + box.maxBBox()) / 2;
    radius_ = std::max((box.maxBBox() - middle).norm(), 1e-30);
    places_.clear();
    for (const Vec3& vertex : vertices) places_.push_back(single((vertex - middle) / radius_));
}

// After a cut, a vertex that has moved as little as is usual has its number still. The others have been renumbered or
// are new, and take their places from the nearest vertex of the last frame.
void RestShape::renumber(const Points& vertices) {
    const Finder nearest(last_);
    std::vector<double> moves;
    for (size_t i = 0; i < vertices.size(); i += vertices.size() / 64 + 1)
        moves.push_back((last_[nearest(vertices[i])] - vertices[i]).norm());
    std::ranges::sort(moves);
    const double usual = 3 * (moves.empty() ? 0 : moves[3 * moves.size() / 4]) + 1e-3 * radius_;
    std::vector<Vec3f> places;
    for (size_t i = 0; i < vertices.size(); ++i) {
        const bool stayed = i < last_.size() && (vertices[i] - last_[i]).norm() <= usual;
        const size_t from = stayed ? i : nearest(vertices[i]);
        const Vec3 beside = i < last_.size() ? Vec3() : (vertices[i] - last_[from]) / radius_;
        places.push_back(places_[from] + single(beside));
    }
    places_ = std::move(places);
}

}  // namespace surreal
