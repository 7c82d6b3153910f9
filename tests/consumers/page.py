"""Pictures of text."""

import cv2
import numpy as np

LINES = ["Invoice number 2048", "The quick brown fox", "Total 315", "jumps over the lazy dog"]


def draw_page():
    page = np.full((480, 640, 3), 255, np.uint8)
    for i, line in enumerate(LINES):
        cv2.putText(page, line, (40 + 30 * i, 90 + 100 * i), cv2.FONT_HERSHEY_SIMPLEX, 1.0, (0, 0, 0), 2)
    return page


def save_page():
    cv2.imwrite("page.png", draw_page())


def assert_marks_the_ink(text_map):
    assert text_map.shape == (1, 1, 480, 640)
    assert text_map[0, 0][draw_page()[..., 0] == 0].min() > 0.9
    assert text_map[0, 0, :50].max() < 0.1


def draw_line():
    return draw_page()[55:103, 30:400].copy()
