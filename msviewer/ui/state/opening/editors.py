"""The reader's stored work on each scan, and work that could not be stored."""

from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from msviewer.imports import without_stalls
from msviewer.scans.stack import SliceStack
from msviewer.ui.state.events import Event, Watched
from msviewer.ui.state.opening.library import Library, OpenScan
from msviewer.ui.state.worker import RANK_ASKED_FOR, JobSlot, Worker

if TYPE_CHECKING:  # `review` imports much of scipy, which would delay the first image
    from msviewer.review.editor import Editor
    from msviewer.review.marks import Edits
    from msviewer.review.store import Store

T = TypeVar("T")


class Editors:
    """Gives the scan on screen its editor, once the first image has been `painted`.

    An editor whose save failed is held here, so that closing its scan loses nothing.
    """

    def __init__(self, worker: Worker, library: Library, painted: Watched[bool], data_folder: Path) -> None:
        self.opened = Event()
        self._library, self._painted, self._data_folder = library, painted, data_folder
        self._opening = JobSlot(worker, RANK_ASKED_FOR)
        self._unsaved: dict[Editor, str] = {}  # with the reason
        library.current_changed.connect(self._follow_scan)
        painted.changed.connect(self._follow_scan)

    @cached_property
    def store(self) -> "Store":
        from msviewer.review.store import Store

        return Store(self._data_folder)

    @property
    def current(self) -> "Editor | None":
        return self._library.current.editor if self._library.current else None

    @property
    def save_failure(self) -> str:
        """Why some work is not on disk; empty while all is."""
        if self.current in self._unsaved:
            return self._unsaved[self.current]
        return next((f"On another scan: {reason}" for reason in self._unsaved.values()), "")

    def edits_on(self, stack: SliceStack) -> "Edits":
        """The work on a scan that is not on screen, whether saved or not. Call it in a worker."""
        return self.key_and_edits(stack)[1]

    def key_and_edits(self, stack: SliceStack) -> tuple[str, "Edits"]:
        """The same, after its name in the store."""
        editor = self._open(stack)
        return editor.key, (self._unsaved_under(editor.key) or editor).review.edits

    def saving(self, editor: "Editor", change: Callable[["Editor"], T]) -> T | None:
        """What `change` returns; None if it was made but not saved."""
        from msviewer.review.store import StoreError

        try:
            result = change(editor)
        except StoreError as error:
            self._unsaved[editor] = str(error)
            return None
        if not editor.unsaved:
            self._unsaved.pop(editor, None)
        return result

    def save_again(self) -> None:
        for editor in list(self._unsaved):
            self.saving(editor, lambda each: each.save())

    def delete(self, key: str) -> list[OpenScan]:
        """Delete one stored review. Returns the open scans that it was of. Raises `StoreError`."""
        self.store.delete(key)
        self._unsaved = {editor: reason for editor, reason in self._unsaved.items() if editor.key != key}
        affected = []
        for scan in self._library.in_memory.values():
            if scan.editor and scan.editor.key == key:
                scan.editor.forget()
                affected.append(scan)
        return affected

    def _unsaved_under(self, key: str) -> "Editor | None":
        return next((editor for editor in list(self._unsaved) if editor.key == key), None)

    def _follow_scan(self) -> None:
        self._opening.cancel()
        scan = self._library.current
        if scan and scan.editor is None and self._painted.value and not scan.entry.is_glimpse:
            self._opening.submit(lambda _: self._open(scan.stack), partial(self._take, scan))

    def _open(self, stack: SliceStack) -> "Editor":
        with without_stalls("msviewer.review.editor"):
            from msviewer.review.editor import Editor

        return Editor(stack, self.store)

    def _take(self, scan: OpenScan, editor: "Editor") -> None:
        if earlier := self._unsaved_under(editor.key):
            editor.take_over(earlier)
            self._unsaved[editor] = self._unsaved.pop(earlier)
        scan.editor = editor
        scan.entry.review_key = editor.key
        scan.entry.sequence = editor.review.edits.sequence
        self.opened.emit()
