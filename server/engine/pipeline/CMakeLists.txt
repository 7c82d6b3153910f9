p2o_library(pipeline PUBLIC p2o_base p2o_messages PRIVATE p2o_ops p2o_targets p2o_onnx p2o_checkpoint
                     ONNX::onnx_proto OpenSSL::Crypto)
target_link_libraries(p2o_pipeline PUBLIC p2o_archive PRIVATE absl::strings utf8_range::utf8_validity yaml-cpp::yaml-cpp)
set_property(SOURCE capabilities.cc PROPERTY COMPILE_DEFINITIONS P2O_VERSION="${PROJECT_VERSION}")
