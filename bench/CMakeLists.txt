# The programs that `./dev bench` runs.
find_package(absl CONFIG REQUIRED)
find_package(benchmark CONFIG REQUIRED)
find_package(Protobuf CONFIG REQUIRED)

add_library(p2o_echo_stubs STATIC echo.proto)
protobuf_generate(TARGET p2o_echo_stubs IMPORT_DIRS ${CMAKE_CURRENT_SOURCE_DIR})
protobuf_generate(TARGET p2o_echo_stubs IMPORT_DIRS ${CMAKE_CURRENT_SOURCE_DIR} LANGUAGE grpc
                  GENERATE_EXTENSIONS .grpc.pb.h .grpc.pb.cc
                  PLUGIN "protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>")
target_include_directories(p2o_echo_stubs SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(p2o_echo_stubs PUBLIC gRPC::grpc++)

add_executable(bench-echo echo.cc)
target_link_libraries(bench-echo PRIVATE p2o_warnings p2o_echo_stubs)
add_executable(bench-fairness fairness.cc)
target_link_libraries(bench-fairness PRIVATE p2o_warnings p2o_chunks p2o_pipeline p2o_stubs)
add_executable(bench-load load.cc $<TARGET_OBJECTS:p2o_remote>)
target_link_libraries(bench-load PRIVATE p2o_warnings p2o_access p2o_chunks p2o_cli p2o_stubs absl::log_globals)
add_executable(bench-stages stages.cc)
target_link_libraries(bench-stages PRIVATE p2o_warnings p2o_pipeline p2o_precision p2o_jobs benchmark::benchmark)
