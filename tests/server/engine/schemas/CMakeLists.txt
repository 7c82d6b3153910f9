find_package(ONNX CONFIG REQUIRED)
p2o_test(schemas_test p2o_onnx ONNX::onnx ONNX::onnx_proto)
