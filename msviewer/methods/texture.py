"""`texture`: whole-slice GLCM features, chosen by ANOVA, for ANFIS, the HMM and their hybrid."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, cast

import numpy as np

from msviewer.classifiers.hmm import consecutive_blocks
from msviewer.features.glcm import ANGLES, LEVEL_COUNT, cooccurrence, glcm_features, quantise
from msviewer.imaging.enhance import Enhancement, Mode, enhance
from msviewer.methods.explanation import Explanation
from msviewer.methods.preparation import Picture
from msviewer.methods.reading import VOTERS
from msviewer.methods.slices import SliceModel
from msviewer.methods.voters import Voters
from msviewer.scans.sequence import Sequence

_DESCRIPTORS = ("contrast", "correlation", "entropy", "homogeneity")
FEATURE_NAMES = tuple(f"{name}_{angle}°" for name in _DESCRIPTORS for angle in ANGLES)
# The paper's numbers.
KEPT_FEATURES = 7
RULES = 5

_PREPARATION = Enhancement(Mode.GAMMA, gamma=1.5, median_size=3)
_IS_T2 = "T2_weighted"


@dataclass(frozen=True, eq=False)
class TextureHead:
    voters: Voters

    @classmethod
    def fit(
        cls,
        vectors: np.ndarray,
        codes: np.ndarray,
        groups: np.ndarray,
        seed: int,
        columns: list[int],
        tolerance: float,
    ) -> "TextureHead":
        """`columns` are the features to read. ANFIS stops once its RMSE is below `tolerance`."""
        kept = [FEATURE_NAMES[column] for column in columns]
        steps = [[kept[index] for index in block] for block in consecutive_blocks(len(kept))]
        voters = Voters.fit(
            _named(vectors),
            codes,
            groups,
            kept,
            steps,
            balanced=True,
            seed=seed,
            max_rules=RULES,
            tolerance=tolerance,
        )
        return cls(voters)

    def probabilities(self, vectors: np.ndarray) -> np.ndarray:
        return self.voters.probabilities(_named(vectors))

    def stored(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        return self.voters.to_dict(), {}


@dataclass(frozen=True, eq=False)
class SequenceVoters:
    """The `Voters` of FLAIR and of T2. A judgement's features say which of them voted."""

    by_sequence: Mapping[str, Voters]

    def votes(self, rows: list[Mapping[str, float]]) -> list[dict[str, float]]:
        return [self._of(row).votes([row])[0] for row in rows]

    def explain(self, features: Mapping[str, float]) -> Explanation:
        return self._of(features).explain(features)

    def _of(self, features: Mapping[str, float]) -> Voters:
        return self.by_sequence[Sequence.T2 if features[_IS_T2] else Sequence.FLAIR]


class TextureModel(SliceModel):
    method = "texture"
    voter_names = VOTERS
    feature_names = FEATURE_NAMES
    judges_regions = True

    @property
    def voters(self) -> SequenceVoters | None:
        """None for a model of classes, whose votes are not about a lesion."""
        voters = {key: cast(TextureHead, head).voters for key, head in self.heads.items()}
        return None if self.familiarity else SequenceVoters(voters)

    @staticmethod
    def describe(picture: Picture) -> np.ndarray:
        levels = quantise(enhance(picture.image, _PREPARATION, (0, 1)), (0, 1))
        matrices = cooccurrence(levels, LEVEL_COUNT)
        if picture.region is not None:
            # The voters know whole slices, so they are shown this one with the region's texture throughout.
            brain_share = cooccurrence(picture.mask, 2)[:, 1:, 1:]
            brain, region = (
                cooccurrence(levels, LEVEL_COUNT, mask) for mask in (picture.mask, picture.region)
            )
            paired = region.any(axis=(1, 2), keepdims=True)
            matrices = np.maximum(matrices + paired * brain_share * (region - brain), 0)
        features = glcm_features(matrices)
        return np.concatenate([features[name] for name in _DESCRIPTORS])

    @staticmethod
    def restore_head(state: Mapping[str, Any], tensors: Mapping[str, np.ndarray]) -> TextureHead:
        return TextureHead(Voters.from_dict(state))

    def _shown_features(self, vector: np.ndarray, key: str) -> dict[str, float]:
        features = super()._shown_features(vector, key)
        return features if self.familiarity else features | {_IS_T2: float(key == Sequence.T2)}


def _named(vectors: np.ndarray) -> list[dict[str, float]]:
    return [dict(zip(FEATURE_NAMES, vector, strict=True)) for vector in vectors.tolist()]
