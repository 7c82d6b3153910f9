"""Complex values enter and leave a case as pairs of reals."""

import paddle


def _pairs(results):
    return [paddle.as_real(each) if paddle.is_complex(each) else each for each in results]


def of_real(program):
    return lambda *inputs: _pairs(program(*inputs))


def of_complex(program, count=1):
    """The first `count` inputs become complex."""
    return lambda *inputs: _pairs(program(*map(paddle.as_complex, inputs[:count]), *inputs[count:]))
