"""What the voters are told about a region: things that a radiologist would name."""

from functools import cached_property
from itertools import product

import numpy as np
from scipy import ndimage
from scipy.special import logit

from msviewer.anatomy.structures import BRAIN_TISSUE, INFRATENTORIAL, LATERAL_VENTRICLES, Structure, mask_of
from msviewer.imaging.volume import Box, distance_mm, shifted
from msviewer.lesions.measure import is_mass_like, widened
from msviewer.lesions.proposals import Evidence, Proposal
from msviewer.scans.sequence import Sequence

_SURROUND_MM = 4.0
_FAR_FROM_VENTRICLE_MM, _FAR_FROM_MIDLINE_MM = 10.0, 15.0
_TWIN_SHIFTS_MM = np.array([(0, *shift) for shift in product((-3, -1.5, 0, 1.5, 3), repeat=2)])
_TWIN_POINTS = 100
_USUAL_ASYMMETRY = 0.5
"""Stands in where there is no other side to look at."""


class Describer:
    """Describes the regions of one scan. docs/lesion-model.md defines each feature."""

    def __init__(self, evidence: Evidence) -> None:
        self._evidence, self._maps, self._survey = evidence, evidence.maps, evidence.survey
        self.pixel_mm = evidence.survey.pixel_mm
        self._spacing_mm = evidence.maps.spacing_mm
        self._margins = (0, *(max(1, round(_SURROUND_MM / mm)) for mm in self.pixel_mm))

    def patch(self, proposal: Proposal) -> tuple[np.ndarray, np.ndarray]:
        """(row, column) image with white matter at 1, and the region in it, on its largest slice."""
        box, mask = self._surrounded(proposal)
        index = mask.sum((1, 2)).argmax()
        return self._maps.image[box][index], mask[index]

    def features(self, proposal: Proposal) -> dict[str, float]:
        box, mask = self._surrounded(proposal)
        chances = self._maps.lesion[box][mask]
        structures = self._survey.anatomy[proposal.box][proposal.mask]
        return {
            "peak_confidence": _log_odds(chances.max()),
            "mean_confidence": _log_odds(chances.mean()),
            **self._shape(mask),
            **self._surround(box, mask),
            **self._other_side(box, mask),
            "ventricle_distance": float(self._from_ventricles_mm[box][mask].mean()),
            "infratentorial_share": float(mask_of(structures, INFRATENTORIAL).mean()),
            "cortex_share": float(np.mean(structures == Structure.CORTEX)),
            "brightness": float(np.percentile(self._maps.image[box][mask], 75)),
            "tissue_share": float(mask_of(structures, BRAIN_TISSUE).mean()),
            "lesion_load": float(np.log10(1e-4 + self._sure_share(proposal))),
            "planes_read": float(self._maps.planes if len(self._survey.brain) > 1 else 0),
            "fluid_signal": float(self._survey.sequence is Sequence.T2),
        }

    def _shape(self, mask: np.ndarray) -> dict[str, float]:
        pixel_mm = self._spacing_mm[1:]
        points_mm = np.argwhere(mask[mask.sum((1, 2)).argmax()]) * pixel_mm
        offsets_mm = points_mm - points_mm.mean(0)
        spread = offsets_mm.T @ offsets_mm / len(points_mm) + np.diag(pixel_mm**2 / 12)
        short, long = np.sqrt(np.linalg.eigvalsh(spread))
        return {
            "diameter": float(2 * np.sqrt(len(points_mm) * np.prod(pixel_mm) / np.pi)),
            "elongation": float(long / short),
        }

    def _surround(self, box: Box, mask: np.ndarray) -> dict[str, float]:
        maps = self._maps
        image = maps.image[box]
        reach = ndimage.maximum_filter(mask, [2 * margin + 1 for margin in self._margins])
        ring = reach & ~mask
        tissue = image[ring & (image > 0.5) & (maps.lesion[box] < self._evidence.outline_level)]
        level, spread = (np.median(tissue), tissue.std()) if len(tissue) > 2 else (1.0, 0.1)
        return {
            "contrast_to_surround": float((np.percentile(image[mask], 75) - level) / (spread + 0.03)),
            "cortex_nearby": float(maps.cortex[box][reach].mean()),
            "ventricle_nearby": float(maps.ventricle[box][reach].mean()),
            "dark_nearby": float((image[ring] < 0.6).mean()) if ring.any() else 0.0,
        }

    def _other_side(self, box: Box, mask: np.ndarray) -> dict[str, float]:
        midline, image = self._maps.midline, self._maps.image
        if midline is None:
            return {"asymmetry": _USUAL_ASYMMETRY, "midline_distance": _FAR_FROM_MIDLINE_MM}
        voxels = np.argwhere(mask) + [part.start for part in box]
        voxels = voxels[:: max(1, len(voxels) // _TWIN_POINTS)]
        offsets_mm = (voxels * self._spacing_mm - midline.point_mm) @ midline.normal
        mirrored_mm = voxels * self._spacing_mm - 2 * offsets_mm[:, None] * midline.normal
        # No head is exactly symmetric, so the twin is the brightest copy of the region near its mirror image.
        twins = ((mirrored_mm + _TWIN_SHIFTS_MM[:, None]) / self._spacing_mm).round().astype(int)
        twins = np.clip(twins, 0, np.array(image.shape) - 1)
        own, twin = image[tuple(voxels.T)].mean(), image[tuple(twins.T)].mean(0).max()
        return {
            "asymmetry": float(np.clip((own - twin) / max(own - 1, 0.15), -0.5, 1.5)),
            "midline_distance": float(min(np.abs(offsets_mm).mean(), _FAR_FROM_MIDLINE_MM)),
        }

    @cached_property
    def _from_ventricles_mm(self) -> np.ndarray:
        ventricles = mask_of(self._evidence.anatomy[self._maps.box], LATERAL_VENTRICLES)
        distances = distance_mm(ventricles, self._spacing_mm, _FAR_FROM_VENTRICLE_MM)
        return np.minimum(distances, _FAR_FROM_VENTRICLE_MM, out=distances)

    def _sure_share(self, proposal: Proposal) -> float:
        """The share of the brain that is surely lesion: among lesions, a faint spot is likelier one.

        A tumour says nothing of faint spots, so masses count only for themselves.
        """
        in_masses = 0 if proposal in self._sure_by_mass else sum(self._sure_by_mass.values())
        return max(self._sure_in_all - in_masses, 0) / self._brain_voxels

    @cached_property
    def _sure_in_all(self) -> float:
        return _sure_voxels(self._maps.lesion)

    @cached_property
    def _sure_by_mass(self) -> dict[Proposal, float]:
        """Empty on a lone slice, where plaques can be as wide, and for format 1, which keeps its results."""
        if len(self._survey.brain) == 1 or self._survey.coarse:
            return {}
        return {
            each: _sure_voxels(self._maps.lesion[self._in_maps(each)][each.mask])
            for each in self._evidence.proposals
            if is_mass_like(each.mask, self._spacing_mm, on_lone_slice=False)
        }

    @cached_property
    def _brain_voxels(self) -> int:
        return int(np.count_nonzero(self._survey.brain))

    def _surrounded(self, proposal: Proposal) -> tuple[Box, np.ndarray]:
        return widened(self._in_maps(proposal), proposal.mask, self._margins, self._maps.lesion.shape)

    def _in_maps(self, proposal: Proposal) -> Box:
        return shifted(proposal.box, [-part.start for part in self._maps.box])


def _sure_voxels(chances: np.ndarray) -> float:
    """Each counts from 0 at a probability of 0.8 to 1 at certainty."""
    return float(5 * (chances[chances > 0.8] - 0.8).sum())


def _log_odds(chance: float) -> float:
    return float(logit(np.clip(float(chance), 1e-5, 1 - 1e-5)))
