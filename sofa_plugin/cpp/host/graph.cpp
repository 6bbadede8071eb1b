#include "host/graph.h"

#include <sofa/core/ObjectFactory.h>
#include <sofa/core/objectmodel/KeypressedEvent.h>
#include <sofa/core/objectmodel/ScriptEvent.h>
#include <sofa/simulation/AnimateBeginEvent.h>

#include "host/values.h"

namespace py = pybind11;
using namespace pybind11::literals;

namespace surreal {
namespace {

using sofa::core::objectmodel::Base;
using sofa::core::objectmodel::BaseData;
using sofa::core::objectmodel::BaseObject;
using sofa::core::objectmodel::KeypressedEvent;
using sofa::core::objectmodel::ScriptEvent;
using sofa::simulation::Node;

// Passes SOFA's events to handler(name): "step", "reset", "close", "key K", or a ScriptEvent's name.
// It returns whether it handled the event.
class Listener : public BaseObject {
  public:
    SOFA_CLASS(Listener, sofa::core::objectmodel::BaseObject);

    py::object handler;
    std::weak_ptr<Graph> graph;
    std::vector<std::unique_ptr<BaseData>> own_data;

    void reset() override { call("reset"); }
    void cleanup() override { call("close"); }

    void handleEvent(sofa::core::objectmodel::Event* event) override {
        if (sofa::simulation::AnimateBeginEvent::checkEventType(event)) call("step");
        if (KeypressedEvent::checkEventType(event))
            call("key " + std::string(1, static_cast<KeypressedEvent*>(event)->getKey()));
        if (ScriptEvent::checkEventType(event) && call(static_cast<ScriptEvent*>(event)->getEventName()))
            event->setHandled();
    }

  private:
    bool call(const std::string& name) {
        const py::gil_scoped_acquire acquire;
        const auto open = graph.lock();
        try {
            if (!open || open->failure) return false;
            const bool handled = py::bool_(handler(name));
            open->init_added();
            return handled;
        } catch (...) {  // SOFA's visitors are not safe to throw through
            open->failure = std::current_exception();
            return false;
        }
    }
};

template <class T>
struct Handle {
    std::weak_ptr<Graph> weak;
    T* pointer;

    std::shared_ptr<Graph> graph() const {
        if (auto open = weak.lock()) return open;
        throw std::runtime_error("this simulation is closed");
    }
    T* operator->() const { return graph(), pointer; }
};

using DataHandle = Handle<BaseData>;
using BaseHandle = Handle<Base>;
struct NodeHandle : BaseHandle {
    Node* operator->() const { return graph(), dynamic_cast<Node*>(pointer); }
};

py::object find_data(const BaseHandle& self, const std::string& name) {
    BaseData* data = self->findData(name);
    return data ? py::cast(DataHandle{self.weak, data}) : py::none();
}

void set_data(const BaseHandle& self, const std::string& name, const py::handle& value) {
    BaseData* data = self->findData(name);
    if (!data) throw py::attribute_error(self->getClassName() + " has no Data named " + name);
    write_value(*data, value);
}

py::object get_attribute(const BaseHandle& self, const std::string& name) {
    py::object found = find_data(self, name);
    if (auto* node = dynamic_cast<Node*>(self.pointer); node && found.is_none()) {
        Base* child = node->getChild(name);
        found = handle_of(self.graph(), child ? child : node->getObject(name));
    }
    if (found.is_none()) throw py::attribute_error(self->getName() + " has nothing named " + name + " on this host");
    return found;
}

std::string path_of(const BaseHandle& self) { return self->getPathName(); }

py::object add_child(const NodeHandle& self, const std::string& name, const py::kwargs& values) {
    const py::object child = handle_of(self.graph(), self->createChild(name).get());
    for (const auto& [key, value] : values) set_data(child.cast<BaseHandle>(), py::str(key), value);
    return child;
}

py::object add_object(const NodeHandle& self, const std::string& type, const py::kwargs& values) {
    // A list of strings has no spelling that every kind of Data reads, so it is set afterwards. Plugins load at once.
    const auto set_later = [&](py::handle value) { return is_list_of_strings(value) && type != "RequiredPlugin"; };
    const std::string name =
        self->getNameHelper().resolveName(type, sofa::core::ComponentNameHelper::Convention::python);
    sofa::core::objectmodel::BaseObjectDescription description(name.c_str(), type.c_str());
    for (const auto& [key, value] : values)
        if (!set_later(value)) description.setAttribute(py::str(key), as_attribute(value));

    const BaseObject::SPtr object =
        sofa::core::ObjectFactory::getInstance()->createObject(self.operator->(), &description);
    if (!object) {
        std::string reasons;
        for (const std::string& reason : description.getErrors()) reasons += " " + reason;
        throw py::value_error("cannot create a " + type + ":" + reasons);
    }
    if (self.graph()->running) self.graph()->added.push_back(object);
    const py::object handle = handle_of(self.graph(), object.get());
    const auto& attributes = description.getAttributeMap();
    for (const auto& [key, value] : values) {
        const std::string field = py::str(key);
        if (set_later(value))
            set_data(handle.cast<BaseHandle>(), field, value);
        else if (const auto given = attributes.find(field); given != attributes.end() && !given->second.isAccessed())
            throw py::type_error(type + " has no Data named " + field);
    }
    return handle;
}

void add_data(const BaseHandle& self, const std::string& name, const py::handle& value, const std::string& help,
              const std::string& group, const std::string& type) {
    auto& listener = dynamic_cast<Listener&>(*self.operator->());
    BaseData* data = type == "bool"     ? static_cast<BaseData*>(new sofa::Data<bool>)
                     : type == "int"    ? static_cast<BaseData*>(new sofa::Data<int>)
                     : type == "double" ? static_cast<BaseData*>(new sofa::Data<double>)
                                        : new sofa::Data<std::string>;
    listener.own_data.emplace_back(data);
    data->setName(name);
    data->setHelp(help);
    data->setGroup(group);
    listener.addData(data, name);
    write_value(*data, value);
}

py::object add_listener(const NodeHandle& self, const std::string& name, py::object handler) {
    const auto listener = sofa::core::objectmodel::New<Listener>();
    listener->setName(name);
    listener->f_listening.setValue(true);
    listener->handler = std::move(handler);
    listener->graph = self.weak;
    self->addObject(listener);
    return handle_of(self.graph(), listener.get());
}

}  // namespace

void Graph::init_added() {
    const auto objects = std::exchange(added, {});
    for (const auto& object : objects) object->updateLinks(), object->init();
    for (const auto& object : objects) object->bwdInit(), object->storeResetState();
}

py::object handle_of(const std::shared_ptr<Graph>& graph, Base* thing) {
    if (!thing) return py::none();
    graph->handed_out.insert(thing);
    const BaseHandle handle{graph, thing};
    return thing->toBaseNode() ? py::cast(NodeHandle{handle}) : py::cast(handle);
}

Base& thing_of(const py::handle& handle) { return *handle.cast<BaseHandle>().operator->(); }

void bind_graph(py::module_& module) {
    py::class_<DataHandle>(module, "Data")
        .def_property(
            "value", [](const DataHandle& self) { return read_value(*self.operator->()); },
            [](const DataHandle& self, py::handle value) { write_value(*self.operator->(), value); })
        .def("setReadOnly", [](const DataHandle& self, bool value) { self->setReadOnly(value); })
        .def("isSet", [](const DataHandle& self) { return self->isSet(); })
        .def("getLinkPath", [](const DataHandle& self) { return self->getLinkPath(); });

    py::class_<BaseHandle>(module, "Object")
        .def("getName", [](const BaseHandle& self) { return self->getName(); })
        .def("getClassName", [](const BaseHandle& self) { return self->getClassName(); })
        .def("getPathName", &path_of)
        .def("getLinkPath", [](const BaseHandle& self) { return "@" + path_of(self); })
        .def("addData", &add_data, "name"_a, "value"_a, "help"_a, "group"_a, "type"_a)
        .def("findData", &find_data)
        .def("reinit",
             [](const BaseHandle& self) {
                 if (auto* object = dynamic_cast<sofa::core::objectmodel::BaseObject*>(self.operator->()))
                     object->reinit();
             })
        .def("__getattr__", &get_attribute)
        .def("__setattr__", &set_data);

    py::class_<NodeHandle, BaseHandle>(module, "Node")
        .def_property_readonly("children",
                               [](const NodeHandle& self) {
                                   py::list children;
                                   for (const auto& child : self->child)
                                       children.append(handle_of(self.graph(), child.get()));
                                   return children;
                               })
        .def_property_readonly("objects",
                               [](const NodeHandle& self) {
                                   py::list objects;
                                   for (const auto& object : self->object)
                                       objects.append(handle_of(self.graph(), object.get()));
                                   return objects;
                               })
        .def("addChild", &add_child)
        .def("removeChild",
             [](const NodeHandle& self, const NodeHandle& child) { self->removeChild(child.operator->()); })
        .def("addObject", &add_object)
        .def("getChild", [](const NodeHandle& self,
                            const std::string& name) { return handle_of(self.graph(), self->getChild(name)); })
        .def("getObject", [](const NodeHandle& self,
                             const std::string& name) { return handle_of(self.graph(), self->getObject(name)); })
        .def("getRoot", [](const NodeHandle& self) { return handle_of(self.graph(), self->getRoot()); })
        .def("getTime", [](const NodeHandle& self) { return self->getTime(); })
        .def("getDt", [](const NodeHandle& self) { return self->getDt(); });

    module.def("add_listener", &add_listener, "node"_a, "name"_a, "handler"_a);
    module.def("handler_of", [](const py::handle& object) -> py::object {
        const auto* listener = dynamic_cast<Listener*>(&thing_of(object));
        return listener ? listener->handler : py::none();
    });
}

}  // namespace surreal
