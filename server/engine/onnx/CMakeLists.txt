p2o_library(onnx PUBLIC p2o_graph PRIVATE ONNX::onnx ONNX::onnx_proto protobuf::libprotobuf)
