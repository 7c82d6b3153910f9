from functools import partial

import paddle.nn.functional as F
from paddle import nn

from harness import Case, Dynamic, Fixed, Values

IMAGE = Dynamic[1, 2, 4, 5].then(2, 1, 6, 4)
VOLUME = Dynamic[1, 2, 3, 4, 2]
MODES = ["constant", "reflect", "replicate", "circular"]

CASES = [
    Case("pad3d_constant", partial(F.pad, pad=[1, 2, 0, 3], value=1.5), x=IMAGE),
    Case("pad3d_reflect", partial(F.pad, pad=[1, 2, 0, 3], mode="reflect"), x=IMAGE),
    Case("pad3d_replicate", partial(F.pad, pad=[1, 2, 0, 3], mode="replicate"), x=IMAGE),
    Case(
        "pad3d_volume", partial(F.pad, pad=[1, 0, 0, 2, 1, 1], data_format="NCDHW"), x=Dynamic[1, 2, 2, 3, 4]
    ),
    Case("pad3d_circular", partial(F.pad, pad=[1, 2, 0, 3], mode="circular"), x=IMAGE),
    Case("pad3d_circular_beyond_length", partial(F.pad, pad=[7, 12, 9, 0], mode="circular"), x=IMAGE),
    Case(
        "pad3d_channels_last",
        lambda x: [F.pad(x, [1, 2, 0, 0], mode, data_format="NHWC") for mode in MODES],
        x=IMAGE,
    ),
    Case("pad3d_crops", lambda x: [F.pad(x, [-2, 3, 1, -1], mode) for mode in MODES], x=IMAGE),
    Case(
        "pad3d_by_tensor",
        lambda x, pad: [F.pad(x, pad, mode) for mode in MODES],
        x=IMAGE,
        pad=Values([1, 2, 0, 3], "int32").then([0, -1, 2, 1]),
    ),
    Case(
        "pad3d_int64", lambda x: [F.pad(x, [1, 2, 0, 3], mode, 7) for mode in MODES], x=IMAGE.astype("int64")
    ),
    Case(
        "pad", lambda x: [F.pad(x, [0, 1, 2, 0, 0, 0, 1, 3], value=value) for value in [0.0, -1.5]], x=IMAGE
    ),
    Case(
        "pad_from_last_axis",
        lambda x: F.pad(x, [0, 1, 2, 3], pad_from_left_axis=False),
        only=3,
        x=Dynamic[2, 3],
    ),
    Case(
        "pad_with_tensor",
        lambda x, value: F.pad(x, [1, 0, 0, 2], value=value),
        x=Dynamic[2, 3],
        value=Fixed[1],
    ),
    Case("zeropad2d", lambda x: F.zeropad2d(x, [1, 0, 2, 1]), x=IMAGE),
    Case(
        "layer_1d",
        lambda x: [nn.Pad1D([1, 2], mode, data_format="NLC")(x) for mode in MODES],
        x=Dynamic[2, 3, 4],
    ),
    Case("layer_2d", lambda x: [nn.Pad2D(1, "reflect")(x), nn.ZeroPad2D([1, 0, 2, 1])(x)], x=IMAGE),
    Case(
        "layer_3d",
        lambda x: [nn.Pad3D([1, 0, 1, 2, 0, 1], mode, data_format="NDHWC")(x) for mode in MODES],
        x=VOLUME,
    ),
    Case(
        "named_layers_1d",
        lambda x: [
            nn.ZeroPad1D([1, 2])(x),
            nn.ConstantPad1D(1, 2.5)(x),
            nn.ReflectionPad1D(2)(x),
            nn.ReplicationPad1D(2)(x),
            nn.CircularPad1D(2)(x),
        ],
        only=3,
        x=Dynamic[2, 3, 4],
    ),
    Case(
        "named_layers_2d",
        lambda x: [
            nn.ConstantPad2D(1, 2.5)(x),
            nn.ReflectionPad2D(2)(x),
            nn.ReplicationPad2D(2)(x),
            nn.CircularPad2D(2)(x),
        ],
        only=3,
        x=IMAGE,
    ),
    Case(
        "named_layers_3d",
        lambda x: [
            nn.ZeroPad3D(1)(x),
            nn.ConstantPad3D(1, 2.5)(x),
            nn.ReflectionPad3D(1)(x),
            nn.ReplicationPad3D(1)(x),
            nn.CircularPad3D(1)(x),
        ],
        only=3,
        x=VOLUME,
    ),
    Case(
        "layer_aliases_1d",
        lambda x: [
            nn.ConstantPad1d(1, 2.5)(x),
            nn.ReflectionPad1d(2)(x),
            nn.ReplicationPad1d(2)(x),
            nn.CircularPad1d(2)(x),
        ],
        only=3,
        x=Fixed[2, 3, 4],
    ),
    Case(
        "layer_aliases_2d",
        lambda x: [
            nn.ConstantPad2d(1, 2.5)(x),
            nn.ReflectionPad2d(2)(x),
            nn.ReplicationPad2d(2)(x),
            nn.CircularPad2d(2)(x),
        ],
        only=3,
        x=Fixed[1, 2, 3, 4],
    ),
    Case(
        "layer_aliases_3d",
        lambda x: [
            nn.ConstantPad3d(1, 2.5)(x),
            nn.ReflectionPad3d(1)(x),
            nn.ReplicationPad3d(1)(x),
            nn.CircularPad3d(1)(x),
        ],
        only=3,
        x=Fixed[1, 2, 2, 3, 4],
    ),
]
