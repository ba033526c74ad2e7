"""How a predicted mask is scored against an expert's."""

from dataclasses import dataclass

import numpy as np

from msviewer.lesions.measure import LEAST_LESION_MM3, connected


@dataclass(frozen=True)
class Score:
    dice: float
    recall: float
    precision: float

    @property
    def lesion_f1(self) -> float:
        return 2 * self.recall * self.precision / max(self.recall + self.precision, 1e-12)


def score(predicted: np.ndarray, truth: np.ndarray, voxel_mm3: float) -> Score:
    """Dice over the voxels of two bool volumes; recall and precision over lesions that touch the other."""
    size = int(predicted.sum() + truth.sum())
    dice = 2 * int((predicted & truth).sum()) / size if size else 1.0
    return Score(
        dice, _share_touched(truth, predicted, voxel_mm3), _share_touched(predicted, truth, voxel_mm3)
    )


def _share_touched(mask: np.ndarray, other: np.ndarray, voxel_mm3: float) -> float:
    parts = connected(mask)
    counted = np.bincount(parts[mask], minlength=1) * voxel_mm3 >= LEAST_LESION_MM3
    touched = np.bincount(parts[mask & other], minlength=len(counted)) > 0
    return float(touched[counted].mean()) if counted.any() else 1.0
