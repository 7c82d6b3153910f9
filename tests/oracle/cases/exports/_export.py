"""A case whose program is a model of one of Paddle's suites."""

import math
from functools import cached_property

import numpy as np
import paddle
from paddle import nn

from harness import Case


class Export(Case):
    """The model is built only if the case has to be recorded.

    build: returns the model. It is called with the inputs by position, and returns tensors in any nesting.
    method: is called instead of `forward`.
    as_dict: the model takes one dict of the inputs by name.
    """

    def __init__(self, name, build, *, method="", as_dict=False, **inputs_and_options):
        super().__init__(name, None, jit=True, expect=_telling, **inputs_and_options)
        del self.program
        self._build = lambda: _Caller(build(), method, list(self.inputs) if as_dict else [])

    @cached_property
    def program(self):
        caller = self._build()
        caller.eval()
        _seed_weights(caller)
        return caller


class _Caller(nn.Layer):
    def __init__(self, model, method, keys):
        super().__init__()
        self.model = model
        self.method = method
        self.keys = keys

    def parameters(self):
        """Hides them from the harness, whose values suit one layer and overflow in many."""
        return []

    def forward(self, *inputs):
        function = getattr(self.model, self.method) if self.method else self.model
        by_name = {key: inputs[index] for index, key in enumerate(self.keys)}
        results = function(by_name) if self.keys else function(*inputs)
        return [result for result in paddle.utils.flatten(results) if result is not None]


def _seed_weights(model):
    """Keeps the signal's size from layer to layer. A suite's own start, often zeros, would hide faults."""
    seeded = set()
    for layer in model.sublayers():
        for name, parameter in layer.named_parameters(include_sublayers=False):
            is_table = parameter.stop_gradient and name not in ("_mean", "_variance")
            if is_table or parameter.dtype != paddle.float32 or parameter.name in seeded:
                continue
            seeded.add(parameter.name)
            shape = parameter.shape
            if len(shape) < 2 or name == "bias":
                centre, spread = float((parameter.numpy() == 1).all()), 0.2
            elif isinstance(layer, nn.Embedding):
                centre, spread = 0, 1
            else:
                fan_in = shape[0] if len(shape) == 2 else math.prod(shape[1:])
                centre, spread = 0, math.sqrt(3 / fan_in)
            parameter.set_value(np.array(centre + np.random.uniform(-spread, spread, shape), "float32"))


def _telling(outputs):
    """A model that has overflowed or died would agree with any conversion."""
    if not all(np.isfinite(array).all() for array in outputs.values()):
        raise ValueError("an output is not finite")
    if not any(array.size > 1 and array.std() > 1e-3 for array in outputs.values()):
        raise ValueError("no output varies")
    return outputs
