"""On x86-64 Linux the application keeps its two largest libraries compressed, and unpacks them into memory.

They would be half of its size. Only training and VGG16 use torch, and only registration uses SimpleITK.
"""

import ctypes
import gzip
import os
import shutil
import subprocess
import sys
from functools import cache
from importlib.machinery import ExtensionFileLoader, ModuleSpec
from importlib.util import spec_from_file_location
from pathlib import Path

_TORCH = "torch/lib/libtorch_cpu.so"
_NEEDED_BY_TORCH = ("torch/lib/libgomp.so.1", "torch/lib/libc10.so")
_SIMPLEITK = "SimpleITK/_SimpleITK.abi3.so"


def pack(libraries: Path) -> None:
    """Compress them in the application's folder of `libraries`."""
    subprocess.run(["strip", libraries / _TORCH], check=True)  # 90 MB of symbols for a debugger
    for name in (_TORCH, _SIMPLEITK):
        with (libraries / name).open("rb") as library, gzip.open(libraries / f"{name}.gz", "wb", 6) as packed:
            shutil.copyfileobj(library, packed)
        (libraries / name).unlink()


def unpack_when_imported() -> None:
    """Call it as the application starts."""
    libraries = Path(sys._MEIPASS)  # PyInstaller's name for the folder
    if (libraries / f"{_TORCH}.gz").is_file():
        sys.meta_path.insert(0, _Finder(libraries))


class _Finder:
    """For `sys.meta_path`, where it sees each module that is about to be imported."""

    def __init__(self, libraries: Path) -> None:
        self._libraries = libraries

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if name == "SimpleITK._SimpleITK":
            path = _unpacked(self._libraries / f"{_SIMPLEITK}.gz")
            return spec_from_file_location(name, path, loader=ExtensionFileLoader(name, path))
        if name == "torch._C":
            # The system's loader takes a library that is loaded already in place of a file of its name.
            for needed in _NEEDED_BY_TORCH:
                ctypes.CDLL(str(self._libraries / needed))
            ctypes.CDLL(_unpacked(self._libraries / f"{_TORCH}.gz"))
        return None


@cache
def _unpacked(packed: Path) -> str:
    """The path of a copy in memory. It stays open, or the next would get its path and pass for it."""
    descriptor = os.memfd_create(packed.stem)
    with gzip.open(packed) as library, os.fdopen(descriptor, "wb", closefd=False) as memory:
        shutil.copyfileobj(library, memory, 1 << 20)
    return f"/proc/self/fd/{descriptor}"
