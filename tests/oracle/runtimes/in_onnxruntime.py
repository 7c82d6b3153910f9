"""ONNX Runtime on one thread, from version 1.17 on."""

import ctypes
from collections.abc import Callable

import numpy as np
import onnxruntime
from onnxruntime import GraphOptimizationLevel, InferenceSession, OrtValue

onnxruntime.set_default_logger_severity(4)


def start(model: bytes, optimize: bool) -> InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_cpu_mem_arena = False
    if not optimize:
        options.graph_optimization_level = GraphOptimizationLevel.ORT_DISABLE_ALL
    session = InferenceSession(model, options, ["CPUExecutionProvider"])
    session.disable_fallback()
    return session


def to_value(array: np.ndarray) -> OrtValue:
    if array.dtype != np.uint16:
        return OrtValue.ortvalue_from_numpy(array)
    # Before 1.20, Python can get a bfloat16 tensor only as a model's result.
    import onnx.parser

    axes = ", ".join(map(str, array.shape))
    cast = f"(float[{axes}] x) => (bfloat16[{axes}] y) {{ y = Cast<to = 16>(x) }}"
    model = onnx.parser.parse_model(f'<ir_version: 7, opset_import: ["" : 13]> cast {cast}')
    wide = np.asarray(array.astype(np.uint32) << 16).view(np.float32)
    return start(model.SerializeToString(), False).run_with_ort_values(["y"], {"x": to_value(wide)})[0]


def to_array(value: OrtValue) -> np.ndarray:
    if value.data_type() != "tensor(bfloat16)":
        return value.numpy().copy()
    array = np.empty(value.shape(), np.uint16)
    if array.size:
        ctypes.memmove(array.ctypes.data, value.data_ptr(), array.nbytes)
    return array


def load(
    model: bytes, outputs: list[str], optimize: bool
) -> Callable[[dict[str, np.ndarray]], list[np.ndarray]]:
    session = start(model, optimize)

    def run(feeds: dict[str, np.ndarray]) -> list[np.ndarray]:
        values = {name: to_value(array) for name, array in feeds.items()}
        return [to_array(value) for value in session.run_with_ort_values(outputs, values)]

    return run
