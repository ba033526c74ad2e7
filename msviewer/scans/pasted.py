"""A picture that was pasted or dragged in. It stays in memory, as it may show a patient's name."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from msviewer.scans.files import StoredFile
from msviewer.scans.pictures import list_picture
from msviewer.scans.series import Series

_FOLDER = "Clipboard"  # shown where a file's folder would be


@dataclass(frozen=True, slots=True)
class _FileInMemory(StoredFile):
    """Its `path` is only a name."""

    content: bytes = b""

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        yield io.BytesIO(self.content)


def list_pasted(content: bytes, name: str) -> list[Series]:
    """The series in the bytes of a PNG, JPEG, TIFF or BMP file. Raises `ScanError`."""
    path = Path(_FOLDER, name)
    return list_picture(_FileInMemory(path, str(path), name, len(content), (0, 0), content=content))
