// Which label each thing in the scene has. An id belongs to a path, and stays the same for the whole run.
#pragma once

#include <sofa/simulation/Node.h>

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

namespace surreal {

// Whether `path` is `ancestor` or lies below it.
bool is_within(const std::string& path, const std::string& ancestor);

class LabelTable {
  public:
    using Base = sofa::core::objectmodel::Base;
    using Paths = sofa::type::vector<std::string>;

    // Numbers the scene's meshes in the order of the graph, whether they are shown or not. Everything below one of
    // the `groups` shares a label.
    void update(sofa::simulation::Node& root, const Paths& groups);

    // The id of a node or a visual model, given to it now if it has none.
    uint16_t id(const Base& thing, const std::string& path);

    const Paths& paths() const { return paths_; }  // of ids 1, 2, ...

  private:
    struct Known {
        std::string path;
        uint16_t id;
    };

    uint16_t id_of_name(const std::string& name);

    Paths paths_, groups_;
    std::unordered_map<std::string, uint16_t> ids_;
    std::unordered_map<const Base*, Known> known_;
    std::vector<bool> taken_;  // by something that is in the scene now
};

}  // namespace surreal
