p2o_library(report PUBLIC p2o_messages p2o_onnx p2o_paddle
                   PRIVATE p2o_consumers absl::strings ONNX::onnx_proto OpenSSL::Crypto utf8_range::utf8_validity)
