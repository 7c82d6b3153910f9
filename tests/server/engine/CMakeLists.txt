find_package(ONNX CONFIG REQUIRED)
find_package(onnxruntime CONFIG REQUIRED)
p2o_test(engine_test p2o_pipeline p2o_checkpoint p2o_passes p2o_targets ONNX::onnx_proto onnxruntime::onnxruntime)
