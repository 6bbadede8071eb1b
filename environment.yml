name: surreal
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
  - numpy
  # SOFA, and Mesa's software renderer for machines without a GPU
  - sofa-gl=25.12
  - mesa-llvmpipe
  - libegl-devel
  # The Python back end; PyPI's build would bring gigabytes of CUDA libraries
  - pytorch-cpu>=2.11
  # The build
  - cxx-compiler
  - cmake
  - ninja
  - pybind11
  - scikit-build-core
  - clang-format=22
