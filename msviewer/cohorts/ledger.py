"""What has become of each study in one folder of results, kept there for every run that shares it.

It is a file of JSON lines that only grows, and the last line of a study holds. So a run that is killed
loses nothing, and a network's file system needs only to lock.
"""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from itertools import accumulate
from pathlib import Path, PurePath
from typing import Any

from filelock import FileLock

from msviewer import storage

FORMAT_VERSION = 1
_NAME = ".msviewer-cohort"


class Status(StrEnum):
    """What has become of a study."""

    ANALYSED = "analysed"
    UNSUPPORTED = "unsupported"
    FAILED = "failed"
    WITHDRAWN = "withdrawn"  # its row is outdated, and so is left out of the tables


@dataclass(frozen=True)
class Record:
    """One study's last state. While its files are being written, that is failed.

    Attributes:
        key: its `Case.key`.
        stamp: a hash of the inputs, the model and the options.
        row: its cells in the summary, by column.
        folder: the name of its folder; empty if it has none.
        files: all that was written for it, or was about to be, by their paths below the results' folder.
        cohort: the `Cohort.key` of the run that wrote it.
        origin: its `Case.origin`.
    """

    key: str
    status: str
    stamp: str = ""
    row: Mapping[str, Any] = field(default_factory=dict)
    folder: str = ""
    files: tuple[str, ...] = ()
    cohort: str = ""
    origin: str = ""


class Ledger:
    """The records in `out`, which must exist. Its methods raise `OSError`."""

    def __init__(self, out: Path) -> None:
        self.out = out
        self._path = out / f"{_NAME}.jsonl"
        self._records: dict[str, Record] = {}
        self._bytes_read = 0

    def add(self, record: Record) -> None:
        line = json.dumps({"format_version": FORMAT_VERSION, **asdict(record)})
        with self.locked(), self._path.open("a", encoding="ascii") as stream:
            stream.write(f"\n{line}\n")  # so that it never joins a line that was cut short

    def records(self) -> Mapping[str, Record]:
        """By key, with what any run has added by now."""
        with suppress(FileNotFoundError), self._path.open("rb") as stream:
            stream.seek(self._bytes_read)
            for line in stream:
                if not line.endswith(b"\n"):
                    break
                self._bytes_read += len(line)
                if record := _parsed(line):
                    self._records[record.key] = record
        return self._records

    def is_finished(self, record: Record, stamp: str) -> bool:
        """Whether a study has its answer for this stamp, with every file still there."""
        is_current = record.status in (Status.ANALYSED, Status.UNSUPPORTED) and record.stamp == stamp
        return is_current and all((self.out / name).is_file() for name in record.files)

    def remove_files(self, record: Record) -> None:
        """Delete what was written for a study, and nothing else."""
        for name in record.files:
            storage.remove(self.out / name)

    def remove_empty_folders(self, record: Record) -> None:
        """Those that held nothing but a study's files."""
        folders = {folder for name in record.files for folder in PurePath(name).parents[:-1]}
        for folder in sorted(folders, reverse=True):
            with suppress(OSError):
                (self.out / folder).rmdir()

    def erase_history(self) -> None:
        """Blank out every line but each study's last. None moves, as other runs may be reading."""
        with self.locked(), suppress(FileNotFoundError), self._path.open("r+b") as stream:
            lines = stream.readlines()
            keys = [record and record.key for record in map(_parsed, lines)]
            last_places = {key: place for place, key in enumerate(keys)}
            starts = accumulate(map(len, lines), initial=0)
            for place, (line, key, start) in enumerate(zip(lines, keys, starts, strict=False)):
                if key and last_places[key] != place:
                    stream.seek(start)
                    stream.write(b" " * len(line.rstrip()))

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other runs waiting."""
        with FileLock(self.out / f"{_NAME}.lock"):
            yield


def _parsed(line: bytes) -> Record | None:
    """None for a line that is damaged, or that would lead out of the folder. Its study is done again."""
    with suppress(ValueError, TypeError, KeyError, AttributeError):
        values = json.loads(line)
        if values.pop("format_version") == FORMAT_VERSION:
            record = Record(**values | {"files": tuple(values["files"])})
            paths = map(PurePath, (record.folder, *record.files))
            if not any(path.anchor or ".." in path.parts for path in paths):
                return record
    return None
