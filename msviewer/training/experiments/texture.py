"""The experiments of the paper on ANFIS, the HMM and their hybrid."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any, cast

import numpy as np

from msviewer.classifiers import AnfisClassifier
from msviewer.classifiers.base import balancing_weights
from msviewer.classifiers.learnt import LearntAnfis
from msviewer.classifiers.perceptron import Perceptron
from msviewer.methods.reading import VOTERS
from msviewer.methods.slices import Head
from msviewer.methods.texture import FEATURE_NAMES, RULES, TextureHead
from msviewer.progress import Progress
from msviewer.selection.ranking import anova
from msviewer.training import metrics
from msviewer.training.dataset import Dataset
from msviewer.training.experiments import simulated
from msviewer.training.experiments.base import Experiments, PublishedRun, Studies
from msviewer.training.folds import assign_folds, folds_by_image, leaked_share, sides_tested
from msviewer.training.pictures import Framing
from msviewer.training.recipes import TextureRecipe
from msviewer.training.validation import Fit, Validation, held_out_probabilities

_PAPER_FOLDS = 6
_TOLERANCES = (0.5, 0.4, 0.3, 0.2, 0.1, 0.0)


class TextureExperiments(Experiments[TextureRecipe]):
    paper_framing = Framing.BRAIN

    def __init__(self, recipe: TextureRecipe, dataset: Dataset) -> None:
        super().__init__(recipe, dataset)
        self._by_fold: list[dict[str, Any]] = []

    def watch(self, head: Head, test: np.ndarray) -> None:
        super().watch(head, test)
        self._by_fold.append(
            _fold_figures(cast(TextureHead, head), self.vectors[test], self.dataset.codes[test])
        )

    def quick(self, validation: Validation, progress: Progress) -> Studies:
        dataset = self.dataset
        voters = cast(TextureHead, self.recipe.fit(self.vectors, dataset.codes, dataset.groups)).voters
        typical = dict(zip(FEATURE_NAMES, np.median(self.vectors, axis=0).tolist(), strict=True))
        scores, p_values = anova(self.vectors, dataset.codes)
        progress(1.0)
        return {
            "anova": {
                name: {"f": score, "p": p, "kept": name in voters.names}
                for name, score, p in zip(FEATURE_NAMES, scores.tolist(), p_values.tolist(), strict=True)
            },
            "memberships": {
                each.name: {"positions": each.positions, "curves": [m.curve for m in each.memberships]}
                for each in voters.explain(typical).anfis.inputs
            },
            "training_error": voters.hybrid.anfis_.training_errors_,
            "voters_by_fold": self._by_fold,
            **self._voter_studies(dataset, validation.probabilities),
        }

    def slow(self, validation: Validation) -> Studies:
        tolerances = self._tolerances(validation.folds[0])
        brains = self._simulated
        folds = assign_folds(brains.codes, brains.groups, _PAPER_FOLDS, self.seed)
        studies, outputs = self._run(
            brains, self.recipe.fit, folds, "Cross-validating on the simulated brains"
        )
        return {"tolerances": tolerances, "simulated": studies | _simulation_studies(brains, outputs)}

    def as_published(self) -> PublishedRun:
        recorded = self.dataset.framed(self.paper_framing)
        studies, _ = self._published_run(recorded, "The paper's protocol")
        on_simulated, outputs = self._published_run(
            self._simulated, "The paper's protocol on the simulated brains"
        )
        studies["simulated"] = on_simulated | _simulation_studies(self._simulated, outputs)
        return PublishedRun(studies, leaked_share(recorded.groups, sides_tested(self._paper_folds(recorded))))

    @cached_property
    def _simulated(self) -> Dataset:
        progress = self.request.stage("Simulating brains")
        return simulated.simulated_dataset(
            self.recipe.model_class.method, self.recipe.describe, self.seed, progress
        )

    def _paper_folds(self, dataset: Dataset) -> np.ndarray:
        return folds_by_image(dataset.codes, _PAPER_FOLDS, self.seed)

    def _published_run(self, dataset: Dataset, title: str) -> tuple[Studies, np.ndarray]:
        # The paper's leak: ANOVA chooses before the folds are made.
        columns = self.recipe.select(self.recipe.vectors(dataset), dataset.codes, dataset.groups)

        def fit(vectors: np.ndarray, codes: np.ndarray, groups: np.ndarray) -> _PaperHybrid:
            head = self.recipe.train(vectors, codes, np.arange(len(codes)), columns)
            neuron = Perceptron.fit(_members(head.probabilities(vectors)), codes, balancing_weights(codes))
            return _PaperHybrid(head.voters, neuron)

        return self._run(dataset, fit, self._paper_folds(dataset), title)

    def _run(self, dataset: Dataset, fit: Fit, folds: np.ndarray, title: str) -> tuple[Studies, np.ndarray]:
        """One cross-validation's studies, and its (row, class, voter) outputs."""
        vectors = self.recipe.vectors(dataset)
        by_fold = []

        def watch(head: TextureHead, test: np.ndarray) -> None:
            by_fold.append(_fold_figures(head, vectors[test], dataset.codes[test]))

        progress = self.request.stage(title)
        outputs = held_out_probabilities(fit, vectors, dataset.codes, dataset.groups, folds, progress, watch)
        return {"voters_by_fold": by_fold, **self._voter_studies(dataset, outputs[None])}, outputs

    def _voter_studies(self, dataset: Dataset, outputs: np.ndarray) -> Studies:
        """Of (repeat, row, class, voter) held-out `outputs`."""
        by_voter = dict(zip(VOTERS, np.moveaxis(outputs, -1, 0), strict=True))
        verdicts = {name: metrics.predictions(each).ravel() for name, each in by_voter.items()}
        return {
            "voters": {
                name: metrics.figures_with_intervals(dataset.codes, each, dataset.groups, self.seed)
                for name, each in by_voter.items()
            },
            "agreement": {
                f"{first}_and_{second}": metrics.agreement(verdicts[first], verdicts[second])
                for first, second in combinations(VOTERS, 2)
            },
        }

    def _tolerances(self, folds: np.ndarray) -> dict[str, dict[str, float]]:
        """By error tolerance: ANFIS's epochs, errors and accuracy, as means over the folds."""
        progress = self.request.stage("Stopping ANFIS at each tolerance")
        codes = self.dataset.codes
        found: dict[str, dict[str, float]] = {}
        for tolerance in _TOLERANCES:
            trials = []
            for test in sides_tested(folds):
                columns = self.recipe.select(self.vectors[~test], codes[~test], self.dataset.groups[~test])
                anfis = AnfisClassifier(
                    columns, RULES, balanced=True, random_state=self.seed, tolerance=tolerance
                )
                anfis.fit(self.vectors[~test], codes[~test])
                accuracy = anfis.score(self.vectors[test], codes[test])
                trials.append(_anfis_errors(anfis, self.vectors[test], codes[test]) | {"accuracy": accuracy})
            found[f"{tolerance:g}"] = {
                key: float(np.mean([each[key] for each in trials])) for key in trials[0]
            }
            progress(len(found) / len(_TOLERANCES))
        return found


@dataclass(frozen=True, eq=False)
class _PaperHybrid(TextureHead):
    """The voters under the paper's `neuron`, which learns from their outputs for their training images."""

    neuron: Perceptron

    def probabilities(self, vectors: np.ndarray) -> np.ndarray:
        outputs = super().probabilities(vectors)
        outputs[..., -1] = np.exp(self.neuron.log_probabilities(_members(outputs)))
        return outputs


def _members(outputs: np.ndarray) -> np.ndarray:
    """The logarithms of ANFIS's and the HMM's parts of (row, class, voter) probabilities."""
    return np.log(np.maximum(outputs[..., :-1], 1e-300))


def _fold_figures(head: TextureHead, vectors: np.ndarray, codes: np.ndarray) -> dict[str, Any]:
    """ANFIS's errors and each voter's F-score, for a fold's head and its test side."""
    voters = head.voters
    rows = vectors[:, [FEATURE_NAMES.index(name) for name in voters.names]]
    outputs = head.probabilities(vectors)
    return {
        **_anfis_errors(voters.hybrid.anfis_, rows, codes),
        "rmse_by_epoch": voters.hybrid.anfis_.training_errors_,
        "f_score": {
            name: metrics.figures(codes, outputs[..., at])["f_score"] for at, name in enumerate(VOTERS)
        },
    }


def _anfis_errors(anfis: LearntAnfis, rows: np.ndarray, codes: np.ndarray) -> dict[str, float]:
    """The RMSE is of the fuzzy system's output against targets of 0 and 1, with classes weighted equally."""
    outputs = anfis.system_.outputs(anfis.scaled_inputs(rows))
    squares = np.square(outputs - np.eye(outputs.shape[1])[codes]).mean(axis=1)
    return {
        "epochs": len(anfis.training_errors_),
        "training_rmse": anfis.training_errors_[-1],
        "test_rmse": float(np.sqrt(np.average(squares, weights=balancing_weights(codes)))),
    }


def _simulation_studies(dataset: Dataset, outputs: np.ndarray) -> Studies:
    """What the simulated brains are, and how often the hybrid is right under each of their conditions."""
    right = metrics.predictions(outputs[..., -1]) == dataset.codes
    brains = simulated.brains()
    conditions = np.array([brain.conditions for brain in brains])[dataset.groups]
    accuracies = {
        name: float(right[column == name].mean())
        for column in conditions.T
        for name in dict.fromkeys(column.tolist())
    }
    return {
        "origin": simulated.ORIGIN,
        "slices_by_class": dataset.counts()["slices_by_class"],
        "accuracy_by_condition": accuracies,
    }
