"""What a call raises. The classes are the same in process and through a server."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from p2o_client._results import Problem, Verification

_ErrorT = TypeVar("_ErrorT", bound="Error")


class Error(Exception):
    """The base of p2o's errors. It holds at least one problem."""

    def __init__(self, problems: Sequence[Problem], problem_count: int = 0) -> None:
        super().__init__(problems, problem_count)
        self.problems = tuple(problems)
        self.problem_count = max(problem_count, len(problems))
        """More than `problems` holds, if a server's reply had no room for all."""

    @classmethod
    def of(cls: type[_ErrorT], reason: str, message: str, remedy: str = "") -> _ErrorT:
        from p2o_client._results import Problem  # It depends on modules that raise these errors.

        return cls([Problem(reason, message, remedy)])

    @property
    def reason(self) -> str:
        """The first problem's code."""
        return self.problems[0].reason

    def __str__(self) -> str:
        if self.problem_count == 1:
            return str(self.problems[0])
        return "\n  ".join([f"{self.problem_count} problems", *map(str, self.problems)])


class InvalidInputError(Error):
    """A file is missing, damaged or of the wrong kind, or an option is wrong."""


class UnsupportedError(Error):
    """The model is sound, but does not convert exactly."""


class LimitExceededError(Error):
    """The job is past a limit, so trying again cannot help."""


class UnavailableError(Error):
    """No verdict on the model: a server, a program or a disk failed. The same call may succeed later."""


class DeadlineExceededError(UnavailableError):
    """The `timeout` ran out."""


class InternalError(Error):
    """A fault in p2o."""


class MismatchError(Error):
    """The ONNX model does not compute what Paddle did."""

    verification: Verification
