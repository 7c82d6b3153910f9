"""Builds a case's program, and saves it as an inference model."""

from __future__ import annotations

from contextlib import contextmanager
from pathlib import Path
from typing import Any, Iterator
from unittest import mock

import numpy as np
import paddle

from harness.case import IS_PIR, PADDLE, Case
from harness.edits import edit_file
from harness.inputs import Input
from harness.raw import unique_name

if PADDLE == 1:
    from paddle import fluid as static
    from paddle.fluid import CPUPlace, Scope, layers
    from paddle.fluid.dygraph import Layer
else:
    from paddle import CPUPlace, static
    from paddle.nn import Layer
    from paddle.static import Scope

PREFIX = "inference"


@contextmanager
def static_mode() -> Iterator[Any]:
    """Gives an executor, with new programs and a new scope."""
    if PADDLE > 1:
        paddle.enable_static()
    try:
        with static.program_guard(static.Program(), static.Program()), static.scope_guard(Scope()):
            yield static.Executor(CPUPlace())
    finally:
        if PADDLE > 1:
            paddle.disable_static()


def save(case: Case, folder: Path, random: np.random.RandomState) -> list[Path]:
    """Returns the graph files. Each is in a folder of its own, with its weights."""
    weights = {name: spec.draw(0, random) for name, spec in case.inputs.items() if spec.is_weight}
    with unique_name.guard(), _layers_start_in_eval_mode():
        if case.jit:
            _save_layer(case, weights, folder / "model" / PREFIX, random)
        elif case.translated and IS_PIR:
            _save_translated(case, weights, folder / "model" / PREFIX, random)
        else:
            with static_mode() as executor:
                feeds, results = _build_static(case, weights, executor, random)
                if PADDLE == 1:
                    return _save_fluid(feeds, results, executor, folder)
                _save_static(feeds, results, executor, folder / "model" / PREFIX)
    graph = folder / "model" / (PREFIX + (".json" if IS_PIR else ".pdmodel"))
    if IS_PIR:
        edit_file(graph, _rename_repeated_outputs)
    return [graph]


def _rename_repeated_outputs(graph: dict[str, Any]) -> None:
    """Paddle 3 names both `x + 1` and `x + 2` after `x`, and then cannot fetch the second."""
    ops = graph["program"]["regions"][0]["blocks"][0]["ops"]
    names = [a["AT"] for op in ops if op["#"] == "1.fetch" for a in op["A"] if a["N"] == "name"]
    for index, name in enumerate(names):
        if name in names[:index]:
            name["D"] = f"fetch_name_{index}"


@contextmanager
def _layers_start_in_eval_mode() -> Iterator[None]:
    initialize = Layer.__init__

    def initialize_for_eval(self: Layer, *args: Any, **kwargs: Any) -> None:
        initialize(self, *args, **kwargs)
        self.training = False

    with mock.patch.object(Layer, "__init__", initialize_for_eval):
        yield


def _perturbed(initial: np.ndarray, random: np.random.RandomState) -> np.ndarray:
    """A parameter that starts as ones stays near 1, so that a variance remains positive."""
    if initial.dtype.kind != "f":
        return initial
    centre = 1 if (initial == 1).all() else 0
    return np.array(centre + random.uniform(-0.5, 0.5, initial.shape), initial.dtype)


def _flatten(results: Any) -> list[Any]:
    if isinstance(results, (list, tuple)):
        return [tensor for result in results for tensor in _flatten(result)]
    return [results]


def _declare(name: str, spec: Input) -> Any:
    if not spec.is_weight:
        return static.data(name, spec.declared_shape(), spec.dtype, spec.lod_level)
    if PADDLE == 1:
        zero = static.initializer.Constant(0)
        return layers.create_parameter(spec.declared_shape(), spec.dtype, name, default_initializer=zero)
    zero = paddle.nn.initializer.Constant(0)
    attribute = paddle.ParamAttr(name, trainable=False)
    return static.create_parameter(
        spec.declared_shape(), spec.dtype, attr=attribute, default_initializer=zero
    )


def _build_static(
    case: Case, weights: dict[str, np.ndarray], executor: Any, random: np.random.RandomState
) -> tuple[list[Any], list[Any]]:
    arguments = {name: _declare(name, spec) for name, spec in case.inputs.items()}
    results = _flatten(case.program(*arguments.values()))
    parameters = static.default_main_program().global_block().all_parameters()
    if parameters:
        executor.run(static.default_startup_program())
    for name in sorted({parameter.name for parameter in parameters}):
        tensor = static.global_scope().var(name).get_tensor()
        if name in weights:
            tensor.set(weights[name], CPUPlace())
        elif tensor._is_initialized():
            tensor.set(_perturbed(np.array(tensor), random), CPUPlace())
    return [arguments[name] for name in case.feeds], results


def _save_fluid(feeds: list[Any], results: list[Any], executor: Any, folder: Path) -> list[Path]:
    names = [feed.name for feed in feeds]
    graphs = []
    for layout, weights_file in [("model", None), ("combined", "__params__")]:
        program = static.default_main_program().clone()
        targets = [program.global_block().var(result.name) for result in results]
        with unique_name.guard():  # So that the outputs get the same names in both layouts.
            static.io.save_inference_model(
                str(folder / layout), names, targets, executor, program, params_filename=weights_file
            )
        graphs.append(folder / layout / "__model__")
        if len(list((folder / layout).iterdir())) == 1:
            break  # Without weights the layouts are the same.
    return graphs


def _save_static(feeds: list[Any], results: list[Any], executor: Any, prefix: Path) -> None:
    scale = paddle.tensor.scale  # Not the public name, whose calls are noted.

    def scale_if_possible(x: Any, *args: Any, **kwargs: Any) -> Any:
        return x if x.dtype == paddle.float16 else scale(x, *args, **kwargs)

    # Paddle 2 scales each output by 1, and has no CPU kernel to do so in float16.
    with mock.patch.object(paddle, "scale", scale_if_possible):
        static.save_inference_model(str(prefix), feeds, results, executor, clip_extra=False)


def _save_translated(
    case: Case, weights: dict[str, np.ndarray], prefix: Path, random: np.random.RandomState
) -> None:
    with static_mode() as executor:
        with paddle.pir_utils.OldIrGuard(), static.program_guard(static.Program(), static.Program()):
            _, results = _build_static(case, weights, executor, random)
            old = static.default_main_program()
        program, values = paddle.pir.translate_to_pir_with_param_map(old.desc)
        feeds = [values[name][0] for name in case.feeds]
        results = [values[result.name][-1] for result in results]
        static.save_inference_model(str(prefix), feeds, results, executor, program=program)


def _save_layer(
    case: Case, weights: dict[str, np.ndarray], prefix: Path, random: np.random.RandomState
) -> None:
    from harness.jit_model import JitModel  # Paddle 1 has no paddle.nn.Layer.

    parameters = case.program.parameters() if isinstance(case.program, Layer) else []
    initial = [(parameter, parameter.numpy()) for parameter in parameters if parameter._is_initialized()]
    for parameter, value in initial:
        parameter.set_value(_perturbed(value, random))
    model = JitModel(case, weights)
    model.eval()
    specs = [static.InputSpec(spec.declared_shape(), spec.dtype, name) for name, spec in case.feeds.items()]
    try:
        paddle.jit.save(paddle.jit.to_static(model, [specs], full_graph=True), str(prefix))
    finally:  # Another case may share the layer.
        for parameter, value in initial:
            parameter.set_value(value)
