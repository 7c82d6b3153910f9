from functools import partial

import paddle
import paddle.nn.functional as F

from harness import Case, Dynamic, Fixed, Values, legacy_op

IMAGE = Fixed[1, 2, 4, 5].then(2, 2, 6, 3)

bilinear = partial(F.interpolate, mode="bilinear")
nearest = partial(F.interpolate, mode="nearest")


def old_interp(method, **attributes):
    return lambda x: legacy_op(f"{method}_interp", X=x, interp_method=method, **attributes)


CASES = [
    Case("bilinear_size", partial(bilinear, size=[7, 4]), x=IMAGE),
    Case("bilinear_scale", partial(bilinear, scale_factor=2), x=IMAGE),
    Case("bilinear_align_corners", partial(bilinear, size=[7, 4], align_corners=True), x=IMAGE),
    Case("bilinear_align_mode_1", partial(bilinear, size=[7, 4], align_mode=1), x=IMAGE),
    Case("bilinear_size_tensor", bilinear, x=IMAGE, size=Values([7, 4], "int32").then([3, 8])),
    Case(
        "bilinear_size_of_other",
        lambda x, y: bilinear(x, paddle.shape(y)[2:]),
        x=IMAGE,
        y=Dynamic[1, 1, 8, 7],
    ),
    Case("nearest_scale", partial(nearest, scale_factor=2), x=IMAGE),
    Case("nearest_size", partial(nearest, size=[7, 4]), x=IMAGE),
    Case("nearest_size_list", lambda x: nearest(x, [paddle.shape(x)[2] * 2, 7]), x=IMAGE),
    Case("old_bilinear", old_interp("bilinear", out_h=7, out_w=4, align_corners=True), only=2, x=IMAGE),
    Case("old_nearest", old_interp("nearest", scale=2.0, align_corners=False), only=2, x=IMAGE),
    Case("old_nearest_align_corners", old_interp("nearest", scale=2.0, align_corners=True), only=2, x=IMAGE),
]
