// What SOFA looks for in a plugin's library.
#include <sofa/core/ObjectFactory.h>

#include "plugin/capture.h"
#include "plugin/scene_parts.h"

extern "C" {

SOFA_EXPORT_DYNAMIC_LIBRARY void initExternalModule() {}
SOFA_EXPORT_DYNAMIC_LIBRARY const char* getModuleName() { return "SurReal"; }
SOFA_EXPORT_DYNAMIC_LIBRARY const char* getModuleVersion() { return SURREAL_VERSION; }
SOFA_EXPORT_DYNAMIC_LIBRARY const char* getModuleLicense() { return "MIT"; }
SOFA_EXPORT_DYNAMIC_LIBRARY const char* getModuleDescription() { return "Makes a simulation look like real surgery."; }

SOFA_EXPORT_DYNAMIC_LIBRARY void registerObjects(sofa::core::ObjectFactory* factory) {
    factory->registerObjects(
        sofa::core::ObjectRegistrationData("Hands each frame's colour, labels and depth over, and shows the result.")
            .add<surreal::SurrealCapture>());
    factory->registerObjects(sofa::core::ObjectRegistrationData("Tells a controller of resets and of the scene's end.")
                                 .add<surreal::SurrealRelay>());
    factory->registerObjects(
        sofa::core::ObjectRegistrationData("Moves all of an XML scene into this node.").add<surreal::SurrealInclude>());
}
}
