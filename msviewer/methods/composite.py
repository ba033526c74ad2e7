"""`composite`: 27 wavelet, GLCM and intensity features, ranked by Wilcoxon's test, for a tanh network."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from msviewer.classifiers import BayesianMlpClassifier
from msviewer.features.composite import COMPOSITE_NAMES, ENERGY_NAMES, composite_features
from msviewer.methods.preparation import Picture
from msviewer.methods.slices import SliceModel

HIDDEN = (20,)
_EPOCHS = 15
_LOGGED = np.isin(COMPOSITE_NAMES, [*ENERGY_NAMES, "contrast", "energy"])


@dataclass(frozen=True, eq=False)
class CompositeHead:
    """`columns` are the features kept, the best ranked first."""

    columns: list[int]
    network: BayesianMlpClassifier

    @classmethod
    def fit(
        cls,
        vectors: np.ndarray,
        codes: np.ndarray,
        groups: np.ndarray,
        seed: int,
        columns: list[int],
        hidden: tuple[int, ...] = HIDDEN,
        networks: int = 5,
    ) -> "CompositeHead":
        network = BayesianMlpClassifier(hidden, _EPOCHS, networks, balanced=True, random_state=seed)
        return cls(columns, network.fit(_evened(vectors)[:, columns], codes, groups))

    def probabilities(self, vectors: np.ndarray) -> np.ndarray:
        return self.network.predict_proba(_evened(vectors)[:, self.columns])[..., None]

    def stored(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        return {"columns": self.columns, "network": self.network.to_dict()}, {}


class CompositeModel(SliceModel):
    method = "composite"
    voter_names = (method,)
    feature_names = COMPOSITE_NAMES

    @staticmethod
    def describe(picture: Picture) -> np.ndarray:
        features = composite_features(picture.image)
        return np.array([features[name] for name in COMPOSITE_NAMES])

    @staticmethod
    def restore_head(state: Mapping[str, Any], tensors: Mapping[str, np.ndarray]) -> CompositeHead:
        return CompositeHead(state["columns"], BayesianMlpClassifier.from_dict(state["network"]))


def _evened(vectors: np.ndarray) -> np.ndarray:
    """Energies span orders of magnitude, so the network takes their logarithms."""
    return np.where(_LOGGED, np.log(np.abs(vectors) + 1e-6), vectors)
