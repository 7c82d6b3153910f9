"""Runs a layer as Python does, so that a recording also judges Paddle's own export of it."""

from __future__ import annotations

from typing import Any

from p2o_client._paddle_saving import Layer, for_inference
from p2o_client._samples import Arrays, Declared, Run, Wanted, dtype_name, sample


def declared_inputs(input_spec: Any) -> list[Declared]:
    import paddle

    declared = []
    for spec in paddle.utils.flatten(input_spec):
        if isinstance(spec, paddle.static.InputSpec):
            declared.append(Declared(spec.name or "", dtype_name(spec.dtype), spec.shape))
        elif isinstance(spec, paddle.Tensor):
            declared.append(Declared("", dtype_name(spec.dtype), spec.shape, spec.numpy()))
    return declared


def run_layer(layer: Layer, input_spec: Any, wanted: Wanted) -> list[Run]:
    import paddle

    def execute(arrays: list[Any]) -> Arrays:
        tensors = map(paddle.to_tensor, arrays)
        kinds = (paddle.static.InputSpec, paddle.Tensor)
        flat = [next(tensors) if isinstance(s, kinds) else s for s in paddle.utils.flatten(input_spec)]
        results = paddle.utils.flatten([layer(*paddle.utils.pack_sequence_as(input_spec, flat))])
        return [("", result.numpy()) for result in results if isinstance(result, paddle.Tensor)]

    with for_inference(layer), paddle.no_grad():
        return sample(declared_inputs(input_spec), wanted, execute)
