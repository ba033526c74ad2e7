"""Whether a picture is like those that a model of classes was trained on.

Such a model may be of any plane or sequence, so the gate of the lesion models cannot speak for it. This
keeps out what is plainly foreign, such as noise, a chart or a blank slice; not another disease.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.covariance import OAS

from msviewer.methods.preparation import Picture
from msviewer.scans.scan import ScanDetails

_BLOCKS = (1, 4, 16, 64)
_MARGIN = 1.5
_LEAST_SPREAD = 0.05


def modality(details: ScanDetails) -> str:
    """By the tag. A picture without one, also when it is wrapped as DICOM, counts as MR."""
    return "MR" if details.modality in ("", "OT", "SC") else details.modality


def profile(picture: Picture) -> np.ndarray:
    """A few numbers on brightness, its layout, and roughness at four scales."""
    image = picture.image.astype(np.float64)
    quarter = len(image) // 4
    middle = image[quarter:-quarter, quarter:-quarter]
    corners = image[:: len(image) - 1, :: len(image) - 1]
    roughness = []
    for block in _BLOCKS:
        coarse = image.reshape(len(image) // block, block, -1, block).mean(axis=(1, 3))
        roughness += [np.log(np.abs(np.diff(coarse, axis=axis)).mean() + 1e-3) for axis in (0, 1)]
    greys = np.histogram(image, 4, (0, 1))[0] / image.size
    return np.array([image.mean(), image.std(), middle.mean(), corners.min(), *greys, *roughness])


@dataclass(frozen=True, eq=False)
class Familiarity:
    """An ellipsoid around the training pictures' profiles, half as wide again as they need."""

    centre: np.ndarray
    precision: np.ndarray
    modalities: tuple[str, ...] = ("MR",)

    @classmethod
    def fit(cls, profiles: np.ndarray, modalities: Iterable[str] = ("MR",)) -> "Familiarity":
        centre, spread = profiles.mean(axis=0), np.maximum(profiles.std(axis=0), _LEAST_SPREAD)
        scaled = (profiles - centre) / spread
        # The floor keeps a small or uniform training set from refusing its own kind.
        covariance = OAS(store_precision=False).fit(scaled).covariance_ + 0.1 * np.eye(len(centre))
        precision = np.linalg.inv(covariance)
        reach = np.quantile(np.sum(scaled @ precision * scaled, axis=1), 0.99)
        reach = _MARGIN**2 * max(reach, 2 * len(centre))
        return cls(centre, precision / np.outer(spread, spread) / reach, tuple(sorted(modalities)))

    def refusal(self, details: ScanDetails) -> str | None:
        """Why the tags alone rule a scan out: a CT of the head has much the profile of an MRI."""
        if modality(details) in self.modalities:
            return None
        known = " and ".join(self.modalities)
        return f"By its tags this is {modality(details)}, and the model was trained on {known} only."

    def knows(self, picture: Picture) -> bool:
        offset = profile(picture) - self.centre
        return bool(picture.image.any() and offset @ self.precision @ offset <= 1)

    def to_dict(self) -> dict[str, Any]:
        return {
            "centre": self.centre.tolist(),
            "precision": self.precision.tolist(),
            "modalities": list(self.modalities),
        }

    @classmethod
    def from_dict(cls, state: dict[str, Any]) -> "Familiarity":
        modalities = tuple(map(str, state.get("modalities", ["MR"])))
        return cls(np.array(state["centre"], float), np.array(state["precision"], float), modalities)
