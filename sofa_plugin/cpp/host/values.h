// Between SOFA's Data and Python's values.
#pragma once

#include <pybind11/pybind11.h>
#include <sofa/core/objectmodel/BaseData.h>

namespace surreal {

// A copy: a number, a string, a list of strings or an array.
pybind11::object read_value(const sofa::core::objectmodel::BaseData& data);
void write_value(sofa::core::objectmodel::BaseData& data, const pybind11::handle& value);

bool is_list_of_strings(const pybind11::handle& value);

// As an attribute of a scene file would spell it.
std::string as_attribute(const pybind11::handle& value);

}  // namespace surreal
