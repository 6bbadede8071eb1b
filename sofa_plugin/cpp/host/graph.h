// The scene graph as Python sees it: the few calls that scenes need, spelled as SofaPython3 spells them.
#pragma once

#include <pybind11/pybind11.h>
#include <sofa/simulation/Node.h>

#include <exception>
#include <memory>
#include <set>

namespace surreal {

// What a scene shares with the handles to its parts. They hold it weakly, so that closing the scene frees all of it
// there and then, with its OpenGL context current.
struct Graph {
    std::set<sofa::core::objectmodel::Base::SPtr> handed_out;
    std::exception_ptr failure;  // of a Python callback, to be raised once SOFA has returned

    // Objects that are added to a running scene are initialized together, before SOFA next works on it.
    bool running = false;
    std::vector<sofa::core::objectmodel::BaseObject::SPtr> added;
    void init_added();
};

pybind11::object handle_of(const std::shared_ptr<Graph>& graph, sofa::core::objectmodel::Base* thing);
sofa::core::objectmodel::Base& thing_of(const pybind11::handle& handle);

void bind_graph(pybind11::module_& module);

}  // namespace surreal
