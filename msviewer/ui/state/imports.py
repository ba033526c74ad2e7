"""Importing torch without stalling the window."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def without_stalls() -> Iterator[None]:
    """Each full garbage collection of torch's many objects stops every thread for a fifth of a second.

    What is imported stays for good, so it is set aside where the collector does not look.
    """
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
