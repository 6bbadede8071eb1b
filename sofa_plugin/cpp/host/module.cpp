// The embedded host as a Python module, sofa_plugin._host.
#include <pybind11/stl.h>

#include "host/checks.h"
#include "host/scene.h"

namespace py = pybind11;
using namespace pybind11::literals;

PYBIND11_MODULE(_host, module) {
    using namespace surreal;
    py::register_exception<NoOpenGL>(module, "NoOpenGL",
                                     py::module_::import("surreal_native").attr("UnavailableError"));
    module.def("start_sofa", &start_sofa, "plugin_path"_a, "fallback_data"_a);
    module.def("renderer", [] { return Context().renderer(); });
    module.def("exit_on_crash", &exit_on_crash, "line"_a);
    bind_graph(module);

    // SOFA's messages may quote bytes of a broken file.
    const auto text = [](const std::string& bytes) { return py::bytes(bytes).attr("decode")("utf-8", "replace"); };
    py::class_<Message>(module, "Message")
        .def_readonly("error", &Message::error)
        .def_property_readonly("source", [text](const Message& message) { return text(message.source); })
        .def_property_readonly("text", [text](const Message& message) { return text(message.text); });

    py::class_<Scene>(module, "Scene")
        .def(py::init<int, int, std::vector<std::string>, int, int>(), "width"_a, "height"_a, "search_paths"_a,
             "samples"_a = 0, "border"_a = 0)
        .def("load", &Scene::load, "path"_a)
        .def("build", &Scene::build, "create"_a)
        .def("adopt", &Scene::adopt)
        .def("resize", &Scene::resize, "width"_a, "height"_a)
        .def("send", &Scene::send, "name"_a)
        .def("init", &Scene::init)
        .def("use_camera", &Scene::use_camera, "camera"_a, "fit"_a)
        .def("advance", &Scene::advance, "seconds"_a)
        .def("reset", &Scene::reset)
        .def("draw", &Scene::draw, "shift"_a = 0.0, "focus"_a = 1.0)
        .def("close", &Scene::close)
        .def("root", &Scene::root)
        .def("diverged", &Scene::diverged)
        .def("contents", &Scene::contents)
        .def("cameras", &Scene::cameras)
        .def("meshes", &Scene::meshes)
        .def("read_pixels", &Scene::read_pixels)
        .def("take_messages", &Scene::take_messages);
}
