"""The experiments of the paper on VGG16's features and the whales."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from sklearn.metrics import confusion_matrix

from msviewer.methods.vgg16_woa import CNN_HEAD, Vgg16Head
from msviewer.progress import Progress, step_of
from msviewer.training import metrics
from msviewer.training.dataset import Dataset
from msviewer.training.experiments.base import Experiments, PublishedRun, Studies
from msviewer.training.folds import folds_by_image, leaked_share, sides_tested
from msviewer.training.pictures import Framing
from msviewer.training.recipes import Vgg16Recipe
from msviewer.training.validation import Validation, repeated_folds

CLASSIFIERS = {"ann": "ANN", "svm": "SVM", "forest": "RF", "knn": "KNN", "logistic": "LR"}
"""Our names and the paper's, in the order of its Table 2."""
_BEST = "ann"
_FIFTHS = 5  # The first of five folds is the 20% of an 80:20 split.


@dataclass(frozen=True, eq=False)
class _Split:
    """Bool masks of the test sides, and the (row,) groups that training keeps whole in its inner folds."""

    tests: list[np.ndarray]
    groups: np.ndarray

    @property
    def tested(self) -> np.ndarray:
        """The rows of each test side in turn."""
        return np.concatenate([np.flatnonzero(test) for test in self.tests])


class Vgg16Experiments(Experiments[Vgg16Recipe]):
    paper_framing = Framing.WHOLE
    compares_framings = True

    def quick(self, validation: Validation, progress: Progress) -> Studies:
        dataset = self.dataset
        folds = validation.folds[0]
        first_fold = _Split([folds == 0], dataset.groups)
        if self.recipe.settings["classifier"] == CNN_HEAD:
            return {"loss_curves": self._loss_curves(dataset, first_fold, [CNN_HEAD])}
        searches = [
            self.recipe.whale_search(self.vectors[~test], dataset.codes[~test], dataset.groups[~test])
            for test in sides_tested(folds)
        ]
        return {
            "whale_convergence": [each["convergence"].tolist() for each in searches],
            "features": self.vectors.shape[1],
            "features_kept": [int(each["support"].sum()) for each in searches],
            "svm_on_subsets": self.svm_on_subsets(folds, progress),
            "loss_curves": self._loss_curves(dataset, first_fold, [CNN_HEAD, _BEST]),
        }

    def slow(self, validation: Validation) -> Studies:
        dataset = self.dataset
        fifth = _Split([repeated_folds(dataset, _FIFTHS, 1, self.seed)[0] == 0], dataset.groups)
        folds = _Split(sides_tested(validation.folds[0]), dataset.groups)
        return {
            "classifiers": self._classifiers(dataset, folds, f"in folds {dataset.split}"),
            "framings": self._framings(folds),
            "split_80_20": self._hold_out(dataset, fifth, f"80:20 {dataset.split}"),
        }

    def as_published(self) -> PublishedRun:
        dataset = self.dataset.framed(self.paper_framing)
        fifth = _Split(
            [folds_by_image(dataset.codes, _FIFTHS, self.seed) == 0], np.arange(len(dataset.codes))
        )
        studies = self._hold_out(dataset, fifth, "as published") | {"framings": self._framings(fifth)}
        return PublishedRun(studies, leaked_share(dataset.groups, fifth.tests))

    def svm_on_subsets(self, folds: np.ndarray, progress: Progress) -> dict[str, Any]:
        """The figures of an SVM on the whales' features, on as many random ones, and on all."""
        choices: dict[str, Callable[[np.ndarray], np.ndarray]] = {
            "whales": np.copy,
            "random_subset": np.random.default_rng(self.seed).permutation,
            "all_features": np.ones_like,
        }

        def fit(choice: str, vectors: np.ndarray, codes: np.ndarray, groups: np.ndarray) -> Vgg16Head:
            kept = self.recipe.whale_search(vectors, codes, groups)["support"]
            return Vgg16Head.fit(vectors, codes, groups, self.seed, "svm", choices[choice](kept))

        return {
            choice: self.held_out_figures(partial(fit, choice), folds, step_of(progress, done, len(choices)))
            for done, choice in enumerate(choices)
        }

    def _hold_out(self, dataset: Dataset, split: _Split, title: str) -> Studies:
        """The paper's Table 2 and Figures 7 and 9, on a split with one test side."""
        (test,) = split.tests
        classifiers = self._classifiers(dataset, split, title)
        verdicts = metrics.predictions(self._outputs(dataset, split, _BEST, whales=True))
        counts = confusion_matrix(dataset.codes[test], verdicts, labels=range(len(dataset.classes)))
        return {
            "slices": {"training": int(np.count_nonzero(~test)), "test": int(np.count_nonzero(test))},
            "classifiers": classifiers,
            "ann_confusion": {"classes": list(dataset.classes), "counts": counts.tolist()},
            "loss_curves": self._loss_curves(dataset, split, [CNN_HEAD, _BEST]),
        }

    def _classifiers(self, dataset: Dataset, split: _Split, title: str) -> dict[str, Any]:
        progress = self.request.stage(f"Five classifiers with and without the whales, {title}")
        found: dict[str, Any] = {}
        for learner in CLASSIFIERS:
            found[learner] = {
                "with_whales": self._figures(dataset, split, learner, whales=True),
                "without_whales": self._figures(dataset, split, learner, whales=False),
            }
            progress(len(found) / len(CLASSIFIERS))
        return found

    def _framings(self, split: _Split) -> dict[str, Any]:
        """The paper's best classifier, with and without the step that cuts out the brain."""
        progress = self.request.stage("With and without cutting out the brain")
        found: dict[str, Any] = {}
        for framing in Framing:
            found[framing.value] = self._figures(self.dataset.framed(framing), split, _BEST, whales=True)
            progress(len(found) / len(Framing))
        return found

    def _figures(
        self, dataset: Dataset, split: _Split, learner: str, whales: bool
    ) -> dict[str, metrics.Interval]:
        outputs = self._outputs(dataset, split, learner, whales)
        rows = split.tested
        return metrics.figures_with_intervals(
            dataset.codes[rows], outputs[None], dataset.groups[rows], self.seed
        )

    def _outputs(self, dataset: Dataset, split: _Split, learner: str, whales: bool) -> np.ndarray:
        """(tested row, class), from classifiers that are not calibrated, as the paper's are not."""
        vectors = self.recipe.vectors(dataset)
        outputs = []
        for test in split.tests:
            training = (vectors[~test], dataset.codes[~test], split.groups[~test])
            support = self.recipe.whale_search(*training)["support"] if whales else None
            head = Vgg16Head.fit(*training, self.seed, learner, support, calibrated=False)
            outputs.append(head.probabilities(vectors[test])[..., -1])
        return np.concatenate(outputs)

    def _loss_curves(self, dataset: Dataset, split: _Split, learners: list[str]) -> dict[str, Any]:
        """By network: the cross-entropy and accuracy on each side of the split, after each epoch."""
        (test,) = split.tests
        vectors = self.recipe.vectors(dataset)
        codes = dataset.codes
        curves = {}
        for learner in learners:
            support = None
            if learner != CNN_HEAD:
                support = self.recipe.whale_search(vectors[~test], codes[~test], split.groups[~test])[
                    "support"
                ]
            heads = Vgg16Head.by_epoch(vectors[~test], codes[~test], self.seed, learner, support)
            outputs = np.array([head.probabilities(vectors)[..., -1] for head in heads])
            losses = -np.log(np.maximum(outputs[:, np.arange(len(codes)), codes], 1e-300))
            right = metrics.predictions(outputs) == codes
            curves[learner] = {
                "training_loss": losses[:, ~test].mean(axis=1).tolist(),
                "validation_loss": losses[:, test].mean(axis=1).tolist(),
                "training_accuracy": right[:, ~test].mean(axis=1).tolist(),
                "validation_accuracy": right[:, test].mean(axis=1).tolist(),
            }
        return curves
