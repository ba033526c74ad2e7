"""The files below a path, in folders and in zips. Nothing is unpacked to disk."""

import io
import os
import re
import stat
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath
from typing import Any, BinaryIO, cast

from msviewer.progress import Progress
from msviewer.scans import limits
from msviewer.scans.failures import Refusal, ScanError, reading
from msviewer.scans.zips import opened_zip
from msviewer.storage import is_draft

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
        members: its name in the zip at `path`, after those of any zips between the two; empty on disk.
    """

    path: Path
    source: str
    label: str
    size: int
    stamp: _Stamp
    members: tuple[str, ...] = ()

    @classmethod
    def at(cls, source: str, label: str, status: os.stat_result) -> "StoredFile":
        return cls(Path(source).absolute(), source, printable(label), status.st_size, _stamp(status))

    @property
    def name(self) -> str:
        return PureWindowsPath(self.members[-1]).name if self.members else printable(self.path.name)

    @property
    def folder(self) -> str:
        return str(self.path.joinpath(*self.members).parent)

    def beside(self, name: str) -> "StoredFile":
        """The file of this name in the same folder. Raises `ScanError` if there is none."""
        missing = ScanError(f"{self.label} is only a header: {printable(name)} is not beside it.")
        if PureWindowsPath(name).name != name:
            raise missing
        label = self.label.removesuffix(self.name) + name
        if not self.members:
            path = self.path.with_name(name)
            if not path.is_file():
                raise missing
            return StoredFile.at(str(path), label, path.stat())
        member = self.members[-1].removesuffix(self.name) + name
        try:
            with opened_zip(self.path, self.stamp, self.members[:-1]) as archive:
                size = archive.getinfo(member).file_size
        except KeyError:
            raise missing from None
        return replace(self, label=label, size=size, members=(*self.members[:-1], member))

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        # New pixels under an old header could show one patient under another's name.
        if _stamp(self.path.stat()) != self.stamp:
            raise ScanError(f"{self.label} has changed since it was listed: open it again.")
        if not self.members:
            with self.path.open("rb") as stream:
                yield stream
        else:
            with (
                opened_zip(self.path, self.stamp, self.members[:-1]) as archive,
                # Buffered, because each step back in a bare member unpacks it again from its start.
                io.BufferedReader(cast(Any, archive.open(self.members[-1]))) as stream,
            ):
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
        with noting(problems, parent), reading(printable(prefix or parent)), os.scandir(parent) as entries:
            for entry in entries:
                progress(0.0)
                if len(found) + len(visited) > limits.MAX_FILES + 1:
                    break
                if is_draft(entry.name):  # such as a study that is still being fetched
                    continue
                label = printable(prefix + entry.name)
                with noting(problems, entry.path), reading(label):
                    # On Windows `entry.stat` has no inode, and lags behind a file that is being written.
                    status = os.stat(entry.path)  # noqa: PTH116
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
    if len(file.members) >= limits.MAX_ZIP_DEPTH:
        raise ScanError(
            f"{file.label} lies in more than {limits.MAX_ZIP_DEPTH - 1} zips, the limit: unpack them."
        )
    if file.members and file.size > limits.MAX_INNER_ZIP_BYTES:
        raise ScanError(
            f"{file.label} is too large: the limit for a zip inside a zip is "
            f"{limits.MAX_INNER_ZIP_BYTES / 1e9:g} GB. Unpack the outer one."
        )
    with (
        reading(file.label, "it is not a complete zip"),
        opened_zip(file.path, file.stamp, file.members) as archive,
    ):
        members = [each for each in archive.infolist() if not each.is_dir()]
    if len(members) > limits.MAX_FILES:
        raise too_many_files(file.label)
    for member in members:
        name = PureWindowsPath(member.filename)  # knows both kinds of slash, and drive letters
        if name.anchor or ".." in name.parts:
            raise ScanError(f"{file.label} is refused: it would unpack outside its own folder.")
        if member.flag_bits & 1:
            raise ScanError(f"{file.label} is protected by a password: unpack it first.")
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ScanError(f"{file.label} is packed by an uncommon method: unpack it first.")
    return [
        replace(
            file,
            source=f"{file.source}/{member.filename}",
            label=f"{file.label}/{member.filename}",
            size=member.file_size,
            members=(*file.members, member.filename),
        )
        for member in members
    ]


@contextmanager
def noting(problems: list[str], source: str = "") -> Iterator[None]:
    """Go on after a `ScanError`, and keep its sentence: as a `Refusal`, if all of a `source` is lost."""
    try:
        yield
    except ScanError as error:
        problems.append(Refusal.of(source, str(error)) if source else str(error))


def _stamp(status: os.stat_result) -> _Stamp:
    return status.st_size, status.st_mtime_ns
