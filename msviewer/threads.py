"""Work shared among the processor's cores. NumPy, SciPy and the networks let other threads run meanwhile."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from typing import TypeVar

from msviewer.progress import Progress, no_progress

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_THREADS = 8  # more would mostly wait for Python's lock
_AHEAD_PER_THREAD = 2


def in_threads(
    work: Callable[[Item], Result], items: Sequence[Item], progress: Progress = no_progress
) -> Iterator[Result]:
    """Yield `work(item)` for each item, in their order. `progress` is called in the caller's thread.

    Only a few items are begun ahead, so a `progress` that waits or cancels also stops the threads.
    """
    threads = min(within_thread_limit(_cores()), _MOST_THREADS, len(items))
    if threads <= 1:
        for done, item in enumerate(items):
            progress(done / len(items))
            yield work(item)
        return
    begun: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for number, item in enumerate(items):
            progress(number / len(items))
            begun.append(pool.submit(work, item))
            if len(begun) > _AHEAD_PER_THREAD * threads:
                yield begun.popleft().result()
        while begun:
            yield begun.popleft().result()


def within_thread_limit(cores: int) -> int:
    """No more than `OMP_NUM_THREADS`, by which clusters and NumPy limit a program."""
    allowed = os.environ.get("OMP_NUM_THREADS", "")
    return min(cores, int(allowed) or cores) if allowed.isdecimal() else cores


@cache
def _cores() -> int:
    """Whole cores that this process may run on: a core's second thread adds nothing to arithmetic."""
    import psutil

    whole = psutil.cpu_count(logical=False) or os.cpu_count() or 1
    return min(whole, len(os.sched_getaffinity(0))) if hasattr(os, "sched_getaffinity") else whole
