from functools import partial

import paddle.nn.functional as F
from paddle import nn

from harness import Case, Dynamic, Fixed, legacy_op, pir_op

IMAGE = Fixed[1, 2, 6, 7].then(2, 2, 5, 9)
DEEP = Fixed[1, 12, 2, 3].then(2, 12, 3, 1)
GEOMETRY = {"kernel_sizes": [2, 3], "strides": [2, 1], "paddings": [1, 1, 2, 1], "dilations": [1, 2]}

CASES = [
    Case("unfold", partial(F.unfold, **GEOMETRY), x=IMAGE),
    Case("unfold_layer", nn.Unfold(3), x=Fixed[2, 2, 4, 5].astype("float64")),
    Case("fold", partial(F.fold, output_sizes=[6, 7], **GEOMETRY), x=Fixed[2, 12, 20]),
    Case("fold_layer", nn.Fold([4, 5], 2), x=Fixed[2, 8, 12]),
    Case(
        "im2sequence",
        lambda x: legacy_op("im2sequence", X=x, kernels=[2, 3], strides=[2, 1], paddings=[1, 0, 2, 1]),
        only=2,
        x=IMAGE,
    ),
    Case("pixel_shuffle", partial(F.pixel_shuffle, upscale_factor=2), x=DEEP),
    Case("pixel_shuffle_channels_last", nn.PixelShuffle(2, "NHWC"), x=Fixed[1, 2, 3, 8].astype("float64")),
    Case(
        "pixel_unshuffle",
        partial(F.pixel_unshuffle, downscale_factor=2),
        x=Fixed[1, 2, 4, 6].then(2, 2, 4, 6),
    ),
    Case("pixel_unshuffle_channels_last", nn.PixelUnshuffle(3, "NHWC"), x=Fixed[1, 3, 6, 2]),
    Case("channel_shuffle", partial(F.channel_shuffle, groups=3), x=DEEP),
    Case("channel_shuffle_channels_last", nn.ChannelShuffle(2, "NHWC"), x=Fixed[1, 2, 3, 6]),
    Case("shuffle_channel", lambda x: legacy_op("shuffle_channel", X=x, group=4), only=2, x=DEEP),
    Case("shuffle_channel_pir", lambda x: pir_op("shuffle_channel", x, 4), only=3, x=Dynamic[1, 12, 2, 3]),
]
