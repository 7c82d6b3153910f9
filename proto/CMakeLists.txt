find_package(Protobuf CONFIG REQUIRED)

# The messages that the engine shares with the API. They do not depend on gRPC.
add_library(p2o_messages STATIC p2o/v1/conversion.proto)
protobuf_generate(TARGET p2o_messages IMPORT_DIRS ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(p2o_messages SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(p2o_messages PUBLIC protobuf::libprotobuf)
