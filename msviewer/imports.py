"""Importing large libraries quickly, and without stalling the window."""

import builtins
import ctypes
import gc
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

_TURN = threading.Lock()
LOADER = threading.Lock()
"""Held while torch's libraries load. A thread's first use of any other library would wait for the system's
loader with Python's lock in hand, so work that runs at start-up takes this first."""


class Deferred:
    """Stands for a module, which is imported when the first of its names is used."""

    def __init__(self, module: str) -> None:
        self._module = module

    def __getattr__(self, name: str) -> Any:
        import_module(self._module.partition(".")[0])  # the package first, or two threads could deadlock
        value = getattr(import_module(self._module), name)
        setattr(self, name, value)
        return value

    def import_meanwhile(self) -> None:
        """Start importing it on a thread of its own, for a caller who is about to wait for a network."""
        if self._module not in sys.modules:
            threading.Thread(target=import_module, args=(self._module,), name="importing").start()


def import_nibabel_alone() -> None:
    """Import nibabel without pydicom, which takes five times as long. Call it before any thread starts.

    nibabel wants it only for DICOM headers inside a NIfTI file, which we do not read.
    """
    if "pydicom" in sys.modules:
        return
    sys.modules["pydicom"] = None  # type: ignore[assignment]
    try:
        import_module("nibabel")
    finally:
        del sys.modules["pydicom"]


def remove_qt_import_hook() -> None:
    """PySide reads the source of each module imported after it, for its `__feature__`s, and we use none."""
    builtins.__import__ = getattr(builtins, "__orig_import__", builtins.__import__)


@contextmanager
def without_collections() -> Iterator[None]:
    """Each full garbage collection of torch's many objects stops every thread for a fifth of a second.

    What is imported stays for good, so it is set aside where the collector does not look.
    """
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


@contextmanager
def without_stalls(module: str | None = None) -> Iterator[None]:
    """For a worker that is about to import much. With a `module` that is imported already, it does nothing.

    Workers take turns: one that loaded a library meanwhile would wait for the system's loader while
    holding Python's lock, and the first to finish would turn the collector back on under the other.
    """
    if module in sys.modules:
        yield
        return
    with _TURN, without_collections():
        yield


def preload_torch() -> None:
    """Load torch's libraries, which take a fifth of a second to start, while other threads go on.

    Python holds its lock while it loads a library, and a foreign call lets go of it. If this fails, torch
    loads them itself; on Windows it does so this way.
    """
    with LOADER:
        _load_torch_libraries()


def _load_torch_libraries() -> None:
    if (
        sys.platform == "win32"
        or "torch" in sys.modules
        or not (spec := find_spec("torch"))
        or not spec.origin
    ):
        return
    dlopen, ending = ctypes.CDLL(None).dlopen, "dylib" if sys.platform == "darwin" else "so"
    dlopen.restype = ctypes.c_void_p
    for name, scope in (("torch_global_deps", os.RTLD_GLOBAL), ("torch", os.RTLD_LOCAL)):  # torch's own order
        if not dlopen(bytes(Path(spec.origin).parent / "lib" / f"lib{name}.{ending}"), os.RTLD_NOW | scope):
            return
