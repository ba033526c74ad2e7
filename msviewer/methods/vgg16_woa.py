"""`vgg16-woa`: VGG16, GLCM and intensity features of a CLAHE image, chosen by whales, for a classifier."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from skimage.transform import resize

from msviewer.classifiers.base import balancing_weights, held_out_masks
from msviewer.classifiers.perceptron import Perceptron
from msviewer.classifiers.wide import BY_EPOCH, LEARNERS
from msviewer.features import glcm
from msviewer.features.vgg16 import INPUT_SIDE, OUTPUT_SHAPE
from msviewer.imaging.enhance import Enhancement, Mode, enhance
from msviewer.inference.torch_device import autocast
from msviewer.methods import vgg16_weights
from msviewer.methods.folder import StoredModel
from msviewer.methods.preparation import Picture
from msviewer.methods.slices import SliceModel
from msviewer.selection import WhaleSelector

FEATURE_NAMES = (*glcm.FEATURE_NAMES, "mean", "standard_deviation", "skewness", "kurtosis")
CNN_HEAD = "cnn"
"""The paper's dense layer on the mean of each channel. It has no feature selection."""

_CLAHE = Enhancement(Mode.CLAHE, clip_limit=2.0, tile_size=INPUT_SIDE // 8)
_CALIBRATION_FOLDS = 3
_NAMED = len(FEATURE_NAMES)


def whale_selection(vectors: np.ndarray, codes: np.ndarray, groups: np.ndarray, seed: int) -> WhaleSelector:
    """A selector fitted on the vectors as the classifiers see them."""
    features = _evened(vectors)
    centre, scale = _scaling(features)
    selector = WhaleSelector(8, 10, max_rows=300, standardise=False, random_state=seed)
    return selector.fit((features - centre) / scale, codes, groups)


@dataclass(frozen=True, eq=False)
class Vgg16Head:
    """One of `LEARNERS` on the scaled `columns`, calibrated on groups that it had not seen."""

    learner: str
    columns: np.ndarray
    centre: np.ndarray
    scale: np.ndarray
    learnt: Mapping[str, np.ndarray]
    calibration: Perceptron

    @classmethod
    def fit(
        cls,
        vectors: np.ndarray,
        codes: np.ndarray,
        groups: np.ndarray,
        seed: int,
        learner: str,
        support: np.ndarray | None = None,
        calibrated: bool = True,
    ) -> "Vgg16Head":
        """`support` is a (feature,) bool mask of what to keep; None keeps all."""
        blank, rows = cls._untrained(vectors, codes, learner, support)
        weights = balancing_weights(codes)
        fit, scores = LEARNERS[learner]
        head = replace(blank, learnt=fit(rows, codes, weights, seed))
        if not calibrated:
            return head
        held_out = scores(head.learnt, rows).astype(np.float64)
        for mask in held_out_masks(codes, groups, _CALIBRATION_FOLDS, seed):
            if len(np.unique(codes[~mask])) == held_out.shape[1]:
                held_out[mask] = scores(fit(rows[~mask], codes[~mask], weights[~mask], seed), rows[mask])
        return replace(head, calibration=Perceptron.fit(held_out[..., None], codes, weights))

    @classmethod
    def by_epoch(
        cls, vectors: np.ndarray, codes: np.ndarray, seed: int, learner: str, support: np.ndarray | None
    ) -> list["Vgg16Head"]:
        """One of `BY_EPOCH` as it stands after each epoch, not calibrated."""
        blank, rows = cls._untrained(vectors, codes, learner, support)
        history = BY_EPOCH[learner](rows, codes, balancing_weights(codes), seed)
        return [replace(blank, learnt=learnt) for learnt in history]

    @classmethod
    def _untrained(
        cls, vectors: np.ndarray, codes: np.ndarray, learner: str, support: np.ndarray | None
    ) -> tuple["Vgg16Head", np.ndarray]:
        """A head that has only its scaling, and the scaled rows."""
        features = _evened(vectors, pooled=learner == CNN_HEAD)
        columns = np.arange(features.shape[1]) if support is None else np.flatnonzero(support)
        centre, scale = (each[columns] for each in _scaling(features))
        softmax = Perceptron(weights=np.ones(1), biases=np.zeros(codes.max() + 1))
        return cls(learner, columns, centre, scale, {}, softmax), (features[:, columns] - centre) / scale

    def probabilities(self, vectors: np.ndarray) -> np.ndarray:
        features = _evened(vectors, pooled=self.learner == CNN_HEAD)
        scores = LEARNERS[self.learner].scores(
            self.learnt, (features[:, self.columns] - self.centre) / self.scale
        )
        return np.exp(self.calibration.log_probabilities(scores[..., None]))[..., None]

    def stored(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        arrays = {"columns": self.columns.astype(np.int32), "centre": self.centre, "scale": self.scale}
        state = {"learner": self.learner, "calibration": self.calibration.to_dict()}
        return state, arrays | {f"learnt.{name}": each for name, each in self.learnt.items()}


class Vgg16WoaModel(SliceModel):
    method = "vgg16-woa"
    voter_names = (method,)
    feature_names = FEATURE_NAMES

    @classmethod
    def from_stored(cls, stored: StoredModel) -> Self:
        """Raises `WeightsMissing` now, rather than at the first slice."""
        model = super().from_stored(stored)
        vgg16_weights.network()
        return model

    @staticmethod
    def describe(picture: Picture) -> np.ndarray:
        shape = (INPUT_SIDE, INPUT_SIDE)
        mask = resize(picture.mask, shape, order=0)
        image = enhance(resize(picture.image, shape, order=1), _CLAHE, (0, 1)) * mask
        texture = glcm.glcm_features(glcm.cooccurrence(glcm.quantise(image, (0, 1)), glcm.LEVEL_COUNT, mask))
        values = image[mask]
        scores = (values - values.mean()) / max(values.std(), 1e-6)
        intensity = [values.mean(), values.std(), np.mean(scores**3), np.mean(scores**4)]
        with autocast():
            deep = vgg16_weights.network().describe(image)
        return np.concatenate([[each.mean() for each in texture.values()], intensity, deep], dtype=np.float32)

    @staticmethod
    def restore_head(state: Mapping[str, Any], tensors: Mapping[str, np.ndarray]) -> Vgg16Head:
        if state["learner"] not in LEARNERS:
            raise ValueError("No such classifier.")
        learnt = {name.removeprefix("learnt."): each for name, each in tensors.items() if "." in name}
        columns, centre, scale = (tensors[name] for name in ("columns", "centre", "scale"))
        return Vgg16Head(
            state["learner"], columns, centre, scale, learnt, Perceptron.from_dict(state["calibration"])
        )


def _evened(vectors: np.ndarray, pooled: bool = False) -> np.ndarray:
    """The logarithm keeps a few huge activations from ruling every distance."""
    deep = np.log1p(vectors[:, _NAMED:])
    if pooled:
        deep = deep.reshape(len(vectors), OUTPUT_SHAPE[0], -1).mean(axis=2)
    return np.hstack([vectors[:, :_NAMED], deep])


def _scaling(features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Centre and scale. A unit that hardly ever fires is not blown up to the variance of the others."""
    variance = features.var(axis=0)
    variance[_NAMED:] += variance[_NAMED:].mean()
    return features.mean(axis=0), np.sqrt(variance + np.float32(1e-8))
