"""What ANFIS, the HMM and their hybrid have learnt, and how it turns rows into probabilities.

It stands apart from their training so that reading a scan need not import scikit-learn.
"""

from abc import ABC, abstractmethod
from dataclasses import asdict
from typing import Any, ClassVar, Self

import numpy as np
from scipy.special import softmax

from msviewer.classifiers.markov import HiddenMarkov
from msviewer.classifiers.perceptron import Perceptron
from msviewer.classifiers.scaling import NormalScores
from msviewer.classifiers.sugeno import Sugeno

STEP_COUNT = 4


class Learnt(ABC):
    """A trained classifier. It ends in a `Perceptron` that turns its opinions into probabilities."""

    classes_: np.ndarray
    n_features_in_: int
    perceptron_: Perceptron

    @abstractmethod
    def _opinions(self, X: np.ndarray) -> np.ndarray:
        """(row, class, opinion) scores of checked rows."""

    @abstractmethod
    def _learnt_state(self) -> dict[str, Any]: ...

    @abstractmethod
    def _restore(self, state: dict[str, Any]) -> None: ...

    def log_probabilities(self, X: np.ndarray) -> np.ndarray:
        """(row, class), of (row, feature) floats."""
        return self.perceptron_.log_probabilities(self._opinions(X))

    def to_dict(self) -> dict[str, Any]:
        """All that prediction needs, as plain JSON values."""
        return {
            "classes": self.classes_.tolist(),
            "feature_count": self.n_features_in_,
            "perceptron": self.perceptron_.to_dict(),
            **self._learnt_state(),
        }

    @classmethod
    def from_dict(cls, state: dict[str, Any]) -> Self:
        """A fitted classifier. Its settings, which matter only to training, are the defaults."""
        classifier = cls()
        classifier.classes_ = np.array(state["classes"])
        classifier.n_features_in_ = int(state["feature_count"])
        classifier.perceptron_ = Perceptron.from_dict(state["perceptron"])
        classifier._restore(state)
        return classifier


class LearntAnfis(Learnt):
    """The attributes are those of `AnfisClassifier`."""

    columns_: list[int]
    scaling_: NormalScores
    system_: Sugeno
    training_errors_: list[float]

    def scaled_inputs(self, X: np.ndarray) -> np.ndarray:
        """(row, input), as `system_` takes them."""
        return self.scaling_.transform(X[:, self.columns_])

    def _opinions(self, X: np.ndarray) -> np.ndarray:
        return self.system_.outputs(self.scaled_inputs(X))[..., None]

    def _learnt_state(self) -> dict[str, Any]:
        return {
            "columns": self.columns_,
            "scaling": self.scaling_.to_dict(),
            "premises": self.system_.premises.tolist(),
            "consequents": self.system_.consequents.tolist(),
            "training_errors": self.training_errors_,
        }

    def _restore(self, state: dict[str, Any]) -> None:
        self.columns_ = state["columns"]
        self.scaling_ = NormalScores.from_dict(state["scaling"])
        self.system_ = Sugeno(np.array(state["premises"], float), np.array(state["consequents"], float))
        self.training_errors_ = state["training_errors"]


class LearntHmm(Learnt):
    """The attributes are those of `HmmClassifier`."""

    steps_: list[list[int]]
    scaling_: NormalScores
    codebooks_: list[np.ndarray]
    blurs_: list[float]
    models_: list[HiddenMarkov]

    def observations(self, X: np.ndarray) -> np.ndarray:
        """(step, symbol, row): each symbol's share of each step."""
        scores = self.scaling_.transform(X)
        shares = np.zeros((STEP_COUNT, max(map(len, self.codebooks_)), len(X)))
        for step, (columns, codebook) in enumerate(zip(self.steps_, self.codebooks_, strict=True)):
            distances = ((codebook[:, None] - scores[:, columns]) ** 2).sum(-1)
            shares[step, : len(codebook)] = softmax(-distances / (2 * self.blurs_[step]), axis=0)
        return shares

    def _opinions(self, X: np.ndarray) -> np.ndarray:
        return log_likelihoods(self.models_, self.observations(X))[..., None]

    def _learnt_state(self) -> dict[str, Any]:
        return {
            "steps": self.steps_,
            "scaling": self.scaling_.to_dict(),
            "codebooks": [codebook.tolist() for codebook in self.codebooks_],
            "blurs": self.blurs_,
            "models": [{key: table.tolist() for key, table in asdict(m).items()} for m in self.models_],
        }

    def _restore(self, state: dict[str, Any]) -> None:
        self.steps_, self.blurs_ = state["steps"], state["blurs"]
        self.scaling_ = NormalScores.from_dict(state["scaling"])
        self.codebooks_ = [np.array(codebook, float) for codebook in state["codebooks"]]
        self.models_ = [
            HiddenMarkov(**{key: np.array(table, float) for key, table in tables.items()})
            for tables in state["models"]
        ]


def log_likelihoods(models: list[HiddenMarkov], observations: np.ndarray) -> np.ndarray:
    """(row, class), from each class's model."""
    return np.column_stack([model.log_likelihoods(observations) for model in models])


class LearntHybrid(Learnt):
    """The attributes are those of `HybridClassifier`."""

    _anfis_class: ClassVar[type[LearntAnfis]] = LearntAnfis
    _hmm_class: ClassVar[type[LearntHmm]] = LearntHmm
    anfis_: LearntAnfis
    hmm_: LearntHmm

    def all_log_probabilities(self, X: np.ndarray) -> np.ndarray:
        """(row, class, 3): from ANFIS, the HMM and the hybrid, in one pass."""
        opinions = self._opinions(X)
        return np.dstack([opinions, self.perceptron_.log_probabilities(opinions)])

    def _opinions(self, X: np.ndarray) -> np.ndarray:
        return np.dstack([self.anfis_.log_probabilities(X), self.hmm_.log_probabilities(X)])

    def _learnt_state(self) -> dict[str, Any]:
        return {"anfis": self.anfis_.to_dict(), "hmm": self.hmm_.to_dict()}

    def _restore(self, state: dict[str, Any]) -> None:
        self.anfis_ = self._anfis_class.from_dict(state["anfis"])
        self.hmm_ = self._hmm_class.from_dict(state["hmm"])
