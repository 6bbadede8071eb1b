#include "host/values.h"

#include <pybind11/numpy.h>
#include <pybind11/stl.h>
#include <sofa/component/visual/VisualModelImpl.h>
#include <sofa/core/objectmodel/DataFileNameVector.h>

#include <cstring>

namespace py = pybind11;

namespace surreal {
namespace {

using sofa::core::objectmodel::BaseData;
using sofa::defaulttype::AbstractTypeInfo;
using Strings = sofa::Data<sofa::type::vector<std::string>>;

bool is_array(const AbstractTypeInfo& type) {
    return type.ValidInfo() && type.Container() && type.SimpleLayout() && (type.Scalar() || type.Integer());
}

py::dtype dtype_of(const AbstractTypeInfo& type) {
    const std::type_info& item = *type.ValueType()->type_info();
    const bool is_unsigned = item == typeid(unsigned char) || item == typeid(unsigned short) ||
                             item == typeid(unsigned) || item == typeid(unsigned long);
    const char* kind = type.Scalar() ? "f" : is_unsigned ? "u" : "i";
    return py::dtype(kind + std::to_string(type.byteSize()));
}

bool is_sequence(const py::handle& value) {
    return py::isinstance<py::list>(value) || py::isinstance<py::tuple>(value) || py::isinstance<py::array>(value);
}

void write_array(BaseData& data, const py::handle& value) {
    const AbstractTypeInfo& type = *data.getValueTypeInfo();
    const py::array array = py::module_::import("numpy").attr("ascontiguousarray")(value, dtype_of(type));
    const size_t count = array.size();
    if (type.FixedSize() ? count != type.size() : count % type.size() != 0)
        throw py::value_error(data.getName() + " is a " + type.name() + ", which " + std::to_string(count) +
                              " numbers do not fill");
    void* to = data.beginEditVoidPtr();
    type.setSize(to, sofa::Size(count));
    if (count) std::memcpy(type.getValuePtr(to), array.data(), array.nbytes());
    data.endEditVoidPtr();
}

}  // namespace

bool is_list_of_strings(const py::handle& value) {
    return (py::isinstance<py::list>(value) || py::isinstance<py::tuple>(value)) &&
           std::all_of(value.begin(), value.end(), [](py::handle item) { return py::isinstance<py::str>(item); });
}

std::string as_attribute(const py::handle& value) {
    if (py::hasattr(value, "tolist") && py::hasattr(value, "dtype")) return as_attribute(value.attr("tolist")());
    if (py::isinstance<py::bool_>(value)) return value.cast<bool>() ? "1" : "0";
    if (!is_sequence(value)) return py::str(value);
    std::string text;
    for (const py::handle item : value) text += (text.empty() ? "" : " ") + as_attribute(item);
    return text;
}

py::object read_value(const BaseData& data) {
    if (const auto* strings = dynamic_cast<const Strings*>(&data))
        return py::cast(static_cast<const std::vector<std::string>&>(strings->getValue()));
    if (const auto* flag = dynamic_cast<const sofa::Data<bool>*>(&data)) return py::bool_(flag->getValue());
    const AbstractTypeInfo& type = *data.getValueTypeInfo();
    const void* value = data.getValueVoidPtr();
    if (is_array(type)) {
        std::vector<size_t> shape{type.size(value)};
        if (const size_t columns = type.BaseType()->size(); columns > 1) shape = {shape[0] / columns, columns};
        return py::array(py::array(dtype_of(type), shape, shape[0] ? type.getValuePtr(value) : nullptr));
    }
    if (type.ValidInfo() && !type.Container() && type.Scalar()) return py::float_(type.getScalarValue(value, 0));
    if (type.ValidInfo() && !type.Container() && type.Integer()) return py::int_(type.getIntegerValue(value, 0));
    return py::str(data.getValueString());
}

void write_value(BaseData& data, const py::handle& value) {
    // A visual model sends its mesh to OpenGL again only when it is told to.
    if (auto* model = dynamic_cast<sofa::component::visual::VisualModelImpl*>(data.getOwner())) model->modified = true;
    if (is_list_of_strings(value)) {
        const auto items = value.cast<std::vector<std::string>>();
        if (auto* strings = dynamic_cast<Strings*>(&data)) return strings->setValue(items);
        if (auto* files = dynamic_cast<sofa::core::objectmodel::DataFileNameVector*>(&data)) {
            for (size_t i = 0; i < items.size(); ++i) files->addPath(items[i], i == 0);
            return;
        }
    }
    if (is_sequence(value) && is_array(*data.getValueTypeInfo())) return write_array(data, value);
    const std::string text = as_attribute(value);
    if (auto* string = dynamic_cast<sofa::Data<std::string>*>(&data)) return string->setValue(text);
    if (!(text.starts_with('@') ? data.setParent(text) : data.read(text)))
        throw py::value_error(data.getName() + " is a " + data.getValueTypeString() + ", not " + text.substr(0, 60));
}

}  // namespace surreal
