# Everything that building, testing and linting p2o needs, apart from Paddle. `./dev` installs it.
name: p2o
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Build
  - gxx_linux-64=15
  - gcc_linux-64=15
  - cmake=4
  - ninja
  - ccache
  - mold
  - pkg-config
  # Libraries
  - libgrpc=1.83.1
  - libprotobuf=7.35.1
  - libonnx=1.22
  - prometheus-cpp=1.3
  - spdlog=1.17
  - cli11=2.7
  - simdjson=4.6
  - libarchive=3.8=lgpl*
  - yaml-cpp=0.8
  - libcrc32c
  - zlib
  - libhwy=1.4
  - mimalloc=3
  - indicators
  - openssl=3
  # Tests
  - gtest=1.17
  - benchmark
  - onnxruntime-cpp=1.24.2=*cpu* # The headers, and the library of the unit tests and of a plain CMake build.
  - python=3.11
  - uv
  # Linters. clang-tidy finds its own headers only when these three have one version.
  - clang-tools=22.1.0
  - clangxx=22.1.0
  - compiler-rt=22.1.0
  - buf=1.66
