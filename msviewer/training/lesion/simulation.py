"""Simulated heads in MNI space: the ICBM152 tissue maps with a random skull, ventricles and lesions."""

from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import torch
from scipy import ndimage
from torch.nn import functional

from msviewer.training.lesion import atlas
from msviewer.training.lesion.atlas import X, Y, Z
from msviewer.training.lesion.contrast import FACE_SHADES, SHADES, Tissue
from msviewer.training.lesion.head import Head, Truth


@dataclass(frozen=True, eq=False)
class Template:
    """Maps on the atlas grid: its regions, ICBM152's tissue shares, and distances in millimetres."""

    regions: np.ndarray
    grey: np.ndarray
    white: np.ndarray
    from_brain: np.ndarray
    from_ventricles: np.ndarray

    @classmethod
    def of(cls, regions: np.ndarray) -> "Template":
        skull = ndimage.gaussian_filter((regions > 0).astype(np.float32), 3) > 0.4
        lateral = (regions == atlas.VENTRICLES) & ~atlas.THIRD_VENTRICLE_ZONE
        return cls(regions, *tissue_shares(), distance_mm(skull), distance_mm(lateral))


def tissue_shares() -> tuple[np.ndarray, np.ndarray]:
    """ICBM152's grey and white matter on the grid, 0 to 1."""
    nilearn = find_spec("nilearn")
    if nilearn is None or nilearn.origin is None:
        raise ModuleNotFoundError("Simulating heads needs the tissue maps of nilearn: pip install nilearn")
    folder = Path(nilearn.origin).parent / "datasets" / "data"
    grey, white = (
        atlas.on_grid(folder / f"mni_icbm152_{name}_tal_nlin_sym_09a_converted.nii.gz").astype(np.float32)
        for name in ("gm", "wm")
    )
    return grey / grey.max(), white / white.max()


def simulated_head(
    template: Template, lesions: np.ndarray, face: np.ndarray | None, rng: np.random.Generator
) -> Head:
    """One randomly deformed head. The mask `lesions` and the T1 head `face` (0 to 1) are on the grid."""
    tissues = brain_tissues(template, lesions, rng)
    inside = template.regions > 0
    tissues = np.where(inside, tissues, surround(template.from_brain, face, rng))
    below = template.regions == atlas.INFRATENTORIAL
    tissues, inside, below = _deformed(np.stack([tissues, inside, below]).astype(np.uint8), rng)

    truth = np.zeros((len(Truth), *tissues.shape), np.int8)
    truth[Truth.BRAIN], truth[Truth.INFRATENTORIAL] = inside, below
    truth[Truth.LESION] = (tissues >= Tissue.LESION) & (tissues < Tissue.FACE)
    truth[Truth.VENTRICLE] = (tissues == Tissue.VENTRICLE) | (tissues == Tissue.PLEXUS)
    grey = (tissues >= Tissue.GREY) & (tissues < Tissue.LESION) | (tissues == Tissue.LIMBIC)
    truth[Truth.CORTEX] = grey & (below == 0)
    return Head("", "simulated", None, (1.0, 1.0, 1.0), truth, tissues=tissues)


def brain_tissues(template: Template, lesions: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """`Tissue` labels, to be used inside the atlas's brain."""
    regions, between = template.regions, rng.uniform
    fine, coarse = noise(3, rng), noise(14, rng)
    shades = np.clip(SHADES / 2 + 1.4 * coarse + 0.9 * fine, 0, SHADES - 1).astype(np.uint8)
    deep = regions == atlas.WHITE_AND_DEEP_GREY
    grey = template.grey + 0.06 * fine > template.white * between(0.9, 2.0)
    tissues = np.where(grey, np.uint8(Tissue.GREY), np.uint8(Tissue.WHITE)) + shades

    nuclei = ellipsoid((0, -6, 4), (36, 34, 24)) < 1
    tissues[deep & nuclei & (template.grey > 0.4)] = Tissue.DEEP_GREY
    tissues[ellipsoid((19, -4, -1), (4.5, 8, 5)) < 1] = Tissue.PALLIDUM
    limbic = (ellipsoid((26, -16, -18), (11, 22, 11)) < 1) | (ellipsoid((39, 4, -4), (6, 18, 12)) < 1)
    tissues[limbic & grey] = Tissue.LIMBIC
    fluid = 1 - template.grey - template.white + 0.05 * fine > between(0.18, 0.5)
    tissues[fluid & ~(deep & (template.from_ventricles > 3))] = Tissue.CSF

    widening = max(0.0, between(-2.5, 4.0))
    from_wall = template.from_ventricles - widening * (1 + 0.25 * coarse)
    horns = np.maximum(1 - ellipsoid((17, 29, 4), (11, 14, 16)), 1 - ellipsoid((26, -68, 5), (10, 18, 11)))
    lining = from_wall < between(0.8, 1.7) + 0.3 * coarse + between(1, 4) * np.maximum(horns, 0)
    tissues[lining & (deep | (template.from_ventricles < 2))] = Tissue.LINING
    white = (template.white > 0.45) & (from_wall > 0)
    soft = ndimage.uniform_filter(lesions.astype(np.float32), 3)
    where = (soft > 0.4) & white
    tissues[where] = Tissue.LESION + np.clip(shades[where] - 5 + 6 * soft[where], 0, SHADES - 1)
    ventricles = (template.from_ventricles == 0) | (from_wall <= 0) & (deep | (tissues == Tissue.CSF))
    tissues[ventricles] = Tissue.VENTRICLE
    tissues[ventricles & (abs(X) < 1) & (Y > -25)] = Tissue.LINING  # the septum
    tissues[ventricles & (ellipsoid((25, -38, 10), (8, 9, 11)) + 0.4 * fine < 0.6)] = Tissue.PLEXUS
    return tissues


def surround(from_brain: np.ndarray, face: np.ndarray | None, rng: np.random.Generator) -> np.ndarray:
    """`Tissue` labels of what lies around a brain: a real `face`, or a drawn skull, scalp, face and neck."""
    if face is not None:
        shades = np.minimum(face * FACE_SHADES, FACE_SHADES - 1).astype(np.uint8)
        return np.where(from_brain > 1, Tissue.FACE + shades, Tissue.OUTER_FLUID).astype(np.uint8)
    between = rng.uniform
    coarse, lumps = noise(25, rng), noise(9, rng) + 0.35 * noise(4, rng)
    layers = np.array(
        [
            Tissue.OUTER_FLUID,
            Tissue.BONE,
            Tissue.MARROW,
            Tissue.BONE,
            Tissue.MUSCLE,
            Tissue.FAT,
            Tissue.SKIN,
            0,
        ]
    )
    depths = np.cumsum([between(*mm) for mm in ((0, 2), (1.5, 3), (1, 4), (1, 2), (0.3, 2), (2, 5), (1, 2))])
    depth = from_brain * (1 + 0.08 * coarse) + 0.15 * lumps
    tissues = layers.astype(np.uint8)[np.searchsorted(depths, depth)]

    neck = np.hypot(X / between(52, 66), (Y + 30) / between(55, 70)) + np.maximum(Z + 40, 0) / 40
    body = np.minimum(neck, ellipsoid((0, 25, -75), (between(62, 72), between(58, 68), 80))) + 0.015 * coarse
    soft = (body < 1) & (depth > depths[1])
    filling = np.array([Tissue.AIR, Tissue.BONE, Tissue.MUCOSA, Tissue.MUSCLE, Tissue.FAT], np.uint8)
    tissues[soft] = filling[np.searchsorted([-1.3, -0.9, -0.6, 0.6], lumps[soft])]
    tissues[soft & (body > 0.9) & (depth > depths[4])] = Tissue.FAT
    tissues[soft & (ellipsoid((31, 48, -36), (17, 26, 16)) < 1)] = Tissue.FAT
    tissues[ellipsoid((33, 60, -37), (12, 12, 12)) < 1] = Tissue.OUTER_FLUID
    canal = np.hypot(X, Y + 46) + 100 * (Z > -66)
    tissues[canal < 10] = Tissue.OUTER_FLUID
    tissues[canal < 5] = Tissue.MUCOSA
    return tissues


def distance_mm(mask: np.ndarray) -> np.ndarray:
    return ndimage.distance_transform_edt(~mask).astype(np.float32)


def ellipsoid(centre: tuple[float, ...], radii: tuple[float, ...]) -> np.ndarray:
    """Below 1 inside an ellipsoid at MNI (x, y, z), and inside its mirror image."""
    parts = zip((abs(X), Y, Z), centre, radii, strict=True)
    return np.sqrt(
        sum((((axis - middle) / radius) ** 2).astype(np.float32) for axis, middle, radius in parts)
    )


def noise(grain_mm: float, rng: np.random.Generator) -> np.ndarray:
    """Smooth noise on the grid, with a standard deviation near 1."""
    knots = rng.standard_normal([round(size / grain_mm) + 2 for size in atlas.GRID_SHAPE], np.float32)
    smooth = functional.interpolate(torch.from_numpy(knots)[None, None], atlas.GRID_SHAPE, mode="trilinear")
    return 1.8 * smooth[0, 0].numpy()


def _deformed(maps: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """(n, slice, row, column) labels under one random warp, fine enough to reshape gyri."""
    # The MNI brain is larger than most.
    scale = torch.diag(torch.tensor(rng.uniform(1.0, 1.14, 3), dtype=torch.float32))
    grid = functional.affine_grid(functional.pad(scale, (0, 1))[None], [1, 1, *maps.shape[1:]], False)
    for axis, size in enumerate(atlas.GRID_SHAPE[::-1]):
        shift_mm = 2.0 * noise(36, rng) + 0.7 * noise(8, rng)
        grid[0, ..., axis] += torch.from_numpy(shift_mm * np.float32(2 / size))
    warped = functional.grid_sample(
        torch.from_numpy(maps)[None].float(), grid, "nearest", align_corners=False
    )
    return warped[0].byte().numpy()
