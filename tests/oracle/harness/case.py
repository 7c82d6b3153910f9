"""One row of the oracle's table."""

from __future__ import annotations

import inspect
import re
from typing import Any, Callable, Sequence

import paddle

from harness.inputs import Input

# The major version of the Paddle that is recording: 1, 2 or 3.
PADDLE = int(paddle.__version__.split(".")[0])
# Whether it saves `.json`. Paddle 3 saves protobuf instead under FLAGS_enable_pir_api=0.
IS_PIR = PADDLE == 3 and paddle.framework.use_pir_api()
# No case is written for Paddle 3's protobuf mode. It borrows all that it can save and run.
BORROWS_CASES = PADDLE == 3 and not IS_PIR


class Case:
    """A small program. Paddle saves and runs it, and its conversion must give the same results.

    name: unique in its module; letters, digits and underscores.
    program: a function or a Layer. It gets `inputs` by position, and returns a tensor or lists of them.
    only: the one major version of Paddle that can save and run the case.
    min_opset: below this opset the converter may refuse. It may never be wrong.
    refused: the converter must refuse as unsupported, with this text. Paddle only saves the case.
    unsavable: Paddle must fail to save or run the case, with this text, both in static mode and under jit.
    random: compare each output's distribution, not its values.
    precision: a narrower float type that the values pass through, whose tolerance then applies. For
        "float32" the conversion must warn PRECISION_REDUCED.
    paddle_rounds: Paddle's own kernel passes float64 values through float32, whose tolerance then applies.
    warns: the warnings about ranks that the conversion must give. It may give no other of them.
    jit: save with `paddle.jit.save`, as a Layer always is, so that Python's control flow is converted.
    translated: Paddle 3 builds the old format and translates it, for operators that PIR has no Python for.
    edit: changes the saved graph before Paddle runs it. It gets a ProgramDesc message, or PIR's parsed JSON.
    optimized_for: "cpu" or "onednn". Paddle Inference optimizes the saved model, which must have weights.
    lengths_of: the outputs, by place, whose LoD the conversion must give as further outputs.
    cpu_twin: for an operator that only a GPU runs, a program with the same meaning that Paddle runs instead.
    options: the conversion's ConvertOptions, in protobuf's text format.
    expect: for options that change the outputs. It turns Paddle's, by name, into those to expect.
    becomes: the ONNX operators, in order, that the optimiser must leave at opset 21.
    """

    def __init__(
        self,
        name: str,
        program: Callable[..., Any],
        *,
        only: int | None = None,
        min_opset: int = 11,
        refused: str = "",
        unsavable: str = "",
        random: bool = False,
        precision: str = "",
        paddle_rounds: bool = False,
        warns: Sequence[str] = (),
        jit: bool = False,
        translated: bool = False,
        edit: Callable[[Any], None] | None = None,
        optimized_for: str = "",
        lengths_of: Sequence[int] = (),
        cpu_twin: Callable[..., Any] | None = None,
        options: str = "",
        expect: Callable[[Any], Any] | None = None,
        becomes: str = "",
        **inputs: Input,
    ) -> None:
        if not re.fullmatch(r"\w+", name, re.ASCII):
            raise ValueError(f"case {name!r}: a name holds only letters, digits and underscores")
        if only not in (None, 2, 3):
            raise ValueError(f"case {name}: only={only!r} is neither 2 nor 3")
        if precision not in ("", "float32", "float16", "bfloat16"):
            raise ValueError(f"case {name}: precision={precision!r} is not float32, float16 or bfloat16")
        if optimized_for not in ("", "cpu", "onednn"):
            raise ValueError(f"case {name}: optimized_for={optimized_for!r} is neither cpu nor onednn")
        for key, value in inputs.items():
            if not isinstance(value, Input):
                raise TypeError(f"case {name}: {key}={value!r} is neither an option nor an input")
        self.name = name
        self.program = program
        self.inputs = inputs
        self.only = only
        self.min_opset = min_opset
        self.refused = refused
        self.unsavable = unsavable
        self.random = random
        self.precision = precision
        self.paddle_rounds = paddle_rounds
        self.warns = warns
        self.jit = jit or (PADDLE > 1 and isinstance(program, paddle.nn.Layer))
        self.translated = translated
        self.edit = edit
        self.optimized_for = optimized_for
        self.lengths_of = lengths_of
        self.cpu_twin = cpu_twin
        self.options = options
        self.expect = expect
        self.becomes = becomes
        self.origin = _module_line()
        # For a draw of a property test: its generator's name, and what was drawn.
        self.family = ""
        self.drawn = ""

    @property
    def can_be_borrowed(self) -> bool:
        """What is refused depends on the format, and so do the names that options give to tensors."""
        return not (self.refused or self.unsavable or (self.options and self.only == 3))

    @property
    def feeds(self) -> dict[str, Input]:
        return {name: spec for name, spec in self.inputs.items() if not spec.is_weight}


def _module_line() -> tuple[str, int]:
    """The module and line whose top-level code is making a case, perhaps through other functions."""
    frame = inspect.currentframe()
    while frame.f_code.co_name != "<module>":
        frame = frame.f_back
    return frame.f_globals["__name__"], frame.f_lineno
