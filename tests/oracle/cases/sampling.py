from functools import partial

import paddle.nn.functional as F

from harness import Case, Dynamic, Fixed, Values, drop_attributes

IMAGE = Fixed[1, 2, 4, 5].then(2, 2, 6, 3).then(1, 2, 1, 3)
GRID = Dynamic[1, 3, 4, 2].then(2, 2, 5, 2).then(1, 2, 2, 2).between(-1.3, 1.3)
VOLUME = Fixed[1, 2, 3, 4, 5].then(2, 2, 4, 2, 3)
VOLUME_GRID = Fixed[1, 2, 3, 4, 3].then(2, 3, 2, 2, 3).between(-1.6, 1.6)
# On 4 or 5 pixels, these fall halfway between two.
TIES = [[x / 4, y / 4] for x in range(-9, 10) for y in (-5, -2, 0, 3)]


def every_padding(mode):
    return lambda x, grid: [
        F.grid_sample(x, grid, mode, padding, align_corners)
        for padding in ("zeros", "border", "reflection")
        for align_corners in (True, False)
    ]


def both_alignments(shape):
    return lambda theta: [F.affine_grid(theta, shape, align_corners) for align_corners in (True, False)]


CASES = [
    Case("grid_sample", F.grid_sample, x=Fixed[1, 2, 5, 5], grid=Fixed[1, 3, 3, 2].between(-1, 1)),
    Case("grid_sample_bilinear", every_padding("bilinear"), x=IMAGE, grid=GRID),
    Case("grid_sample_far_outside", every_padding("bilinear"), x=Fixed[2, 2, 3, 4], grid=Fixed[2, 5, 5, 2]),
    Case("grid_sample_nearest", every_padding("nearest"), x=IMAGE, grid=GRID),
    Case("grid_sample_nearest_ties", every_padding("nearest"), x=Fixed[1, 1, 4, 5], grid=Values([[TIES]])),
    Case("grid_sample_volume", every_padding("bilinear"), x=VOLUME, grid=VOLUME_GRID),
    Case("grid_sample_volume_nearest", every_padding("nearest"), x=VOLUME, grid=VOLUME_GRID),
    Case(
        "grid_sample_float64",
        partial(F.grid_sample, align_corners=False),
        x=IMAGE.astype("float64"),
        grid=GRID.astype("float64"),
    ),
    Case(
        "grid_sample_absent_attributes",
        F.grid_sample,
        only=2,
        edit=drop_attributes("grid_sampler", "mode", "padding_mode", "align_corners"),
        x=IMAGE,
        grid=GRID,
    ),
    Case("affine_grid", both_alignments([2, 1, 3, 4]), theta=Fixed[2, 2, 3]),
    Case("affine_grid_volume", both_alignments([2, 1, 3, 4, 2]), theta=Fixed[2, 3, 4].astype("float64")),
    Case(
        "affine_grid_shape_tensor",
        F.affine_grid,
        theta=Fixed[1, 2, 3].then(2, 2, 3),
        shape=Values([1, 3, 4, 5], "int32").then([2, 1, 2, 7]),
    ),
]
