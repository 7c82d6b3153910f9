p2o_library(pipeline PUBLIC p2o_sources
                     PRIVATE p2o_legalize p2o_metadata p2o_options p2o_precision ONNX::onnx_proto utf8_range::utf8_validity)
set_property(SOURCE capabilities.cc PROPERTY COMPILE_DEFINITIONS P2O_VERSION="${PROJECT_VERSION}")
