import paddle
from paddle import nn

from harness import Case, Fixed, Weight


class Twice(nn.Layer):
    def __init__(self):
        super().__init__()
        self.norm = nn.BatchNorm2D(2)

    def forward(self, x):
        return self.norm(x), self.norm(x * 2)


def accumulate(x, total):
    paddle.assign(total + x, total)
    return total * 2


CASES = [
    Case("batch_norm_called_twice", Twice(), x=Fixed[2, 2, 3, 3]),
    Case("weight_is_updated", accumulate, only=2, refused="STATEFUL_MODEL", x=Fixed[3], total=Weight[3]),
]
