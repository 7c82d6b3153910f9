from functools import partial

import paddle.nn.functional as F

from harness import Case, Dynamic

IMAGE = Dynamic[1, 2, 4, 5].then(2, 1, 6, 4)

CASES = [
    Case("pad3d_constant", partial(F.pad, pad=[1, 2, 0, 3], value=1.5), x=IMAGE),
    Case("pad3d_reflect", partial(F.pad, pad=[1, 2, 0, 3], mode="reflect"), x=IMAGE),
    Case("pad3d_replicate", partial(F.pad, pad=[1, 2, 0, 3], mode="replicate"), x=IMAGE),
    Case(
        "pad3d_volume", partial(F.pad, pad=[1, 0, 0, 2, 1, 1], data_format="NCDHW"), x=Dynamic[1, 2, 2, 3, 4]
    ),
]
