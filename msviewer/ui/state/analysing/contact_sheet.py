"""Whether the contact sheet is on screen, and the order of its slices."""

from collections.abc import Callable
from enum import StrEnum

from msviewer.scans.files import natural_key
from msviewer.ui.state.events import Event, Watched
from msviewer.ui.state.notices import Notices
from msviewer.ui.state.opening.entries import Entries, Entry
from msviewer.ui.state.opening.library import Library
from msviewer.ui.state.opening.opener import Opener

_MANY = 4  # lone slices in one drop, for the sheet to come unasked


class Order(StrEnum):
    """The ways to sort, by their titles."""

    OPENED = "As opened"
    NAME = "Name"
    VOTE = "Highest vote"
    LESIONS = "Most lesions"
    DISAGREEMENT = "ANFIS and HMM furthest apart"


class ContactSheet:
    """All the lone slices that are open. The analyst judges them, and leaves a tile in each one's summary."""

    def __init__(
        self, entries: Entries, library: Library, opener: Opener, painted: Watched[bool], notices: Notices
    ) -> None:
        self.order = Watched(Order.OPENED)
        self.shown = Watched(False)
        self.changed = Event.any_of(self.order.changed, self.shown.changed, entries.changed, library.changed)
        self._entries, self._library, self._opener = entries, library, opener
        self._painted, self._notices = painted, notices
        self._wanted = False
        opener.opened.connect(self._follow_drop)
        painted.changed.connect(lambda: self._want(self._wanted))
        entries.changed.connect(lambda: self._want(self._wanted and bool(entries.all)))

    @property
    def slices(self) -> list[Entry]:
        """In the chosen order. Those without votes come last."""
        lone = [entry for entry in self._entries.all if entry.is_lone_slice]
        if self.order.value is Order.NAME:
            return sorted(lone, key=lambda entry: natural_key(entry.series.name))
        if merit := _MERITS.get(self.order.value):
            return sorted(lone, key=lambda entry: -merit(entry) if _votes(entry) else 1)
        return lone

    def toggle(self) -> None:
        if self._wanted or self.slices:
            self._want(not self._wanted)
        else:
            self._notices.hint("The contact sheet shows pictures and lone slices, and none is open.")

    def close(self) -> None:
        self._want(False)

    def read(self, entry: Entry) -> None:
        """Leave the sheet for one of its slices."""
        self._library.show(entry)
        self.close()

    def _follow_drop(self) -> None:
        dropped = self._opener.last_opened
        self._want(len(dropped) >= _MANY and all(series.slice_count == 1 for series in dropped))

    def _want(self, wanted: bool) -> None:
        self._wanted = wanted
        self.shown.set(wanted and self._painted.value)  # nothing is judged before the first image is drawn


def _votes(entry: Entry) -> dict[str, float]:
    tile = entry.summary.tile if entry.summary else None
    return dict(tile.judgement.votes) if tile else {}


def _lesion_count(entry: Entry) -> float:
    tile = entry.summary.tile if entry.summary else None
    return (tile.lesion_count or 0) if tile else 0


_MERITS: dict[Order, Callable[[Entry], float]] = {
    Order.VOTE: lambda entry: _votes(entry)["hybrid"],
    Order.LESIONS: _lesion_count,
    Order.DISAGREEMENT: lambda entry: abs(_votes(entry)["anfis"] - _votes(entry)["hmm"]),
}
