"""The experiments of the paper on composite features and the Bayesian-regularised network."""

import time
from functools import partial
from typing import Any, cast

import numpy as np

from msviewer.features.composite import COMPOSITE_NAMES
from msviewer.methods.composite import CompositeHead
from msviewer.progress import Progress, step_of
from msviewer.selection.ranking import rank_sum_scores
from msviewer.training import metrics
from msviewer.training.dataset import Dataset, is_named_like_a_control
from msviewer.training.experiments.base import Experiments, PublishedRun, Studies
from msviewer.training.experiments.paper_network import NETWORKS, trial
from msviewer.training.folds import folds_by_image, leaked_share, sides_tested
from msviewer.training.pictures import Framing
from msviewer.training.recipes import CompositeRecipe
from msviewer.training.validation import Validation

PAPER_RUNS = 75
RESTARTS = 14
_PAPER_FOLDS = 5
_KEPT_COUNTS = (1, 2, 3, 5, 8, 12, 18, len(COMPOSITE_NAMES))


class CompositeExperiments(Experiments[CompositeRecipe]):
    paper_framing = Framing.WHOLE

    def quick(self, validation: Validation, progress: Progress) -> Studies:
        accuracies = {}
        for done, keep in enumerate(_KEPT_COUNTS):
            part = step_of(progress, done, len(_KEPT_COUNTS))
            figures = self.held_out_figures(partial(self._one_network, keep), validation.folds[0], part)
            accuracies[str(keep)] = figures["accuracy"]
        head = self.recipe.fit(self.vectors, self.dataset.codes, self.dataset.groups)
        network = cast(CompositeHead, head).network
        return {
            "feature_ranks": self._ranks(self.dataset),
            "accuracy_by_features_kept": accuracies,
            "training_error": network.training_errors_,
            "parameters": network.n_parameters_,
            "effective_parameters": round(network.effective_parameters_, 1),
        }

    def slow(self, validation: Validation) -> Studies:
        return self._network_studies(self.dataset, validation.folds, self.dataset.split)

    def as_published(self) -> PublishedRun:
        dataset = self.dataset.framed(self.paper_framing)
        runs = self.request.runs or PAPER_RUNS
        folds = np.array(
            [folds_by_image(dataset.codes, _PAPER_FOLDS, self.seed + run) for run in range(runs)]
        )
        studies = self._network_studies(dataset, folds, "as published") | {
            "feature_ranks": self._ranks(dataset)
        }
        tests = [test for run in folds for test in sides_tested(run)]
        return PublishedRun(studies, leaked_share(dataset.groups, tests), runs)

    def _one_network(
        self, keep: int, vectors: np.ndarray, codes: np.ndarray, groups: np.ndarray
    ) -> CompositeHead:
        columns = self.recipe.ranked(vectors, codes)[:keep]
        hidden = self.recipe.settings["hidden"]
        return CompositeHead.fit(vectors, codes, groups, self.seed, columns, hidden, networks=1)

    def _ranks(self, dataset: Dataset) -> dict[str, float]:
        scores = rank_sum_scores(self.recipe.vectors(dataset), dataset.codes)
        return dict(zip(COMPOSITE_NAMES, scores.tolist(), strict=True))

    def _network_studies(self, dataset: Dataset, folds: np.ndarray, split: str) -> Studies:
        """Each of the paper's networks, run on the (run, row) `folds` and restarted on the first of them."""
        networks = {}
        restarts = {}
        for name, hidden in NETWORKS.items():
            rng = np.random.RandomState(self.seed)
            progress = self.request.stage(f"The paper's {name}-unit network, {split}")
            networks[name] = self._runs(dataset, folds, hidden, rng, progress)
            progress = self.request.stage(f"Restarting it {RESTARTS} times")
            restarts[name] = self._restarts(dataset, folds[0] == 0, hidden, rng, progress)
        return {"networks": networks, "restarts": restarts}

    def _runs(
        self,
        dataset: Dataset,
        folds: np.ndarray,
        hidden: tuple[int, ...],
        rng: np.random.RandomState,
        progress: Progress,
    ) -> dict[str, Any]:
        vectors = self.recipe.vectors(dataset)
        outputs = np.empty((*folds.shape, len(dataset.classes)))
        sides = [(run, fold) for run in range(len(folds)) for fold in np.unique(folds[run]).tolist()]
        trials = []
        start = time.perf_counter()
        for run, fold in sides:
            test = folds[run] == fold
            trained = trial(vectors, dataset.codes, test, hidden, rng)
            outputs[run, test] = trained.probabilities
            trials.append({"run": run + 1, "fold": fold + 1, **trained.figures})
            progress(len(trials) / len(sides))
        seconds = time.perf_counter() - start
        return {
            "figures": metrics.figures_with_intervals(dataset.codes, outputs, dataset.groups, self.seed),
            "normal_or_not": self._normal_or_not(dataset, outputs),
            "seconds_per_image": seconds / len(trials) / len(vectors),
            "trials": trials,
        }

    def _restarts(
        self,
        dataset: Dataset,
        test: np.ndarray,
        hidden: tuple[int, ...],
        rng: np.random.RandomState,
        progress: Progress,
    ) -> list[dict[str, Any]]:
        trials = []
        for done in range(RESTARTS):
            trials.append(trial(self.recipe.vectors(dataset), dataset.codes, test, hidden, rng).figures)
            progress((done + 1) / RESTARTS)
        return trials

    def _normal_or_not(self, dataset: Dataset, outputs: np.ndarray) -> dict[str, metrics.Interval] | None:
        """(run, row, class) `outputs` with all diseases as one class; None unless one class is a control."""
        controls = [code for code, name in enumerate(dataset.classes) if is_named_like_a_control(name)]
        if len(controls) != 1:
            return None
        truth = (dataset.codes != controls[0]).astype(int)
        verdicts = (metrics.predictions(outputs) != controls[0]).astype(int)
        figures = metrics.figures_with_intervals(truth, np.eye(2)[verdicts], dataset.groups, self.seed)
        return {name: figures[name] for name in ("accuracy", "sensitivity", "specificity")}
