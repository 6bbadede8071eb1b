#include "plugin/pose.h"

#include <sofa/helper/OptionsGroup.h>

#include <algorithm>

#include "plugin/data_access.h"

namespace surreal {
namespace {

template <class Elements>
void append(Pose::Faces& faces, const Elements& elements, size_t first, size_t count) {
    for (size_t i = first; i < std::min(first + count, elements.size()); ++i)
        faces.indices.insert(faces.indices.end(), elements[i].begin(), elements[i].end());
}

}  // namespace

bool is_smoothed(const sofa::component::visual::VisualModelImpl& model) {
    return value_of(model, "lineSmooth", false) || value_of(model, "pointSmooth", false);
}

Pose::Pose(sofa::component::visual::VisualModelImpl& model, GLuint buffer, bool wireframe, bool cut)
    : mesh(&model),
      sources(model.d_vertPosIdx.getValue()),
      wireframe(wireframe),
      depth_test(value_of(model, "depthTest", true)),
      cut(cut),
      cull_face(value_of(model, "cullFace", 0)),
      line_width(value_of(model, "lineWidth", 1.0f)),
      point_size(value_of(model, "pointSize", 1.0f)) {
    if (is_smoothed(model)) line_width = 1.5f * line_width + 2, point_size += 2;  // to take in the fringe
    GLint bytes = 0;
    glBindBuffer(GL_ARRAY_BUFFER, buffer);
    glGetBufferParameteriv(GL_ARRAY_BUFFER, GL_BUFFER_SIZE, &bytes);
    vertices.resize(std::min(model.getVertices().size(), bytes / sizeof vertices[0]));
    glGetBufferSubData(GL_ARRAY_BUFFER, 0, vertices.size() * sizeof vertices[0], vertices.data());
    glBindBuffer(GL_ARRAY_BUFFER, 0);

    auto groups = model.d_groups.getValue();
    if (groups.empty()) {
        auto& all = groups.emplace_back();
        all.nbe = all.nbt = all.nbq = std::numeric_limits<GLuint>::max();
    }
    auto& [edges, triangles, quads] = faces;
    for (const auto& group : groups) {
        append(edges, model.getEdges(), group.edge0, group.nbe);
        append(triangles, model.getTriangles(), group.tri0, group.nbt);
        append(quads, model.getQuads(), group.quad0, group.nbq);
    }
    const std::string primitive =
        value_of(model, "primitiveType", sofa::helper::OptionsGroup{"DEFAULT"}).getSelectedItem();
    points = primitive == "POINTS";
    if (primitive == "LINES_ADJACENCY") quads.mode = GL_LINES_ADJACENCY;
    for (Faces& kind : faces)
        if (primitive == "PATCHES" || std::ranges::any_of(kind.indices, [&](GLuint i) { return i >= vertices.size(); }))
            kind.indices.clear();
}

void Pose::load() const {
    placement.load();
    glPolygonMode(GL_FRONT_AND_BACK, wireframe ? GL_LINE : GL_FILL);
    (depth_test ? glEnable : glDisable)(GL_DEPTH_TEST);
    (cull_face == 1 || cull_face == 2 ? glEnable : glDisable)(GL_CULL_FACE);
    glCullFace(cull_face == 1 ? GL_BACK : GL_FRONT);
    glLineWidth(line_width);
    glPointSize(point_size);
}

}  // namespace surreal
