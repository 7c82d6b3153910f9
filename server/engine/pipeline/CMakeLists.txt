p2o_library(pipeline PUBLIC p2o_base p2o_messages PRIVATE p2o_ops p2o_targets p2o_onnx ONNX::onnx_proto OpenSSL::Crypto)
set_property(SOURCE capabilities.cc PROPERTY COMPILE_DEFINITIONS P2O_VERSION="${PROJECT_VERSION}")
