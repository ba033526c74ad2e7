"""Sources turned into labelled feature vectors, in groups that a fold must keep whole."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from msviewer.methods.familiarity import profile
from msviewer.methods.preparation import Picture
from msviewer.methods.reading import LESION, NONE
from msviewer.methods.slices import PICTURES
from msviewer.scans.sequence import Sequence
from msviewer.training.duplicates import near_duplicates, thumbprint
from msviewer.training.pictures import Framing, Slice, brain_slices, whole_slices
from msviewer.training.request import Request
from msviewer.training.sources import Source, list_sources
from msviewer.training.stopwatch import Step, Stopwatch
from msviewer.training.tables import DataError

MOST_SLICES = 20_000
_FEWEST_GROUPS = 3
_NEGATIVE_NAME = re.compile(r"(control|normal|healthy|negative|none|non?(?![a-z])|hc$|0$)", re.IGNORECASE)

Describers = Mapping[str, Callable[[Picture], np.ndarray]]


@dataclass(frozen=True, eq=False)
class Dataset:
    """The slices for one head of a model. Every array has a row for each slice.

    Attributes:
        key: the sequence, or `PICTURES`.
        classes: what `codes` index. Of two, the second is the positive one.
        vectors: (slice, feature), by method.
        groups: the patient or, where `subjects` is empty, the set of near-duplicates, from 0.
        subjects: the name of each group.
        scans: the source that the slice is from.
        areas: the brain's share of the picture; for `PICTURES`, the share that is not dark.
        profiles, modalities: for `Familiarity`.
        left_out: how many sources had no usable slice.
        other_vectors: as `vectors`, in the other `Framing`; empty unless that was asked for.
        brainless: how many of those are of the whole picture after all, as no brain was found in it.
    """

    key: str
    classes: tuple[str, ...]
    vectors: Mapping[str, np.ndarray]
    codes: np.ndarray
    groups: np.ndarray
    subjects: tuple[str, ...]
    scans: np.ndarray
    areas: np.ndarray
    profiles: np.ndarray
    left_out: int
    modalities: frozenset[str] = frozenset({"MR"})
    other_vectors: Mapping[str, np.ndarray] = field(default_factory=dict)
    brainless: int = 0

    @property
    def framing(self) -> Framing:
        """That in which the dataset was loaded."""
        return Framing.WHOLE if self.key == PICTURES else Framing.BRAIN

    @property
    def split(self) -> str:
        return "by patient" if self.subjects else "by image"

    def framed(self, framing: Framing) -> "Dataset":
        """The same slices, with their vectors in `framing`."""
        return self if framing is self.framing else replace(self, vectors=self.other_vectors)

    def counts(self) -> dict[str, Any]:
        return {
            "patients" if self.subjects else "groups_of_near_duplicates": int(self.groups.max()) + 1,
            "scans": len(np.unique(self.scans)),
            "slices": len(self.codes),
            "slices_by_class": dict(
                zip(self.classes, np.bincount(self.codes, minlength=len(self.classes)).tolist(), strict=True)
            ),
        }


@dataclass(frozen=True, eq=False)
class _Example:
    """One slice of a `Dataset`."""

    scan: int
    label: str
    vectors: Mapping[str, np.ndarray]
    other_vectors: Mapping[str, np.ndarray]
    brainless: bool
    area: float
    profile: np.ndarray
    thumbprint: np.ndarray
    modality: str


def load_datasets(
    request: Request, describers: Describers, commonest_only: bool = False, framings: Collection[Framing] = ()
) -> list[Dataset]:
    """A dataset for each sequence, the largest first. What is left out is told to `request.warn`.

    `framings` are those that `Dataset.framed` will be asked for.
    """
    sources = list_sources(request)
    of_classes = not {source.class_name for source in sources} <= {"", LESION, NONE}
    if of_classes and request.sequence:
        raise DataError("--sequence is for lesion masks: a model of classes learns from every image.")
    wanted = request.sequence
    stated = [source.sequence for source in sources]
    if commonest_only and not of_classes and not wanted and all(stated):
        wanted = max((Sequence.FLAIR, Sequence.T2), key=stated.count)
    sources = [source for source in sources if not wanted or source.sequence in (None, wanted)]
    if sources and all(source.class_name for source in sources):
        _check_classes([(s.class_name, s.subject or s, s.place) for s in sources])

    if not all(source.subject for source in sources):
        request.warn(
            "The patients are not known, so the folds are by image, and the figures are too good if a "
            "patient has several images. To split by patient, give a table with a subject column."
        )

    progress = request.stage("Reading and describing")
    left_out = 0
    by_key: dict[str, list[_Example]] = defaultdict(list)
    other_framing = Framing.BRAIN if of_classes else Framing.WHOLE
    stopwatch = request.stopwatch
    for number, source in enumerate(sources):
        with stopwatch.timing(Step.READING):
            slices = whole_slices(source) if of_classes else brain_slices(source)
        stopwatch.count(Step.READING, len(slices.found))
        for each in slices.found:
            if wanted in (None, each.key):
                example = _example(each, number, describers, other_framing in framings, stopwatch)
                by_key[each.key].append(example)
            if max(len(sources), sum(map(len, by_key.values()))) > MOST_SLICES:
                raise DataError(
                    f"There are more than {MOST_SLICES:,} slices, the limit: use a part of the data."
                )
        if not slices.found:
            left_out += 1
            request.warn(f"{source.place} was left out: {slices.reason}")
        progress((number + 1) / len(sources))
    if not by_key:
        raise DataError(f"{request.data.name} holds no usable {wanted or 'FLAIR or T2'} scan.")

    datasets: list[Dataset] = []
    for key in sorted(by_key, key=lambda each: -len(by_key[each]))[: 1 if commonest_only else None]:
        try:
            datasets.append(_dataset(key, by_key[key], sources, request.positive, left_out))
        except DataError as error:
            if not datasets:
                raise
            request.warn(f"Nothing was learnt from the {key} scans. {error}")
    return datasets


def _example(found: Slice, scan: int, describers: Describers, both: bool, stopwatch: Stopwatch) -> _Example:
    """With `both`, the slice is also described in its other framing."""
    picture = found.picture
    with stopwatch.timing(Step.DESCRIBING, images=1):
        vectors = _described(picture, describers)
    other_vectors = {}
    brainless = False
    if both:
        other = found.other_picture()
        brainless = other is None
        other_vectors = vectors if other is None else _described(other, describers)
    return _Example(
        scan=scan,
        label=found.label,
        vectors=vectors,
        other_vectors=other_vectors,
        brainless=brainless,
        area=float(np.mean(picture.image > 0.1 if found.key == PICTURES else picture.mask)),
        profile=profile(picture),
        thumbprint=thumbprint(picture.image),
        modality=found.modality,
    )


def _described(picture: Picture, describers: Describers) -> dict[str, np.ndarray]:
    return {method: describe(picture) for method, describe in describers.items()}


def _dataset(
    key: str, examples: list[_Example], sources: list[Source], positive: str | None, left_out: int
) -> Dataset:
    scans = np.array([each.scan for each in examples])
    labels = [each.label for each in examples]
    origins = [sources[scan] for scan in scans]
    subjects: tuple[str, ...] = ()
    if all(origin.subject for origin in origins):
        names, groups = np.unique([origin.subject for origin in origins], return_inverse=True)
        subjects = tuple(names.tolist())
    else:
        groups = _lookalike_groups(examples, origins)
    _check_classes(list(zip(labels, groups.tolist(), (origin.place for origin in origins), strict=True)))
    classes = _class_order(set(labels), positive)
    return Dataset(
        key=key,
        classes=classes,
        vectors=_stacked([each.vectors for each in examples]),
        codes=np.array([classes.index(label) for label in labels]),
        groups=groups,
        subjects=subjects,
        scans=scans,
        areas=np.array([each.area for each in examples]),
        profiles=np.array([each.profile for each in examples]),
        left_out=left_out,
        modalities=frozenset(each.modality for each in examples),
        other_vectors=_stacked([each.other_vectors for each in examples]),
        brainless=sum(each.brainless for each in examples),
    )


def _stacked(rows: list[Mapping[str, np.ndarray]]) -> dict[str, np.ndarray]:
    return {method: np.array([row[method] for row in rows]) for method in rows[0]}


def _lookalike_groups(examples: list[_Example], origins: list[Source]) -> np.ndarray:
    """Joins near-duplicates, the slices of one scan, and the scans of any patient who is known."""
    first: dict[object, int] = {}
    kin = [(row, first.setdefault(origin.subject or origin, row)) for row, origin in enumerate(origins)]
    pairs = np.vstack([kin, near_duplicates(np.array([each.thumbprint for each in examples]))])
    graph = coo_array((np.ones(len(pairs)), tuple(pairs.T)), shape=(len(examples),) * 2)
    return connected_components(graph, directed=False)[1]


def _check_classes(members: list[tuple[str, Any, str]]) -> None:
    """Refuse (class, group, place) triples on which no class could be both learnt and tested."""
    places: dict[str, dict[Any, str]] = defaultdict(dict)
    for name, group, place in members:
        places[name].setdefault(group, place)
    if len(places) < 2:
        raise DataError(
            f"Every slice is of the class {members[0][0]!r}. A method that judges whole slices needs some of "
            "another class to learn from."
        )
    for name, by_group in places.items():
        if len(by_group) < 2:
            raise DataError(
                f"{next(iter(by_group.values()))}: this is the only patient or distinct image of the class "
                f"{name!r}, which needs at least two."
            )
    if len({group for _, group, _ in members}) < _FEWEST_GROUPS:
        raise DataError(f"Training needs at least {_FEWEST_GROUPS} patients.")


def is_named_like_a_control(class_name: str) -> bool:
    return bool(_NEGATIVE_NAME.match(class_name))


def _class_order(names: set[str], positive: str | None) -> tuple[str, ...]:
    if positive is not None and (positive not in names or len(names) != 2 or positive == NONE):
        raise DataError(f"--positive must name one of two classes. There are: {', '.join(sorted(names))}.")
    if len(names) > 2:
        return tuple(sorted(names))
    return tuple(sorted(names, key=lambda name: (name == positive, not is_named_like_a_control(name), name)))
