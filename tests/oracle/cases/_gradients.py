"""Programs that differentiate functions."""

import paddle


def variables(tensors):
    """Copies to differentiate by. Integers and booleans stay as they are."""
    copies = [paddle.assign(x) if x.dtype in (paddle.float32, paddle.float64) else x for x in tensors]
    for copy, x in zip(copies, tensors, strict=True):
        copy.stop_gradient = copy is x
    return copies


def derivatives(*functions, order=1):
    """For each function, the gradients of each order. A square in between keeps any from being constant."""

    def program(*tensors):
        results = []
        for function in functions:
            inputs = variables(tensors)
            outputs = function(*inputs)
            for _ in range(order):
                outputs = outputs if isinstance(outputs, (list, tuple)) else [outputs]
                squares = [y * paddle.scale(y, 0.25, 0.4) for y in outputs]
                gradients = paddle.static.gradients(squares, [x for x in inputs if not x.stop_gradient])
                outputs = [gradient for gradient in gradients if gradient is not None]
                results += outputs
        return results

    return program
