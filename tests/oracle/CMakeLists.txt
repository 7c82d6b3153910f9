find_package(ONNX CONFIG REQUIRED)
find_package(simdjson CONFIG REQUIRED)

# Not a ctest entry: it needs Paddle's recordings, so `./dev test` and `./dev oracle` run it.
file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(oracle_test ${sources})
target_include_directories(oracle_test PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(oracle_test PRIVATE p2o_warnings p2o_pipeline p2o_ops ONNX::onnx simdjson::simdjson)
