"""All the studies in some files, folders, tables and BIDS datasets."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from msviewer.cohorts.bids import bids_parts, dataset_of
from msviewer.cohorts.cases import Case, Found, Part, digest, file_key
from msviewer.cohorts.folders import folder_parts
from msviewer.cohorts.table import is_table, table_parts
from msviewer.pipeline.extras import only_study
from msviewer.pipeline.named_t1 import named_t1
from msviewer.scans import ScanError, list_series
from msviewer.studies import Study


@dataclass(frozen=True)
class Listed:
    """A case as it is handed to be analysed. `problems` are those of the files around it."""

    case: Case
    study: Study | None
    problems: Sequence[str] = ()


class Cohort:
    """It keeps the headers of one part at a time, and lists each again when its turn comes.

    Attributes:
        key: a hash of the `paths` that it was listed from.
        cases: each study once, in order.
        notes, problems: sentences on what was left out, and on what could not be read.
    """

    def __init__(self, paths: Sequence[str], parts: Sequence[Part]) -> None:
        self.key = digest(sorted(set(map(file_key, paths))))
        self.notes: list[str] = []
        self.problems: list[str] = []
        self._latest: tuple[Part, Found] | None = None
        self._parts: dict[str, Part] = {}
        self.cases: list[Case] = []
        for part in parts:
            found = self._listed(part)
            self.notes += found.notes
            self.problems += found.problems
            for case in found.studies:
                if case.key in self._parts:
                    self.notes.append(f"{case.source} is listed twice, and is analysed once.")
                else:
                    self._parts[case.key] = part
                    self.cases.append(case)

    @classmethod
    def at(cls, paths: Sequence[str]) -> "Cohort":
        """Raises `TableError`."""
        parts: list[Part] = []
        plain = []
        for path in paths:
            if is_table(path):
                parts += table_parts(path)
            elif dataset_of(path):
                parts += bids_parts(path)
            else:
                plain.append(path)
        return cls(paths, [*folder_parts(plain), *parts])

    @classmethod
    def of_one(cls, paths: Sequence[str], t1: str | None, t1_post: str | None) -> "Cohort":
        """One study with the T1 scans that the user names for it. Raises `ScanError`."""
        if len(paths) > 1 or is_table(paths[0]):
            raise ScanError("A T1 is named for one study. For several, use a table's columns t1 and t1post.")
        return cls(paths, [partial(_with_t1, paths[0], t1, t1_post)])

    def listed(self, wanted: Container[Case]) -> Iterator[Listed]:
        """The `wanted` cases with their studies, as their files are now."""
        by_key: dict[str, Listed] = {}
        listed_part = None
        for case in self.cases:
            if case not in wanted:
                continue
            if (part := self._parts[case.key]) is not listed_part:
                found, listed_part = self._listed(part), part
                by_key = {now.key: Listed(now, study, found.problems) for now, study in found.studies.items()}
            gone = Case(case.key, case.source, problem=f"{case.source} has changed since it was listed.")
            yield by_key.get(case.key) or Listed(gone, None)

    def _listed(self, part: Part) -> Found:
        if self._latest is None or self._latest[0] is not part:
            self._latest = part, part()
        return self._latest[1]


def _with_t1(path: str, t1: str | None, t1_post: str | None) -> Found:
    listing = list_series([path])
    named = named_t1(t1, t1_post)
    unnamed = Study(listing.series).with_stated(named).series[: -len(named)]
    study = only_study(unnamed or listing.series, path).with_stated(named)
    return Found({Case.of(study, study.choice.series.files[0].path): study}, problems=listing.problems)
