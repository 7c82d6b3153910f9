p2o_library(consumers PUBLIC p2o_onnx PRIVATE p2o_decompose p2o_messages p2o_ops p2o_passes absl::strings)
