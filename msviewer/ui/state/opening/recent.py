"""What was opened lately. Paths often hold patients' names, so they are kept out of the settings."""

import os
from collections.abc import Collection, Sequence
from pathlib import Path

from msviewer import storage
from msviewer.ui.state.private_files import read_values, write_values

_FORMAT_VERSION = 1
_LENGTH = 10


class RecentList:
    """Each item is the paths that were opened together, newest first. Every window shares the file."""

    def __init__(self, data_folder: Path) -> None:
        self._file = data_folder / "recent.json"

    def items(self) -> list[list[str]]:
        try:
            return [[str(path) for path in item] for item in read_values(self._file)["items"] if item]
        except (KeyError, TypeError):
            return []

    def add(self, paths: Sequence[str]) -> None:
        newest = [str(Path(path).absolute()) for path in paths]
        older = [item for item in self.items() if item != newest]
        write_values(self._file, _FORMAT_VERSION, {"items": [newest, *older][:_LENGTH]})

    def forget(self, files: Collection[str]) -> None:
        """Take out each item that leads to any of these files."""
        ways = {str(way) for file in map(Path, files) for way in (file, *file.parents)}
        ways |= {str(Path(way) / "DICOMDIR") for way in ways}
        items = self.items()
        kept = [item for item in items if ways.isdisjoint(map(os.path.normpath, item))]
        if kept != items:
            write_values(self._file, _FORMAT_VERSION, {"items": kept})

    def clear(self) -> None:
        storage.remove(self._file)
