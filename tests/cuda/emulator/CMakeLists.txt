# The CUDA core's own sources, compiled for the host against a stand-in for the runtime, so that the tests can run its
# kernels without a GPU. It says nothing of their speed, nor of what nvcc or a real GPU makes of them.
cmake_minimum_required(VERSION 3.26)
project(SurRealEmulator LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)
find_package(CUDAToolkit REQUIRED)

set(core ${CMAKE_CURRENT_SOURCE_DIR}/../../../surreal_native/cpp)
include(${core}/sources.cmake)
list(TRANSFORM cuda_sources PREPEND ${core}/)
set_source_files_properties(${cuda_sources} PROPERTIES LANGUAGE CXX)

pybind11_add_module(_core_cuda NO_EXTRAS ${cuda_sources} runtime.cpp threads.cpp)
target_include_directories(_core_cuda PRIVATE . ${core})
target_include_directories(_core_cuda SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS} ${TORCH_INCLUDE})
target_compile_definitions(_core_cuda PRIVATE SURREAL_CUDA)
# A GPU faults on a misaligned access. The warnings catch a device lambda that captures `this`.
target_compile_options(_core_cuda PRIVATE -O2 -march=native -fopenmp-simd -fno-strict-aliasing -fno-math-errno
    -fsanitize=alignment,bounds -fsanitize-undefined-trap-on-error -Wall -Wextra -Werror)
list(FILTER cuda_sources INCLUDE REGEX "\\.cu$")
set_source_files_properties(${cuda_sources} runtime.cpp threads.cpp PROPERTIES COMPILE_OPTIONS "-include;device_code.h")
