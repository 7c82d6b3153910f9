p2o_library(graph PUBLIC p2o_base PRIVATE ONNX::onnx ONNX::onnx_proto protobuf::libprotobuf)
p2o_kernels(graph)
