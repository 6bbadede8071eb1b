foreach(package Sofa.Config Sofa.GL Sofa.SimpleApi Sofa.Simulation.Graph Sofa.Component.Visual)
    find_package(${package} REQUIRED)
endforeach()
# FindOpenGL asks for an unversioned libOpenGL, which conda-forge does not have.
find_library(EGL_LIBRARY EGL REQUIRED)
find_path(EGL_INCLUDE_DIR EGL/egl.h REQUIRED)

# sofa_plugin.installation reads this, so as not to load the libraries into another version of SOFA.
file(GENERATE OUTPUT built_for.txt CONTENT "${Sofa.Config_VERSION}\n$<TARGET_FILE:Sofa.Core>\n")
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/built_for.txt DESTINATION sofa_plugin)

# The SOFA plugin. It links no Python.
add_library(SurReal MODULE
    plugin/plugin.cpp plugin/capture.cpp plugin/label_pass.cpp plugin/label_table.cpp plugin/label_visitor.cpp
    plugin/material_pass.cpp plugin/motion_pass.cpp plugin/pose.cpp plugin/rest_shape.cpp plugin/shader_effect.cpp)
target_compile_definitions(SurReal PRIVATE SOFA_TARGET=SurReal SURREAL_VERSION="${PROJECT_VERSION}")
target_link_libraries(SurReal PRIVATE Sofa.GL Sofa.Simulation.Core Sofa.Component.Visual ${CMAKE_DL_LIBS})

# The embedded host. SOFA's targets forbid undefined symbols, and a Python module lives on them.
pybind11_add_module(_host NO_EXTRAS
    host/module.cpp host/checks.cpp host/contents.cpp host/context.cpp host/graph.cpp host/scene.cpp host/values.cpp)
target_include_directories(_host SYSTEM PRIVATE ${EGL_INCLUDE_DIR})
target_link_libraries(_host PRIVATE
    Sofa.GL Sofa.SimpleApi Sofa.Simulation.Graph Sofa.Component.Visual ${EGL_LIBRARY} ${CMAKE_DL_LIBS} -Wl,-z,undefs)

foreach(target SurReal _host)
    target_include_directories(${target} PRIVATE .)
    set_target_properties(${target} PROPERTIES INSTALL_RPATH "$ORIGIN/../../.." INSTALL_RPATH_USE_LINK_PATH ON)
    install(TARGETS ${target} DESTINATION sofa_plugin)
endforeach()
