"""The Layer that `paddle.jit.save` is given."""

from __future__ import annotations

from typing import Any

import numpy as np
import paddle

from harness.case import Case


class JitModel(paddle.nn.Layer):
    """Calls a case's program with its inputs and its weights, in the case's order."""

    def __init__(self, case: Case, weights: dict[str, np.ndarray]) -> None:
        super().__init__()
        self.body = case.program
        self.order = list(case.inputs)
        self.feed_names = list(case.feeds)
        self.weights = paddle.nn.Layer()
        for name, value in weights.items():
            zero = paddle.nn.initializer.Constant(0)
            weight = self.create_parameter(
                value.shape, dtype=case.inputs[name].dtype, default_initializer=zero
            )
            weight.set_value(value)
            self.weights.add_parameter(name, weight)

    @paddle.jit.not_to_static
    def arguments(self, feeds: list[Any]) -> list[Any]:
        fed = dict(zip(self.feed_names, feeds))
        return [fed[name] if name in fed else getattr(self.weights, name) for name in self.order]

    def forward(self, feeds: list[Any]) -> Any:
        return self.body(*self.arguments(feeds))
