"""On x86-64 Linux the application keeps torch's main library compressed, and unpacks it into memory.

Unpacked it would be a third of the application, and only training and VGG16 use it.
"""

import ctypes
import gzip
import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

_LIBRARY = Path("torch", "lib", "libtorch_cpu.so")
_PACKED = _LIBRARY.with_suffix(".so.gz")
_ITS_NEIGHBOURS = ("libgomp*.so*", "libc10.so")


def pack(libraries: Path) -> None:
    """Compress the library in the application's folder of `libraries`, less its debugger's symbols."""
    subprocess.run(["strip", libraries / _LIBRARY], check=True)
    with (libraries / _LIBRARY).open("rb") as library, gzip.open(libraries / _PACKED, "wb", 6) as packed:
        shutil.copyfileobj(library, packed)
    (libraries / _LIBRARY).unlink()


class Unpacker:
    """For `sys.meta_path`. It finds no module, but sees when torch is about to need its library."""

    def __init__(self, libraries: Path) -> None:
        self._libraries = libraries

    def find_spec(self, name: str, *_: object) -> None:
        if name == "torch._C":
            _load(self._libraries)


def unpack_when_imported() -> None:
    """Call it as the application starts."""
    libraries = Path(sys._MEIPASS)  # PyInstaller's name for the folder
    if (libraries / _PACKED).is_file():
        sys.meta_path.insert(0, Unpacker(libraries))


@cache
def _load(libraries: Path) -> None:
    """The system's loader takes a library that is loaded already in place of a file of the same name."""
    # A library in memory has no folder in which to look for those that it needs.
    for pattern in _ITS_NEIGHBOURS:
        for neighbour in (libraries / _LIBRARY).parent.glob(pattern):
            ctypes.CDLL(str(neighbour))
    with gzip.open(libraries / _PACKED) as packed, os.fdopen(os.memfd_create(_LIBRARY.name), "wb") as memory:
        shutil.copyfileobj(packed, memory, 1 << 20)
        memory.flush()
        ctypes.CDLL(f"/proc/self/fd/{memory.fileno()}")
