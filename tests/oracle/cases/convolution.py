from functools import partial

import paddle.nn.functional as F
from paddle import nn

from harness import Case, Fixed, Weight

IMAGE = Fixed[1, 4, 7, 8].then(2, 4, 10, 7).between(-1, 1)
FILTER = Weight[6, 4, 3, 3]

CASES = [
    Case("conv2d", nn.Conv2D(4, 6, 3, padding=1), x=IMAGE),
    Case("conv2d_strided_dilated", partial(F.conv2d, stride=[2, 1], dilation=[1, 2]), x=IMAGE, w=FILTER),
    Case("conv2d_uneven_padding", partial(F.conv2d, padding=[0, 1, 2, 3]), x=IMAGE, w=FILTER),
    Case("conv2d_same", partial(F.conv2d, stride=2, padding="SAME"), x=IMAGE, w=FILTER),
    Case("conv2d_valid", partial(F.conv2d, padding="VALID"), x=IMAGE, w=FILTER),
    Case("conv2d_grouped", partial(F.conv2d, groups=2), x=IMAGE, w=Weight[6, 2, 1, 3]),
    Case("conv2d_channels_last", partial(F.conv2d, data_format="NHWC"), x=Fixed[1, 5, 6, 4], w=FILTER),
    Case("depthwise_conv2d", nn.Conv2D(4, 4, 3, stride=[2, 1], padding=1, groups=4), x=IMAGE),
    Case("conv2d_transpose", nn.Conv2DTranspose(4, 3, 2, stride=2), x=IMAGE),
    Case("conv2d_transpose_padded", nn.Conv2DTranspose(4, 3, 3, 2, padding=1, output_padding=1), x=IMAGE),
]
