"""paddle.vision.transforms on tensors. The random ones get arguments that leave them no choice, or choose
in Python while the graph is built.
"""

from paddle.vision import transforms as T

from harness import Case, Fixed

PICTURE = Fixed[3, 6, 8].between(0, 1)
CORNERS = [[0, 0], [7, 0], [7, 5], [0, 5]]
SKEWED = [[1, 0], [6, 1], [7, 4], [0, 5]]


def function(name, *arguments, **options):
    return Case(name, lambda x: getattr(T, name)(x, *arguments), only=3, x=PICTURE, **options)


def transform(name, *arguments, **options):
    return Case(name, lambda x: getattr(T, name)(*arguments)(x), only=3, x=PICTURE, **options)


CASES = [
    function("adjust_brightness", 1.3),
    function("adjust_contrast", 0.6),
    function("adjust_hue", 0.2),
    function("affine", 20, [1, 0], 1.1, [5, 0], "bilinear"),
    function("center_crop", 4),
    function("crop", 1, 2, 3, 4),
    function("hflip"),
    function("normalize", [0.4, 0.5, 0.6], [0.2, 0.3, 0.4]),
    function("pad", [1, 2], 0, "reflect"),
    function("perspective", CORNERS, SKEWED, "bilinear"),
    function("resize", (4, 11)),
    function("to_grayscale", 3),
    function("to_tensor", "HWC"),
    function("vflip"),
    Case("erase", lambda x, v: T.erase(x, 1, 2, 3, 4, v), only=3, x=PICTURE, v=Fixed[3, 1, 1]),
    Case(
        "rotate",
        lambda x, angle: T.rotate(x, angle, "bilinear"),
        only=3,
        x=PICTURE,
        angle=Fixed[1].between(10, 80),
    ),
    transform("BrightnessTransform", 0.4),
    transform("CenterCrop", 4),
    transform("ColorJitter", 0.4, 0.4, 0.4, 0.2),
    transform("ContrastTransform", 0.4),
    transform("Grayscale"),
    transform("HueTransform", 0.2),
    transform("Normalize", 0.5, 0.25),
    transform("Pad", 1),
    transform("RandomAffine", 30, None, None, None, "bilinear"),
    transform("RandomCrop", (8, 10), 1),
    transform("RandomErasing", 0.0),
    transform("RandomHorizontalFlip", 1.0),
    transform("RandomPerspective", 1.0, 0.5, "bilinear"),
    transform("RandomResizedCrop", 4, (4.0, 4.0)),
    transform("RandomRotation", (30, 30), "bilinear"),
    transform("RandomVerticalFlip", 1.0),
    transform("Resize", 4),
    transform("SaturationTransform", 0.4),
    transform("ToTensor", "HWC"),
    transform("Transpose"),
]
