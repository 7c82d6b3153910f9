"""Draws that the property tests of the image operators share."""

from harness import Fixed

FORMATS = {1: ("NCL", "NLC"), 2: ("NCHW", "NHWC"), 3: ("NCDHW", "NDHWC")}


def numbers(random, count, low, high):
    return [random.randint(low, high) for _ in range(count)]


def padding(random, axes, most):
    """One of the ways to say it."""
    return random.choice(
        [
            "SAME",
            "VALID",
            random.randint(0, most),
            numbers(random, axes, 0, most),
            numbers(random, 2 * axes, 0, most),
        ]
    )


def images(random, channels, least, spare, channels_last=False):
    """An input whose spatial lengths exceed `least` by up to `spare`. Half get a second shape."""

    def shape():
        lengths = [length + random.randint(0, spare) for length in least]
        batch = random.randint(1, 2)
        return (batch, *lengths, channels) if channels_last else (batch, channels, *lengths)

    x = Fixed[shape()].between(-1, 1)
    return x.then(*shape()) if random.random() < 0.5 else x
