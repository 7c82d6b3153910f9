find_package(ONNX CONFIG REQUIRED)
p2o_test(engine_test p2o_pipeline p2o_passes ONNX::onnx_proto)
