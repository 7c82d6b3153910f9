"""OpenCV's dnn module on one thread."""

from collections.abc import Callable

import cv2
import numpy as np

cv2.setNumThreads(1)


def load(
    model: bytes, outputs: list[str], optimize: bool
) -> Callable[[dict[str, np.ndarray]], list[np.ndarray]]:
    network = cv2.dnn.readNetFromONNX(np.frombuffer(model, np.uint8))

    def run(feeds: dict[str, np.ndarray]) -> list[np.ndarray]:
        for name, array in feeds.items():
            network.setInput(array, name)
        return [np.array(result) for result in network.forward(outputs)]

    return run
