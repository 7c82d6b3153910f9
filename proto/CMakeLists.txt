find_package(Protobuf CONFIG REQUIRED)

# The messages that the engine shares with the API. They do not depend on gRPC.
add_library(p2o_messages STATIC p2o/v1/checkpoint.proto p2o/v1/checkpoint_contents.proto p2o/v1/conversion.proto
                                p2o/v1/tensor.proto)
protobuf_generate(TARGET p2o_messages IMPORT_DIRS ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(p2o_messages SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(p2o_messages PUBLIC protobuf::libprotobuf)

if(NOT P2O_BUILD_PROGRAMS)
  return()
endif()
find_package(gRPC CONFIG REQUIRED GLOBAL)

# The messages that only calls carry.
add_library(p2o_rpc_messages STATIC p2o/v1/converter_service.proto google/rpc/error_details.proto
                                    google/rpc/status.proto)
protobuf_generate(TARGET p2o_rpc_messages IMPORT_DIRS ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(p2o_rpc_messages PUBLIC p2o_messages)

add_library(p2o_stubs STATIC p2o/v1/converter_service.proto)
protobuf_generate(TARGET p2o_stubs IMPORT_DIRS ${CMAKE_CURRENT_SOURCE_DIR} LANGUAGE grpc
                  GENERATE_EXTENSIONS .grpc.pb.h .grpc.pb.cc
                  PLUGIN "protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>")
target_link_libraries(p2o_stubs PUBLIC p2o_rpc_messages gRPC::grpc++)
