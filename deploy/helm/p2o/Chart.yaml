apiVersion: v2
name: p2o
description: Converts PaddlePaddle models to ONNX, as a gRPC service
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.27.0-0" # gRPC probes
