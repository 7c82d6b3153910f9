"""Shortens the errors that Paddle raises."""

from __future__ import annotations

import re
import traceback

from harness.calls import PADDLE_FOLDER


def is_from_paddle(error: Exception) -> bool:
    """As opposed to a mistake in the case's own Python, or a complaint of the harness."""
    raised_in = traceback.extract_tb(error.__traceback__)[-1].filename
    return raised_in.startswith(PADDLE_FOLDER) or bool(re.search(r"\(at \S+:\d+\)", str(error)))


def message_lines(error: Exception) -> list[str]:
    """Paddle's message without its call stacks."""
    message = str(error).split("Error Message Summary:")[-1]
    message = re.split(r"\n(?= *\w+Error: )", message)[-1]
    return [
        f"{type(error).__name__}:",
        *[line.strip() for line in message.splitlines() if line.strip(" -")][-8:],
    ]


def summarize(error: Exception) -> str:
    """The lines of the case that led to an error, and its message."""
    frames = traceback.extract_tb(error.__traceback__)
    shown = [frame for frame in frames[:-1] if "/oracle/cases/" in frame.filename] + frames[-1:]
    places = [f"{frame.filename}:{frame.lineno}: {frame.line}" for frame in shown]
    return "\n".join(f"  {line}" for line in [*places, *message_lines(error)])
