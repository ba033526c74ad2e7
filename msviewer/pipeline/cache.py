"""What models said of scans, kept on disk under a hash of the pixels and the model.

It holds outlines, measures and votes, and no image, name, date or path. Only its owner can read it. A cache
that is damaged, full or cannot be written costs time and nothing else.
"""

import hashlib
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import platformdirs

from msviewer import storage
from msviewer.bundled import MODELS, program_version
from msviewer.lesions.findings import Findings
from msviewer.methods.reading import Judgement
from msviewer.pipeline.packing import pack, unpack
from msviewer.remarks import About
from msviewer.scans.sequence import Sequence, sequence_by_name, sequence_by_tags, stated_sequence
from msviewer.scans.stack import SliceStack

if TYPE_CHECKING:
    from msviewer.methods.comparison import Comparison
    from msviewer.t1.assessment import Assessment

FORMAT_VERSION = 1
MOST_BYTES = 500_000_000
MOST_ENTRIES = 2000
VOXELS_DIGITS = 24
_ENDING = ".answers"
_ABOUT_OTHER_FILES = (
    About.UNREADABLE_FILE,
    About.UNREADABLE_SERIES,
    About.MANY_UNREADABLE_FILES,
    About.MANY_UNOPENED_FILES,
)


@dataclass(frozen=True, eq=False)
class Answers:
    """All that one model said of one stack. The first three are as in a `Reading`.

    Attributes:
        version: the model's, from its card.
        judgements: by slice; empty until every slice has been judged.
        t1: what the study's T1 scans show, in an entry of its own.
        comparison: one with a prior, without its two stacks, likewise.
    """

    sequence: Sequence
    reason: str | None
    findings: Findings | None
    version: str = ""
    judgements: Mapping[int, Judgement] = field(default_factory=dict)
    t1: "Assessment | None" = None
    comparison: "Comparison | None" = None


class Cache:
    """The `analyses` folder below `folder`, by default the user's cache. Several programs can share it."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = (folder or platformdirs.user_cache_path("msviewer", appauthor=False)) / "analyses"

    def load(self, key: str) -> Answers | None:
        """None if there is no entry, or none that is sound."""
        path = self._path(key)
        try:
            stored_key, answers = unpack(path.read_bytes())
        except Exception:  # Damaged bytes raise nearly every kind, and the scan is simply read again.
            return None
        with suppress(OSError):
            os.utime(path)  # the least recently used go first
        return answers if stored_key == key and isinstance(answers, Answers) else None

    def save(self, key: str, answers: Answers) -> None:
        """Keep `answers`, and make room for them."""
        with suppress(OSError, TypeError):
            storage.write_file(self._path(key), pack((key, answers)), private=True)
            self._trim()

    def clear(self) -> None:
        """Delete every entry. Raises `OSError`."""
        for path in self.folder.glob(f"*{_ENDING}"):
            storage.remove(path)

    def forget(self, voxels: str) -> None:
        """Delete what any model said of the stack with this `voxels_key`. Raises `OSError`."""
        for path in self.folder.glob(f"{voxels}*{_ENDING}"):
            storage.remove(path)

    def _path(self, key: str) -> Path:
        return self.folder / f"{key}{_ENDING}"

    def _trim(self) -> None:
        """Keep the most recently used within the limits. An abandoned draft ages out like any entry."""
        with os.scandir(self.folder) as entries:
            newest_first = sorted(entries, key=lambda entry: -entry.stat().st_mtime_ns)
        size = 0
        for count, entry in enumerate(newest_first, start=1):
            size += entry.stat().st_size
            if size > MOST_BYTES or count > MOST_ENTRIES:
                Path(entry.path).unlink(missing_ok=True)


def pixels_key(stack: SliceStack, told: Sequence | None = None) -> str:
    """A hash of all that a model sees of a stack. Whose scan it is, and where its files are, play no part."""
    scan, details = stack.scan, stack.scan.details
    geometry = stack.pixels.shape, stack.spacing_mm, None if stack.affine is None else stack.affine.tolist()
    display = scan.inverted, scan.coloured, scan.filled_slices
    doubts = sorted({remark.kind.name for remark in scan.warnings if remark.kind not in _ABOUT_OTHER_FILES})
    timings = details.repetition_ms, details.echo_ms, details.inversion_ms
    stated = sequence_by_tags(details), sequence_by_name(scan.name), stated_sequence(details, scan.name)
    context = repr((geometry, display, doubts, details.modality, timings, stated, told))
    return voxels_key(stack) + hashlib.sha256(context.encode()).hexdigest()


def voxels_key(stack: SliceStack) -> str:
    """A hash of the pixels alone. Every key for the stack begins with it, so that all can be forgotten."""
    return hashlib.sha256(np.ascontiguousarray(stack.pixels).data).hexdigest()[:VOXELS_DIGITS]


def entry_key(pixels: str, model: str) -> str:
    """The cache's key for a `pixels_key` and a model's fingerprint, as this program would read them."""
    digest = hashlib.sha256(f"{FORMAT_VERSION} {_program()} {model} {pixels}".encode())
    return pixels[:VOXELS_DIGITS] + digest.hexdigest()[:32]


@cache
def _program() -> str:
    """Changes with the code and the bundled networks, also between two releases."""
    package = Path(__file__).parents[1]
    files = sorted([*package.rglob("*.py"), *filter(Path.is_file, MODELS.rglob("*"))])
    stamps = [(status.st_size, status.st_mtime_ns) for status in map(Path.stat, files)]
    return hashlib.sha256(repr((program_version(), stamps)).encode()).hexdigest()
