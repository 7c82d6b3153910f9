"""Branches, loops and arrays as Paddle 1.8.5 builds them."""

from paddle.fluid import layers

from harness import Case, Fixed, Values, Weight

TRIPS = Values([3]).then([0]).then([1])
EACH_SIGN = Values([[1.0, 2.0, 0.5]]).then([[-1.0, -2.0, 0.5]])
INDEX = Values([0], "int32").then([2]).then([7])


def number(value, dtype="int64"):
    return layers.fill_constant([1], dtype, value)


def branches(x, index):
    is_small = layers.less_than(index, number(1, "int32"))
    chosen = layers.switch_case(index, {0: lambda: x + 1, 2: lambda: x * 2}, lambda: x * x)
    return chosen, layers.cond(is_small, lambda: layers.reduce_sum(x), lambda: layers.reduce_max(x))


def switch(x, index):
    y = x * 1
    with layers.Switch() as cases:
        with cases.case(layers.less_than(index, number(1, "int32"))):
            layers.assign(x + 1, y)
        with cases.case(layers.less_than(index, number(3, "int32"))):
            layers.assign(x * 3, y)
    return y


def while_loop(x, trips):
    return layers.while_loop(lambda i, _: i < trips, lambda i, y: [i + 1, y * 0.5 + x], [number(0), x * 2])


def array_of_states(x, trips):
    i = number(0)
    states = layers.array_write(x, i)
    goes_on = layers.less_than(i, trips)
    with layers.While(goes_on).block():
        state = layers.array_read(states, i) * 0.5 + x
        layers.increment(i)
        layers.array_write(state, i, states)
        layers.less_than(i, trips, cond=goes_on)
    return layers.tensor_array_to_tensor(states, 1), layers.array_length(states), layers.array_read(states, i)


def masks_or_marker(x, buffer=None):
    """As the mask heads of PaddleDetection's static models, which hand on -1 for an image without boxes."""
    masks = layers.create_global_var([1], 0.0, "float32") if buffer is None else buffer
    with layers.Switch() as cases:
        with cases.case(layers.less_than(layers.reduce_mean(x), number(0, "float32"))):
            layers.assign(layers.fill_constant([1, 1], "float32", -1), masks)
        with cases.default():
            layers.assign(layers.sigmoid(layers.reshape(x, [-1, 1, 1, 3])), masks)
    return masks


def mask_head(features, boxes, scores, scale):
    found = layers.multiclass_nms(boxes, scores, 0.5, 8, 8, background_label=-1)
    masks = layers.create_global_var([1], 0.0, "float32")

    def predict():
        rois = layers.slice(found, [1], [2], [6])
        rois = rois * layers.sequence_expand(scale, rois)
        pooled = layers.roi_align(features, rois, 2, 2, 1.0, 2)
        layers.assign(layers.sigmoid(layers.conv2d(pooled, 2, 1)), masks)

    def mark():
        layers.assign(found, masks)

    size = layers.reshape(layers.reduce_prod(layers.shape(found)), [1, 1])
    is_empty = layers.less_than(size, layers.fill_constant([1, 1], "int32", 6))
    layers.cond(is_empty, mark, predict)
    return found, masks


CASES = [
    Case("branches", branches, x=Fixed[2, 3], index=INDEX),
    Case("switch", switch, x=Fixed[2, 3], index=INDEX),
    Case("masks_or_marker", masks_or_marker, warns=["OUTPUT_RANK_VARIES"], x=EACH_SIGN),
    Case("masks_in_a_buffer", masks_or_marker, warns=["OUTPUT_RANK_VARIES"], x=EACH_SIGN, buffer=Weight[1]),
    Case(
        "mask_head",
        mask_head,
        warns=["OUTPUT_RANK_VARIES"],
        features=Fixed[1, 3, 8, 8],
        boxes=Values([[[0.0, 0.0, 2.0, 3.0], [3.0, 3.0, 5.0, 4.0]]]),
        scores=Values([[[0.9, 0.7]]]).then([[[0.1, 0.2]]]),
        scale=Values([[1.5]]),
    ),
    Case("while_loop", while_loop, x=Fixed[2, 3], trips=TRIPS),
    Case("array_of_states", array_of_states, x=Fixed[2, 3].free(0), trips=TRIPS),
]
