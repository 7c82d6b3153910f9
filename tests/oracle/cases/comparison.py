import paddle

from harness import Case, Dynamic, Values

FEW_VALUES = Dynamic[4, 5].astype("int64").between(0, 3)

CASES = [
    Case("equal", paddle.equal, x=FEW_VALUES, y=FEW_VALUES),
    Case("equal_broadcast", paddle.equal, x=FEW_VALUES, y=Values([1])),
    Case("equal_float", paddle.equal, x=Values([1.0, 1.5, -2.0]), y=Values([1.0, 1.25, -2.0])),
    Case("not_equal", paddle.not_equal, x=FEW_VALUES, y=FEW_VALUES),
    Case("greater_than", paddle.greater_than, x=FEW_VALUES, y=FEW_VALUES),
    Case("less_than", paddle.less_than, x=Dynamic[4, 5], y=Dynamic[5]),
    Case("logical_not", paddle.logical_not, x=Values([True, False])),
    Case("where", paddle.where, mask=Dynamic[4, 5].astype("bool"), x=Dynamic[4, 5], y=Dynamic[4, 5]),
]
