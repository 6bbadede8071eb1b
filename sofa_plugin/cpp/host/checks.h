// Faults in a scene that SOFA does not look for.
#pragma once

#include <sofa/simulation/Node.h>

#include <string>

namespace surreal {

// Logs an error for each mesh that names a point which it does not have. SOFA would read past the end.
void check_indices(sofa::simulation::Node& root);

// The path of a body whose position is no longer finite, if there is one.
std::string find_diverged(sofa::simulation::Node& root);

// From now on a crash, which a broken file can cause within SOFA, prints this line and ends the process with status 1.
void exit_on_crash(const std::string& line);

}  // namespace surreal
