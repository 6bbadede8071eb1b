#include "host/contents.h"

#include <sofa/core/objectmodel/DataFileName.h>
#include <sofa/core/objectmodel/DataFileNameVector.h>

namespace surreal {
namespace {

using namespace sofa::core::objectmodel;

void add(const Base& thing, Contents& contents) {
    contents.values += thing.getClassName() + '\n';
    for (const BaseData* data : thing.getDataFields()) {
        if (data->getParent()) {  // reading it would run an engine that is not initialized yet
            contents.values += data->getName() + '@' + data->getParent()->getLinkPath() + '\n';
        } else if (!data->isSet() || data->isDirty()) {
            continue;
        } else if (const auto* file = dynamic_cast<const DataFileName*>(data)) {
            contents.files.push_back(file->getFullPath());
        } else if (const auto* files = dynamic_cast<const DataFileNameVector*>(data)) {
            for (unsigned i = 0; i < files->getValue().size(); ++i) contents.files.push_back(files->getFullPath(i));
        } else {
            contents.values += data->getName() + '=' + data->getValueString() + '\n';
        }
    }
}

void add_tree(const sofa::simulation::Node& node, Contents& contents) {
    add(node, contents);
    for (const auto& object : node.object)
        if (object->getName() != "SurrealController") add(*object, contents);  // its Data are the settings
    for (const auto& child : node.child) add_tree(*child, contents);
}

}  // namespace

Contents contents_of(sofa::simulation::Node& root) {
    Contents contents;
    add_tree(root, contents);
    return contents;
}

}  // namespace surreal
