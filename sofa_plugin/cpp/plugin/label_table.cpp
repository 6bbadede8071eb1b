#include "plugin/label_table.h"

#include <sofa/component/visual/VisualModelImpl.h>

#include <stdexcept>

namespace surreal {
namespace {

template <class Visit>
void each_node(sofa::simulation::Node& node, const Visit& visit) {
    visit(node);
    for (const auto& child : node.child) each_node(*child, visit);
}

}  // namespace

bool is_within(const std::string& path, const std::string& ancestor) {
    return path.starts_with(ancestor) &&
           (path.size() == ancestor.size() || ancestor.ends_with('/') || path[ancestor.size()] == '/');
}

void LabelTable::update(sofa::simulation::Node& root, const Paths& groups) {
    // What has left the scene gives up its id, for whatever takes its path next.
    decltype(known_) before = std::exchange(known_, {});
    if (groups != groups_) before.clear();
    groups_ = groups;
    taken_.assign(paths_.size() + 1, false);
    const auto keep = [&](const auto& thing) {
        const auto found = before.find(&thing);
        if (found == before.end() || found->second.path != thing.getPathName()) return;
        known_.insert(*found);
        taken_[found->second.id] = true;
    };
    each_node(root, [&](sofa::simulation::Node& node) {
        keep(node);
        for (const auto& model : node.visualModel) keep(*model);
    });
    each_node(root, [&](sofa::simulation::Node& node) {
        for (const auto& model : node.visualModel)
            if (dynamic_cast<sofa::component::visual::VisualModelImpl*>(model)) id(*model, model->getPathName());
    });
}

uint16_t LabelTable::id(const Base& thing, const std::string& path) {
    if (const auto found = known_.find(&thing); found != known_.end()) return found->second.id;
    const auto group = std::ranges::find_if(groups_, [&](const std::string& name) { return is_within(path, name); });
    uint16_t id = id_of_name(group == groups_.end() ? path : *group);
    // SOFA lets two things have the same path.
    for (int twin = 2; group == groups_.end() && taken_[id]; ++twin) id = id_of_name(path + "#" + std::to_string(twin));
    taken_[id] = true;
    known_[&thing] = {path, id};
    return id;
}

uint16_t LabelTable::id_of_name(const std::string& name) {
    if (const auto found = ids_.find(name); found != ids_.end()) return found->second;
    if (paths_.size() == UINT16_MAX) throw std::runtime_error("a scene has at most 65,535 labels: group some models");
    paths_.push_back(name);
    taken_.push_back(false);
    return ids_[name] = uint16_t(paths_.size());
}

}  // namespace surreal
