"""The analyses of prepared studies. The cache drops old entries; these stay for as long as their study."""

import os
from contextlib import suppress

from msviewer import storage
from msviewer.pipeline.cache import VOXELS_DIGITS, Answers, Cache
from msviewer.worklist.database import WorklistError
from msviewer.worklist.index import Trace, Worklist


class Forgotten(Exception):
    """The study was forgotten while it was being prepared."""


class KeptResults(Cache):
    """Entries as in the cache, in the worklist's own folder and without a limit."""

    def __init__(self, worklist: Worklist) -> None:
        super().__init__(worklist.folder)

    def keys(self) -> set[str]:
        """Of all entries."""
        with suppress(OSError), os.scandir(self.folder) as entries:
            return {entry.name.partition(".")[0] for entry in entries}
        return set()

    def holds(self, key: str) -> bool:
        """Whether there is such an entry."""
        return self._path(key).exists()

    def delete(self, key: str) -> None:
        """Raises `OSError`."""
        storage.remove(self._path(key))

    def _trim(self) -> None:
        """Nothing ages out."""


class PreparedCache(Cache):
    """What the window analyses with: the `usual` cache, if any, with the prepared studies before it."""

    def __init__(self, worklist: Worklist, usual: Cache | None) -> None:
        super().__init__(usual.folder.parent if usual else worklist.folder)
        self._kept, self._usual = KeptResults(worklist), usual

    def load(self, key: str) -> Answers | None:
        return self._kept.load(key) or (self._usual.load(key) if self._usual else None)

    def save(self, key: str, answers: Answers) -> None:
        if self._usual:
            self._usual.save(key, answers)


class StudyCache(PreparedCache):
    """What one study is prepared with. It keeps every entry that is `used`, and may raise `Forgotten`."""

    def __init__(self, worklist: Worklist, usual: Cache | None, number: int) -> None:
        super().__init__(worklist, usual)
        self.used: set[str] = set()
        self._worklist, self._number = worklist, number

    def load(self, key: str) -> Answers | None:
        answers = super().load(key)
        if answers and self._kept.holds(key):
            self._note(key)
        elif answers:
            self.save(key, answers)
        return answers

    def save(self, key: str, answers: Answers) -> None:
        self._note(key)  # first, so that a kill leaves nothing that could not be forgotten
        self._kept.save(key, answers)
        super().save(key, answers)
        if self._worklist.row(self._number) is None:
            self._kept.delete(key)
            if self._usual:
                self._usual.forget(key)
            raise Forgotten
        if not self._kept.holds(key):
            raise WorklistError("An analysis could not be stored with the worklist: the disk may be full.")

    def drop_unused(self) -> None:
        """Delete what was kept of the study's earlier files, or from an earlier model."""
        unused = self._worklist.traces(self._number, Trace.RESULT) - self.used
        for key in unused:
            if self._worklist.studies_with(key) == {self._number}:
                with suppress(OSError):  # it goes when the study is forgotten
                    self._kept.delete(key)
        self._worklist.drop_traces(self._number, unused)

    def _note(self, key: str) -> None:
        if key not in self.used:
            self.used.add(key)
            self._worklist.note(self._number, Trace.VOXELS, [key[:VOXELS_DIGITS]])
            if not self._worklist.note(self._number, Trace.RESULT, [key]):
                raise Forgotten
