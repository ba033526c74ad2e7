"""How long work reports to whoever asked for it, and how it is stopped."""

from collections.abc import Callable

Progress = Callable[[float], None]
"""Called now and then with the share done, 0 to 1. It stops the work by raising `Cancelled`."""


class Cancelled(Exception):
    """The result is no longer wanted."""


def no_progress(share: float) -> None:
    """The `Progress` of a caller who neither watches nor cancels."""


def part_of(progress: Progress, start: float, end: float) -> Progress:
    """Progress for one stage that takes the whole work from `start` to `end`."""
    return lambda share: progress(start + share * (end - start))


def step_of(progress: Progress, done: int, count: int) -> Progress:
    """Progress for the next of `count` equal stages, when `done` of them are over."""
    return part_of(progress, done / count, (done + 1) / count)
