find_package(LibArchive REQUIRED)
find_package(ONNX CONFIG REQUIRED)
find_package(onnxruntime CONFIG REQUIRED)
find_package(Protobuf CONFIG REQUIRED)

add_library(p2o_verification_message STATIC verification.proto)
protobuf_generate(TARGET p2o_verification_message IMPORT_DIRS ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(p2o_verification_message SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(p2o_verification_message PUBLIC protobuf::libprotobuf)

# Only ONNX Runtime's header is used here. The library is loaded when `verify` runs.
p2o_library(verify PUBLIC p2o_graph p2o_verification_message
                   PRIVATE p2o_precision LibArchive::LibArchive ONNX::onnx ONNX::onnx_proto ${CMAKE_DL_LIBS}
                           utf8_range::utf8_validity $<COMPILE_ONLY:onnxruntime::onnxruntime>)
target_include_directories(p2o_verify PUBLIC ${PROJECT_SOURCE_DIR}/client)
