"""Sentences for the reader about what went wrong."""

from dataclasses import dataclass

from msviewer.ui.state.events import Event


@dataclass(frozen=True)
class Notice:
    """`anonymous` stands in for `text`, which may name a file, while patient details are hidden."""

    text: str
    anonymous: str


class Notices:
    """`items` stay until they are dismissed. A hint is shown for a moment, and holds nothing of a patient."""

    def __init__(self) -> None:
        self.items: list[Notice] = []
        self.changed = Event()
        self.last_hint = ""
        self.hinted = Event()

    def hint(self, text: str) -> None:
        self.last_hint = text
        self.hinted.emit()

    def add(self, text: str, anonymous: str | None = None) -> None:
        if (notice := Notice(text, anonymous or text)) not in self.items:
            self.items.append(notice)
            self.changed.emit()

    def add_file_problem(self, text: str) -> None:
        self.add(text, "A file could not be opened. Its name and the cause are hidden with patient details.")

    def clear(self) -> None:
        self.items.clear()
        self.changed.emit()
