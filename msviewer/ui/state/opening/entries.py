"""The series that are open, by patient and study."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePath

from msviewer.methods.tiles import Tile
from msviewer.scans import Series
from msviewer.scans.sequence import Sequence
from msviewer.studies import Choice, Patient, Study, choose_flair, patients_of
from msviewer.ui.state.events import Event


@dataclass(frozen=True)
class Summary:
    """A whole scan in a few words, for the list. A lone slice also has a `tile` for the contact sheet."""

    text: str
    flagged: bool = False
    tile: Tile | None = None


@dataclass(eq=False)
class Entry:
    """One series in the list. It holds no scan, so there can be thousands.

    Attributes:
        number: from 1, in the order of opening; it names the scan while patient details are hidden.
        frame: the time point that is shown.
        sequence: the reader's word on what kind of image it is.
        summary: what the models made of it.
        corrected: the same after the reader's edits, if there are any.
        review_key: the name of its work in the store, once that has been looked up.
        revision: rises with each edit.
        is_glimpse: its disc is still being listed, so it is only shown: neither analysed nor edited.
        glimpse: the entry that stood for it until then.
    """

    series: Series
    number: int
    frame: int = 0
    sequence: Sequence | None = None
    summary: Summary | None = None
    corrected: Summary | None = None
    review_key: str = ""
    revision: int = 0
    is_glimpse: bool = False
    glimpse: "Entry | None" = None

    @property
    def is_lone_slice(self) -> bool:
        return self.series.slice_count == 1


class Entries:
    """An entry for each open series. Who is who, and which is the FLAIR, is left to `msviewer.studies`.

    Attributes:
        all: by patient, then by study.
        changed: an entry came or went.
        choice_changed: a study's choice of series was settled.
    """

    def __init__(self) -> None:
        self.all: list[Entry] = []
        self.patients: list[Patient] = []
        self.changed = Event()
        self.choice_changed = Event()
        self._entries: dict[Series, Entry] = {}
        self._studies: dict[Series, Study] = {}
        self._checked_choices: dict[tuple[Series, ...], Choice] = {}
        self._numbers = itertools.count(1)

    def __contains__(self, entry: Entry) -> bool:
        return self._entries.get(entry.series) is entry

    @property
    def studies(self) -> list[Study]:
        return [study for patient in self.patients for study in patient.studies]

    @property
    def volumes(self) -> list[Entry]:
        return [entry for entry in self.all if not entry.is_lone_slice]

    def of(self, series: Series) -> Entry:
        return self._entries[series]

    def study_of(self, entry: Entry) -> Study:
        """An entry that has just been closed is a study of its own."""
        return self._studies.get(entry.series) or Study((entry.series,))

    def choice_in(self, study: Study) -> Choice:
        """The series to read: as settled by a stored review or by the pixels, else by the headers."""
        return self._checked_choices.get(study.series) or study.choice

    def choice_of(self, entry: Entry) -> Choice:
        """The choice in which this entry is read, be it the program's or the reader's."""
        return self.choice_in(self.study_of(entry)).instead(entry.series)

    def is_checked(self, study: Study) -> bool:
        return study.series in self._checked_choices

    def to_read(self, study: Study) -> Entry:
        return self.of(self.choice_in(study).series)

    def likeliest_flair(self, among: Iterable[Entry]) -> Entry:
        return self.of(choose_flair(entry.series for entry in among).series)

    def beside(self, entry: Entry) -> list[Entry]:
        """The other sequences of its study, the most useful first."""
        return [self.of(series) for series in self.study_of(entry).beside(entry.series)]

    def nearby(self, entry: Entry) -> list[Entry]:
        """Its study's other volumes and, where the files name no study, the rest of their folder."""
        others = (each for each in self.volumes if each is not entry and self._lie_together(each, entry))
        return list(dict.fromkeys([*self.beside(entry), *others]))

    def lone_slices_with(self, entry: Entry) -> list[Entry]:
        return [each for each in self.all if each.is_lone_slice and self._lie_together(each, entry)]

    def add(self, found: Iterable[Series]) -> list[Entry]:
        """An entry for each series. One that is listed already is replaced, as its files may have changed."""
        earlier: dict[tuple[str, ...], list[Entry]] = {}
        for entry in self.all:
            earlier.setdefault(_origin(entry.series), []).append(entry)
        added = []
        for series in found:
            replaced = earlier.get(_origin(series))
            added.append(Entry(series, replaced.pop(0).number if replaced else next(self._numbers)))
        self._arrange(itertools.chain(added, *earlier.values()))
        return added

    def remove(self, entries: Iterable[Entry]) -> None:
        closed = set(entries)
        self._arrange(entry for entry in self.all if entry not in closed)

    def settle_choice(self, study: Study, choice: Choice) -> None:
        self._checked_choices[study.series] = choice
        self.choice_changed.emit()

    def _arrange(self, entries: Iterable[Entry]) -> None:
        self._entries = {entry.series: entry for entry in sorted(entries, key=lambda entry: entry.number)}
        self.patients = patients_of(self._entries)
        self._studies = {series: study for study in self.studies for series in study.series}
        self.all = [self._entries[series] for series in self._studies]
        unchanged = {study.series for study in self.studies} & self._checked_choices.keys()
        self._checked_choices = {series: self._checked_choices[series] for series in unchanged}
        self.changed.emit()

    def _lie_together(self, one: Entry, other: Entry) -> bool:
        first, second = self.study_of(one), self.study_of(other)
        if first.is_dicom or second.is_dicom:
            return first is second
        return PurePath(one.series.source).parent == PurePath(other.series.source).parent


def _origin(series: Series) -> tuple[str, ...]:
    """What stays the same when its files are corrected, or a late one arrives."""
    return series.source, series.name, series.details.series_uid
