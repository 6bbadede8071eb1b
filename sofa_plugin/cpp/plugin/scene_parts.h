// Two small components that give Python scenes what SofaPython3 does not bind.
#pragma once

#include <sofa/core/objectmodel/ScriptEvent.h>
#include <sofa/simulation/Node.h>
#include <sofa/simulation/Simulation.h>

namespace surreal {

// A Python controller hears of neither a reset nor the end of its scene. This tells it, by "reset" and "close".
class SurrealRelay : public sofa::core::objectmodel::BaseObject {
  public:
    SOFA_CLASS(SurrealRelay, sofa::core::objectmodel::BaseObject);

    void reset() override { send("reset"); }
    void cleanup() override { send("close"); }

  private:
    void send(const char* name) {
        sofa::core::objectmodel::ScriptEvent event(nullptr, name);
        if (l_target) l_target->handleEvent(&event);
    }

    sofa::SingleLink<SurrealRelay, sofa::core::objectmodel::BaseObject, sofa::BaseLink::FLAG_STOREPATH> l_target{
        initLink("target", "The component that gets the events")};
};

// Moves all of an XML scene into this node. As a child node, it would lose its animation loop, time step and gravity.
class SurrealInclude : public sofa::core::objectmodel::BaseObject {
  public:
    SOFA_CLASS(SurrealInclude, sofa::core::objectmodel::BaseObject);

    void parse(sofa::core::objectmodel::BaseObjectDescription* description) override {
        Inherit1::parse(description);
        auto* here = dynamic_cast<sofa::simulation::Node*>(getContext());
        const sofa::simulation::Node::SPtr loaded = sofa::simulation::node::load(d_filename.getValue());
        if (!here || !loaded) {
            msg_error() << "cannot load " << d_filename.getValue();
            return;
        }
        here->setDt(loaded->getDt());
        here->setGravity(loaded->getGravity());
        if (loaded->f_bbox.isSet()) here->f_bbox.setValue(loaded->f_bbox.getValue());
        for (const auto& object : std::vector(loaded->object.begin(), loaded->object.end())) here->moveObject(object);
        for (const auto& child : std::vector(loaded->child.begin(), loaded->child.end()))
            here->moveChild(child, loaded);
    }

  private:
    sofa::Data<std::string> d_filename{initData(&d_filename, "filename", "The .scn file")};
};

}  // namespace surreal
