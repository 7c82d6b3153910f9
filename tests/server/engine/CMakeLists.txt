find_package(ONNX CONFIG REQUIRED)
find_package(onnxruntime CONFIG REQUIRED)
p2o_test(engine_test p2o_pipeline p2o_legalize p2o_metadata p2o_precision ONNX::onnx_proto onnxruntime::onnxruntime)
