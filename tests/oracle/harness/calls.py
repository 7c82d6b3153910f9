"""Notes which public names of Paddle 3 a case calls itself, for the census of Paddle's API."""

from __future__ import annotations

import functools
import importlib
import inspect
import sys
from pathlib import Path
from types import FrameType
from typing import Any, Callable

import paddle

# docs/paddle-api.md says why the other modules are left out.
MODULES = (
    "paddle",
    "paddle.nn",
    "paddle.nn.functional",
    "paddle.nn.utils",
    "paddle.nn.quant",
    "paddle.nn.quant.quant_layers",
    "paddle.linalg",
    "paddle.fft",
    "paddle.signal",
    "paddle.special",
    "paddle.functional",
    "paddle.compat",
    "paddle.compat.nn",
    "paddle.compat.nn.functional",
    "paddle.static",
    "paddle.static.nn",
    "paddle.autograd",
    "paddle.metric",
    "paddle.distribution",
    "paddle.sparse",
    "paddle.sparse.nn",
    "paddle.sparse.nn.functional",
    "paddle.geometric",
    "paddle.audio.features",
    "paddle.audio.functional",
    "paddle.text",
    "paddle.vision.ops",
    "paddle.vision.transforms",
    "paddle.incubate",
    "paddle.incubate.autograd",
    "paddle.incubate.nn",
    "paddle.incubate.nn.functional",
    "paddle.incubate.optimizer.functional",
)
# Their classes are no layers, and yet they build graphs.
MODULES_OF_PLAIN_CLASSES = (
    "paddle.metric",
    "paddle.distribution",
    "paddle.vision.transforms",
    "paddle.incubate.autograd",
)
PADDLE_FOLDER = f"{Path(paddle.__file__).parent}/"

# The names called since the set was last cleared.
called: set[str] = set()


def public_names() -> dict[str, Any]:
    """Everything in the modules' `__all__`, by its full name."""
    modules = [importlib.import_module(name) for name in MODULES]
    return {f"{m.__name__}.{name}": getattr(m, name) for m in modules for name in m.__all__}


def alias_groups() -> list[list[str]]:
    """The public names, with those of one function or class together."""
    groups: dict[int, list[str]] = {}
    for path, value in public_names().items():
        groups.setdefault(id(value), []).append(path)
    return list(groups.values())


def watch() -> None:
    """Must run before any case is imported. Each alias of a function gets a wrapper of its own."""
    layer_names: dict[type, list[str]] = {}
    for path, value in public_names().items():
        module, _, name = path.rpartition(".")
        if inspect.isroutine(value):
            setattr(sys.modules[module], name, _watched(path, value))
        elif inspect.isclass(value) and module in MODULES_OF_PLAIN_CLASSES:
            _watch_construction(path, value)
        elif inspect.isclass(value):
            layer_names.setdefault(value, []).append(path)
    _watch_layers(layer_names)


def _is_paddles(frame: FrameType) -> bool:
    return frame.f_code.co_filename.startswith(PADDLE_FOLDER)


def _watched(path: str, function: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(function)
    def note_and_call(*args: Any, **kwargs: Any) -> Any:
        caller = sys._getframe(1)
        if not _is_paddles(caller) and caller.f_code.co_filename != __file__:
            called.add(path)
        return function(*args, **kwargs)

    note_and_call.__module__ = "paddle"  # So that jit.save leaves its source alone.
    return note_and_call


def _watch_construction(path: str, kind: type) -> None:
    """Subclasses inherit the wrapper, and do not count for their base."""
    initialize = kind.__init__

    @functools.wraps(initialize)
    def note_and_initialize(self: Any, *args: Any, **kwargs: Any) -> None:
        if type(self) is kind and not _is_paddles(sys._getframe(1)):
            called.add(path)
        initialize(self, *args, **kwargs)

    kind.__init__ = note_and_initialize


def _watch_layers(names: dict[type, list[str]]) -> None:
    """A layer counts if the case made it and it runs, but not if it is a part of one of Paddle's."""
    layer = paddle.nn.Layer
    initialize, call = layer.__init__, layer.__call__

    def mark_and_initialize(self: Any, *args: Any, **kwargs: Any) -> None:
        maker = sys._getframe(1)
        while _is_constructing(maker, self):
            maker = maker.f_back
        self.__dict__["_public_names"] = [] if _is_paddles(maker) else names.get(type(self), [])
        initialize(self, *args, **kwargs)

    def note_and_call(self: Any, *args: Any, **kwargs: Any) -> Any:
        called.update(self.__dict__.get("_public_names", []))
        return call(self, *args, **kwargs)

    layer.__init__ = functools.wraps(initialize)(mark_and_initialize)
    layer.__call__ = functools.wraps(call)(note_and_call)


def _constructor_code(kind: type) -> Any:
    return getattr(inspect.unwrap(inspect.getattr_static(kind, "__init__")), "__code__", None)


def _is_constructing(frame: FrameType, layer: Any) -> bool:
    """Whether the frame is one of the layer's `__init__`s, or a decorator around one."""
    if "locals" in frame.f_code.co_names:  # Reading f_locals would refill the dict that such a layer keeps.
        return any(frame.f_code is _constructor_code(kind) for kind in type(layer).__mro__)
    arguments = frame.f_locals.get("args")
    first = arguments[0] if isinstance(arguments, (tuple, list)) and arguments else None
    return frame.f_locals.get("self") is layer or first is layer
