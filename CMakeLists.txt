cmake_minimum_required(VERSION 3.24)
project(SurReal VERSION ${SKBUILD_PROJECT_VERSION} LANGUAGES C CXX)

set(SURREAL_SOFA AUTO CACHE STRING "Build the SOFA plugin and the embedded host: ON, OFF, or AUTO if SOFA is found")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
add_compile_options(-Wall -Wextra)

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)
find_package(Threads REQUIRED)

add_subdirectory(surreal_native/cpp)

if(SURREAL_SOFA)
    if(DEFINED ENV{SOFA_ROOT} AND SURREAL_SOFA STREQUAL "AUTO")
        list(PREPEND CMAKE_PREFIX_PATH $ENV{SOFA_ROOT})
        set(SURREAL_SOFA ON)
    endif()
    find_package(Sofa.Config QUIET)
    if(Sofa.Config_FOUND OR NOT SURREAL_SOFA STREQUAL "AUTO")
        add_subdirectory(sofa_plugin/cpp)
    else()
        message(STATUS "SOFA was not found: building surreal_native alone")
    endif()
endif()
