"""For the suites whose code expects Paddle 2.4. Paddle 3 has no way back, so some models are `only=2`."""

import paddle

from harness import PADDLE


def index_to_vectors():
    """Makes one element of a tensor in a graph have the shape [1], and such a tensor index as a number."""
    if PADDLE != 2:
        return
    paddle.set_flags({"FLAGS_set_to_1d": True})
    index, concat = paddle.static.Variable.__getitem__, paddle.concat

    def as_vector(tensor):
        return tensor if tensor.shape else tensor.reshape([1])

    paddle.static.Variable.__getitem__ = lambda tensor, key: as_vector(index(tensor, key))
    paddle.concat = lambda x, *args, **kwargs: concat(
        [as_vector(each) for each in x] if isinstance(x, list) else x, *args, **kwargs
    )
