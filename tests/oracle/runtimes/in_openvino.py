"""OpenVINO's CPU plug-in on one thread. Its optimiser cannot be turned off."""

from collections.abc import Callable

import numpy as np
import openvino

CORE = openvino.Core()
# Left to itself, it computes in bfloat16 on a processor that can.
SETTINGS = {"INFERENCE_PRECISION_HINT": "f32", "INFERENCE_NUM_THREADS": 1, "ENABLE_CPU_PINNING": False}


def to_tensor(array: np.ndarray) -> openvino.Tensor:
    if array.dtype == np.uint16:
        return openvino.Tensor(array, openvino.Shape(array.shape), openvino.Type.bf16)
    return openvino.Tensor(array)


def to_array(tensor: openvino.Tensor) -> np.ndarray:
    array = np.array(tensor.data)
    return array.view(np.uint16) if tensor.element_type == openvino.Type.bf16 else array


def load(
    model: bytes, outputs: list[str], optimize: bool
) -> Callable[[dict[str, np.ndarray]], list[np.ndarray]]:
    compiled = CORE.compile_model(CORE.read_model(model), "CPU", SETTINGS)
    request = compiled.create_infer_request()
    names = {name for port in compiled.inputs for name in port.get_names()}  # It drops unused inputs.

    def run(feeds: dict[str, np.ndarray]) -> list[np.ndarray]:
        for name in feeds.keys() & names:
            request.set_tensor(name, to_tensor(feeds[name]))
        request.infer(share_outputs=True)
        return [to_array(request.get_output_tensor(index)) for index in range(len(outputs))]

    return run
