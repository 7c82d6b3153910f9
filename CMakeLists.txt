cmake_minimum_required(VERSION 3.28)
project(p2o VERSION 0.1.0 LANGUAGES C CXX)

option(P2O_BUILD_PROGRAMS "Build p2o-server and p2o-client, which need gRPC" ON)
option(P2O_BUILD_TESTS "Build the tests, which need GoogleTest and ONNX Runtime" ON)
option(P2O_WARNINGS_AS_ERRORS "Fail the build on a warning" OFF)
set(P2O_SANITIZERS "" CACHE STRING "A value for -fsanitize=, such as address,undefined")

include(cmake/Settings.cmake)

add_subdirectory(proto)
add_subdirectory(server/engine)
if(P2O_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
