"""What was opened lately. Paths often hold patients' names, so only the file's owner can read it."""

import json
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

_FORMAT_VERSION = 1
_LENGTH = 10


def write_privately(file: Path, values: object) -> None:
    """As JSON, whole or not at all."""
    with suppress(OSError):  # a read-only home must not keep a scan from opening
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # A temporary file is created for its owner alone, and keeps that mode when it is renamed.
        with tempfile.NamedTemporaryFile("w", dir=file.parent, delete=False) as draft:
            json.dump(values, draft)
        Path(draft.name).replace(file)


class RecentList:
    """Each item is the paths that were opened together, newest first. Every window shares the file."""

    def __init__(self, folder: Path) -> None:
        self._file = folder / "recent.json"

    def items(self) -> list[list[str]]:
        try:
            stored = json.loads(self._file.read_text(encoding="utf-8"))["items"]
            return [[str(path) for path in item] for item in stored if item]
        except (OSError, ValueError, KeyError, TypeError):
            return []

    def add(self, paths: Sequence[str]) -> None:
        newest = [str(Path(path).absolute()) for path in paths]
        items = [newest, *(item for item in self.items() if item != newest)][:_LENGTH]
        write_privately(self._file, {"format_version": _FORMAT_VERSION, "items": items})

    def clear(self) -> None:
        self._file.unlink(missing_ok=True)
