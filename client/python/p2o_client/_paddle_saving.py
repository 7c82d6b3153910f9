"""Saves Paddle's layers and programs as inference models, in folders that do not outlive the call."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, TypeGuard, cast

from p2o_client._errors import InvalidInputError
from p2o_client._sources import Model, scratch_folder


class Layer(Protocol):
    """A `paddle.nn.Layer`, or a function under `paddle.jit.to_static`."""

    def __call__(self, *args: Any, **kwargs: Any) -> Any: ...


@dataclass(frozen=True)
class SavedLayer:
    """A model's folder that remembers its layer, so that the layer itself can be the judge of the result."""

    folder: Path
    layer: Layer
    input_spec: Any
    """None if the layer's own inputs and outputs may not be the saved ones."""

    def __fspath__(self) -> str:
        return str(self.folder)


def is_layer(model: object) -> TypeGuard[Layer]:
    return "paddle" in sys.modules and callable(model)


@contextmanager
def paddle_mode(dynamic: bool) -> Iterator[None]:
    import paddle

    was_dynamic = paddle.in_dynamic_mode()
    switch = {True: paddle.disable_static, False: paddle.enable_static}
    if dynamic != was_dynamic:
        switch[dynamic]()
    try:
        yield
    finally:
        if paddle.in_dynamic_mode() != was_dynamic:
            switch[was_dynamic]()


@contextmanager
def for_inference(layer: Any) -> Iterator[None]:
    """Eval mode. Afterwards each sublayer has its own mode again, so that training can go on."""
    sublayers = layer.sublayers(include_self=True) if hasattr(layer, "sublayers") else []
    modes = [each.training for each in sublayers]
    with paddle_mode(dynamic=True):
        try:
            if sublayers:
                layer.eval()
            yield
        finally:
            if sublayers and modes[0]:
                layer.train()
            for each, training in zip(sublayers, modes, strict=True):
                each.training = training


def traced_parameters() -> list[dict[int, Any]]:
    """Paddle's private tables of each trace's parameters, which releases keep in different places."""
    modules = [module for name, module in list(sys.modules.items()) if name.startswith("paddle.jit.")]
    recorders = [getattr(module, "_global_parameter_recorder", None) for module in modules]
    translators = [module.ProgramTranslator() for module in modules if hasattr(module, "ProgramTranslator")]
    recorders += [getattr(translator, "_params_recorder", None) for translator in translators]
    return [recorder.params_dict for recorder in recorders if recorder and hasattr(recorder, "params_dict")]


@contextmanager
def forgetting_a_failed_trace() -> Iterator[None]:
    """A table's key is the program's address, so a later program there would inherit the parameters."""
    before = [(table, set(table)) for table in traced_parameters()]
    try:
        yield
    except BaseException:
        for table, keys in before:
            for key in table.keys() - keys:
                del table[key]
        raise


@contextmanager
def saved_layer(layer: Layer, input_spec: Any, **save_options: Any) -> Iterator[SavedLayer]:
    import paddle

    if input_spec is not None and not isinstance(input_spec, (list, tuple)):
        input_spec = [input_spec]
    with scratch_folder() as folder:
        with for_inference(layer), forgetting_a_failed_trace():
            paddle.jit.save(layer, str(folder / "model"), input_spec, **save_options)
        # Other functions under to_static are saved as "model.NAME", and would make the folder ambiguous.
        for extra in folder.glob("model.*.*"):
            extra.unlink()
        is_cut = save_options.get("output_spec") or save_options.get("input_names_after_prune")
        yield SavedLayer(folder, layer, None if is_cut else input_spec)


@contextmanager
def saved_if_layer(model: Model | Layer, input_spec: Any) -> Iterator[Model]:
    if is_layer(model):
        with saved_layer(model, input_spec) as saved:
            yield saved
    elif input_spec is not None:
        raise TypeError("input_spec is for a paddle.nn.Layer; a saved model takes input_shapes")
    else:
        yield cast(Model, model)


def _pir_interface(program: Any) -> tuple[dict[str, Any], list[Any]]:
    ops = program.global_block().ops
    feeds = {op.attrs()["name"]: op.result(0) for op in ops if op.name() in ("pd_op.data", "pd_op.feed")}
    fetches = sorted((op for op in ops if op.name() == "pd_op.fetch"), key=lambda op: op.attrs()["col"])
    computing = [op for op in ops if op.num_operands() and op.num_results()]
    ends = [op.result(0) for op in computing if all(result.use_empty() for result in op.results())]
    return feeds, [op.operand_source(0) for op in fetches] or ends


def _protobuf_interface(program: Any) -> tuple[dict[str, Any], list[Any]]:
    block = program.global_block()

    def in_order(kind: str) -> list[Any]:
        return sorted((op for op in block.ops if op.type == kind), key=lambda op: op.attr("col"))

    feeds = [op.output_arg_names[0] for op in in_order("feed")]
    feeds = feeds or [name for name, variable in block.vars.items() if variable.is_data]
    fetches = [op.input_arg_names[0] for op in in_order("fetch")]
    read = {name for op in block.ops for name in op.input_arg_names}
    ends = [op for op in block.ops if op.input_arg_names and op.output_arg_names]
    for op in [] if fetches else ends:
        if all(name not in read or name in op.input_arg_names for name in op.output_arg_names):
            ports = [port for port in op.output_names if port in ("Out", "Y", "Output")] or op.output_names
            fetches += op.output(ports[0])
    return {name: block.var(name) for name in feeds}, [block.var(name) for name in fetches]


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, (list, tuple)) else [value]


@contextmanager
def saved_program(
    program: Any, scope: Any, feed_names: Sequence[str] | None, targets: Any
) -> Iterator[tuple[Path, list[str] | None]]:
    """Gives the folder, and the targets' own names if they have any: saving gives the outputs others.

    By default the interface is the program's feeds and fetches, or else its data and its unread results.
    """
    import paddle

    if not hasattr(program, "global_block"):
        raise TypeError(f"expected a paddle.static.Program, not {type(program).__name__}")
    is_pir = not hasattr(program, "desc")
    if not is_pir:
        program = program.clone(for_test=True)  # Saving adds operators to it.
    feeds, fetches = _pir_interface(program) if is_pir else _protobuf_interface(program)
    block = program.global_block()
    if targets is not None:
        fetches = [each if is_pir else block.var(getattr(each, "name", each)) for each in _listed(targets)]
    names = list(feeds) if feed_names is None else _listed(feed_names)
    if unknown := [name for name in names if name not in feeds and (is_pir or not block.has_var(name))]:
        message = f"the program has no input {unknown[0]!r}"
        raise InvalidInputError.of("INVALID_OPTION", message, f"Its inputs are {', '.join(feeds)}.")
    inputs = [feeds[name] if name in feeds else block.var(name) for name in names]
    with scratch_folder() as folder:
        with paddle_mode(dynamic=False), paddle.static.scope_guard(scope or paddle.static.global_scope()):
            executor = paddle.static.Executor(paddle.CPUPlace())
            paddle.static.save_inference_model(
                str(folder / "model"), inputs, fetches, executor, program=program
            )
        own_names = [] if is_pir else [each.name for each in fetches]
        yield folder, own_names if len({*own_names, *names}) == len(fetches) + len(names) else None
