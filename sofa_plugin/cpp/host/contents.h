// What a scene is made of, to tell whether it has changed.
#pragma once

#include <sofa/simulation/Node.h>

#include <string>
#include <vector>

namespace surreal {

struct Contents {
    std::string values;              // each node and component, with the Data that the scene sets
    std::vector<std::string> files;  // that those name; `values` leaves their paths out
};

Contents contents_of(sofa::simulation::Node& root);

}  // namespace surreal
