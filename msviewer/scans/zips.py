"""Zips whose table of contents is read once, but which are open only while they are being read.

Reading the table again for each member takes quadratic time, and Windows lets no one move or delete a file,
or eject its drive, while it is open.
"""

import io
import threading
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, BinaryIO, cast


@contextmanager
def opened_zip(path: Path, stamp: object, members: tuple[str, ...]) -> Iterator[zipfile.ZipFile]:
    """The zip at `path`, or the one that `members` lead to inside it. `stamp` changes when the file does."""
    file = _shared_file(path, stamp)
    with file.in_use():
        yield _inner_zip(file, members) if members else file.archive()


class _SharedFile:
    """A zip on the disk, as the file that `ZipFile` reads. It is open while any thread has it in use."""

    _stream: BinaryIO

    def __init__(self, path: Path) -> None:
        self._path = path
        self._users = 0
        self._archive: zipfile.ZipFile | None = None
        self._lock = threading.Lock()

    def archive(self) -> zipfile.ZipFile:
        """The same one for all threads, since it is what makes them take turns at the file."""
        with self._lock:
            if self._archive is None:
                self._archive = zipfile.ZipFile(cast(Any, self))
            return self._archive

    @contextmanager
    def in_use(self) -> Iterator[None]:
        with self._lock:
            if not self._users:
                self._stream = self._path.open("rb")
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    self._stream.close()

    def read(self, size: int = -1) -> bytes:
        return self._stream.read(size)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return self._stream.seek(offset, whence)

    def tell(self) -> int:
        return self._stream.tell()

    def seekable(self) -> bool:
        return True


@lru_cache(maxsize=4)
def _shared_file(path: Path, stamp: object) -> _SharedFile:
    return _SharedFile(path)


@lru_cache(maxsize=4)
def _inner_zip(file: _SharedFile, members: tuple[str, ...]) -> zipfile.ZipFile:
    """In memory, since each step back in a packed member would unpack it again from its start."""
    outer = _inner_zip(file, members[:-1]) if members[:-1] else file.archive()
    return zipfile.ZipFile(io.BytesIO(outer.read(members[-1])))
