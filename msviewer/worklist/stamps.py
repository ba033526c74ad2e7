"""Whether files are still where they were, and as they were."""

import hashlib
import json
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress

from msviewer.scans.files import StoredFile

Stamp = tuple[int, int]
"""A file's size, and the time of its last change in nanoseconds."""

Stamps = Mapping[str, Stamp]
"""By absolute path."""

_UNSEEN: Stamp = (0, 0)  # no folder's, so that the next check looks into it


def stamps_of(files: Iterable[StoredFile]) -> dict[str, Stamp]:
    """As they were when they were listed. A zip stands for its members."""
    return {str(file.path): file.stamp for file in files}


def stamps_now(paths: Iterable[str]) -> dict[str, Stamp]:
    """Of those that are there."""
    stamps = {}
    for path in paths:
        try:
            status = os.stat(path)  # noqa: PTH116 (three times as fast, for tens of thousands)
        except OSError:
            continue
        stamps[path] = status.st_size, status.st_mtime_ns
    return stamps


def parse_stamps(text: str) -> dict[str, Stamp]:
    """What `json.dumps` was given."""
    return {path: (size, changed) for path, (size, changed) in json.loads(text).items()}


def folders_of(paths: Iterable[str]) -> set[str]:
    """Those that the files lie in."""
    return set(map(os.path.dirname, paths))


def probe_of(files: Stamps) -> dict[str, Stamp]:
    """A few stamps, of which one changes when any of `files` goes or another comes: its folder's.

    A folder that holds anything else may have gained it since `files` were listed, and so counts as changed.
    """
    first = min(files)
    folders = stamps_now(folders_of(files) if len(files) > 1 else ())
    probe = {folder: stamp if _holds_only(folder, files) else _UNSEEN for folder, stamp in folders.items()}
    return probe | {first: files[first]}


def digest(*values: object) -> str:
    """A short hash of plain values."""
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()[:24]


def _holds_only(folder: str, files: Stamps) -> bool:
    with suppress(OSError), os.scandir(folder) as entries:
        return all(entry.path in files for entry in entries)
    return False
