name: surreal
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.12  # ./run takes the version in .python-version
  - pip
  # SOFA, and Mesa's software renderer for machines without a GPU
  - sofa-gl=25.12
  - mesa-llvmpipe
  - libegl-devel
  # The build. Python's libraries come from PyPI, as pyproject.toml lists them
  - cxx-compiler
  - cmake
  - ninja
