"""The files below a path, in folders and in zips. Nothing is unpacked to disk."""

import io
import os
import re
import stat
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path, PureWindowsPath
from typing import Any, BinaryIO, cast

from msviewer.progress import Progress
from msviewer.scans import limits
from msviewer.scans.failures import reading
from msviewer.scans.scan import ScanError

GZIP_MAGIC = b"\x1f\x8b"
_Stamp = tuple[int, int]  # size and time of the last change


@dataclass(frozen=True, slots=True)
class StoredFile:
    """A file on disk or in a zip, as it was when it was found.

    Attributes:
        path: absolute; the zip's, for a member.
        source: the way to it from the path that the user gave.
        label: what messages call it: its name, with the folders below the one that was opened.
        size: in bytes, unpacked.
    """

    path: Path
    source: str
    label: str
    size: int
    stamp: _Stamp
    member: str | None = None

    @classmethod
    def at(cls, source: str, label: str, status: os.stat_result) -> "StoredFile":
        return cls(Path(source).absolute(), source, printable(label), status.st_size, _stamp(status))

    @property
    def name(self) -> str:
        return printable(self.path.name) if self.member is None else PureWindowsPath(self.member).name

    @property
    def folder(self) -> str:
        return str(self.path.parent if self.member is None else (self.path / self.member).parent)

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        # New pixels under an old header could show one patient under another's name.
        if _stamp(self.path.stat()) != self.stamp:
            raise ScanError(f"{self.label} has changed since it was listed: open it again.")
        if self.member is None:
            with self.path.open("rb") as stream:
                yield stream
        else:
            # Buffered, because each step back in a bare member unpacks it again from its start.
            with io.BufferedReader(cast(Any, _archive(self.path, self.stamp).open(self.member))) as stream:
                yield stream


def printable(name: str) -> str:
    """A file name with any bytes that are not valid text replaced, so that it can be shown and saved."""
    return name.encode(errors="replace").decode()


def natural_key(text: str) -> list[str | int]:
    """Sorts slice2 before slice10."""
    return [
        int(part) if odd % 2 else part for odd, part in enumerate(re.split(r"(\d{1,18})", text.casefold()))
    ]


def too_many_files(name: str) -> ScanError:
    return ScanError(f"{name} holds more than {limits.MAX_FILES:,} files, the limit: open a part of it.")


def files_in_folder(folder: str, problems: list[str], progress: Progress) -> list[StoredFile]:
    """Every ordinary file below `folder`. Links are followed, and each folder is visited once."""
    found: list[StoredFile] = []
    visited = {Path(folder).resolve()}
    waiting = [(folder, "")]
    while waiting:
        parent, prefix = waiting.pop()
        with noting(problems), reading(printable(prefix or parent)), os.scandir(parent) as entries:
            for entry in entries:
                progress(0.0)
                if len(found) + len(visited) > limits.MAX_FILES + 1:
                    break
                label = printable(prefix + entry.name)
                with noting(problems), reading(label):
                    status = entry.stat()
                    if stat.S_ISREG(status.st_mode):
                        found.append(StoredFile.at(entry.path, label, status))
                    elif stat.S_ISDIR(status.st_mode):
                        target = Path(entry.path).resolve()
                        if Path(parent).resolve().is_relative_to(target):
                            raise ScanError(f"{label} is a link that leads back to a folder above it.")
                        if target not in visited:
                            visited.add(target)
                            waiting.append((entry.path, label + "/"))
        if len(found) + len(visited) > limits.MAX_FILES + 1:
            raise too_many_files(printable(folder))
    return found


def files_in_zip(file: StoredFile) -> list[StoredFile]:
    with reading(file.label, "it is not a complete zip"):
        members = [each for each in _archive(file.path, file.stamp).infolist() if not each.is_dir()]
    if len(members) > limits.MAX_FILES:
        raise too_many_files(file.label)
    unpacked = sum(member.file_size for member in members)
    if unpacked > limits.MAX_UNPACKED_BYTES:
        raise ScanError(
            f"{file.label} is too large: it unpacks to {unpacked / 1e9:,.1f} GB, "
            f"and the limit is {limits.MAX_UNPACKED_BYTES / 1e9:g} GB."
        )
    for member in members:
        name = PureWindowsPath(member.filename)  # knows both kinds of slash, and drive letters
        if name.anchor or ".." in name.parts:
            raise ScanError(f"{file.label} is refused: it would unpack outside its own folder.")
        if member.flag_bits & 1:
            raise ScanError(f"{file.label} is protected by a password: unpack it first.")
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ScanError(f"{file.label} is packed by an uncommon method: unpack it first.")
    return [
        StoredFile(
            file.path,
            f"{file.source}/{member.filename}",
            f"{file.label}/{member.filename}",
            member.file_size,
            file.stamp,
            member.filename,
        )
        for member in members
    ]


@contextmanager
def noting(problems: list[str]) -> Iterator[None]:
    """Go on after a `ScanError`, and keep its sentence."""
    try:
        yield
    except ScanError as error:
        problems.append(str(error))


def _stamp(status: os.stat_result) -> _Stamp:
    return status.st_size, status.st_mtime_ns


@lru_cache(maxsize=4)
def _archive(path: Path, stamp: _Stamp) -> zipfile.ZipFile:
    """Kept open, since reading the table of contents again for each member takes quadratic time."""
    return zipfile.ZipFile(path)
