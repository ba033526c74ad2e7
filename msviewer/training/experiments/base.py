"""What the experiments of the three papers share."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np

from msviewer.methods.slices import Head
from msviewer.progress import Progress
from msviewer.training import metrics
from msviewer.training.dataset import Dataset
from msviewer.training.pictures import Framing
from msviewer.training.recipes import Recipe
from msviewer.training.stopwatch import Step
from msviewer.training.validation import Fit, Validation, held_out_probabilities

Studies = dict[str, Any]
"""The numbers of experiments, as plain JSON. A key has the same form whichever split it was measured on."""

RecipeType = TypeVar("RecipeType", bound=Recipe)


@dataclass(frozen=True)
class PublishedRun:
    """What a paper's own protocol gave.

    Attributes:
        leaked_share: of its test images, those whose group was also trained on.
        runs: how many were made, if the protocol repeats itself.
    """

    studies: Studies
    leaked_share: float
    runs: int | None = None


class Experiments(ABC, Generic[RecipeType]):
    """One paper's experiments on a dataset. All but `as_published` keep each patient in one fold."""

    paper_framing: ClassVar[Framing]
    compares_framings: ClassVar[bool] = False

    def __init__(self, recipe: RecipeType, dataset: Dataset) -> None:
        self.recipe = recipe
        self.dataset = dataset
        self.request = recipe.request
        self.seed = recipe.request.seed
        self.vectors = recipe.vectors(dataset)

    def watch(self, head: Head, test: np.ndarray) -> None:
        """The `Watch` of the evaluation's own folds, so that no experiment has to train them again."""
        with self.request.stopwatch.timing(Step.CLASSIFYING, int(test.sum())):
            head.probabilities(self.vectors[test])

    @abstractmethod
    def quick(self, validation: Validation, progress: Progress) -> Studies:
        """Those that every evaluation has."""

    @abstractmethod
    def slow(self, validation: Validation) -> Studies:
        """Those that have to be asked for."""

    @abstractmethod
    def as_published(self) -> PublishedRun: ...

    def held_out_figures(
        self, fit: Fit, folds: np.ndarray, progress: Progress
    ) -> dict[str, metrics.Interval]:
        """Of the verdicts of heads that `fit` trains on the (row,) `folds`."""
        dataset = self.dataset
        outputs = held_out_probabilities(fit, self.vectors, dataset.codes, dataset.groups, folds, progress)
        return metrics.figures_with_intervals(
            dataset.codes, outputs[None, ..., -1], dataset.groups, self.seed
        )
