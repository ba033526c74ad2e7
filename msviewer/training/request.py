"""What `train` and `evaluate` are asked to do, and which module does it for each method."""

import importlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, cast

from msviewer.methods.folder import StoredModel
from msviewer.progress import Progress, no_progress
from msviewer.training.result_tables import Table
from msviewer.training.stopwatch import Stopwatch

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Each module is a `Trainer`.
TRAINERS = {
    "lesion": "msviewer.training.lesion.site",
    "texture": "msviewer.training.slice_trainer",
    "composite": "msviewer.training.slice_trainer",
    "vgg16-woa": "msviewer.training.slice_trainer",
}
OWN_OPTIONS = {
    "lesion": ("steps", "from_scratch"),
    "texture": ("tolerance",),
    "composite": ("hidden", "keep"),
    "vgg16-woa": ("classifier",),
}
"""The keys of `Request.options` that each method takes."""


@dataclass(frozen=True)
class Request:
    """One run of either command.

    Attributes:
        data: a table, or a folder of class folders.
        merges: (class, pattern) pairs that put several class folders in one class.
        positive: of two classes, the one whose recall is the sensitivity.
        sequence: FLAIR or T2, to use those scans alone.
        labels: the values in the lesion masks that are lesions.
        by_image: go on with a table whose patients cannot be told.
        options: the method's own settings, where the user gave them.
        cache: a folder for features that are slow to compute; None keeps nothing.
        stage: starts a named stage of the work, and gives its `Progress`.
        warn: takes a sentence on data that were left out.
        experiments: also make the paper's slow experiments, on our folds.
        as_published: also run the paper's own protocol. It needs `experiments`, to set beside it.
        runs: how often that protocol repeats its cross-validation; None for the paper's number.
        stopwatch: times the stages of the method.
    """

    data: Path
    method: str
    seed: int = 0
    folds: int = 6
    repeats: int = 1
    merges: Sequence[tuple[str, str]] = ()
    positive: str | None = None
    sequence: str | None = None
    credit: str = ""
    options: Mapping[str, Any] = field(default_factory=dict)
    cache: Path | None = None
    stage: Callable[[str], Progress] = lambda title: no_progress
    warn: Callable[[str], None] = lambda sentence: None
    labels: frozenset[int] | None = None
    by_image: bool = False
    experiments: bool = False
    as_published: bool = False
    runs: int | None = None
    stopwatch: Stopwatch = field(default_factory=Stopwatch)


@dataclass(frozen=True, eq=False)
class Evaluation:
    """What `evaluate` found.

    Attributes:
        results: plain JSON, in the layout of `validation.summarise`.
        plots: by their captions.
        tables: of the paper's experiments, for the terminal and the page.
    """

    results: Mapping[str, Any]
    plots: Mapping[str, "Figure"]
    tables: Sequence[Table] = ()


class Trainer(Protocol):
    """Both raise `DataError` for data that cannot be used."""

    def train(self, request: Request) -> StoredModel: ...

    def evaluate(self, request: Request) -> Evaluation: ...


def trainer(method: str) -> Trainer:
    return cast(Trainer, importlib.import_module(TRAINERS[method]))
