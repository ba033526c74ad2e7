"""Model-made anatomy labels for real scans, from the fitted atlas and the intensities.

Only voxels on which the clues agree get a label. The rest stay unknown, and simulated heads teach them.
"""

import numpy as np
from scipy import ndimage

from msviewer.training.lesion import atlas
from msviewer.training.lesion.head import UNKNOWN, Truth, unknown_truth


def grown(mask: np.ndarray, mm: float, spacing_mm: tuple[float, ...]) -> np.ndarray:
    """`mask` widened by a box of about `mm` each way."""
    return ndimage.maximum_filter(mask, [2 * round(mm / size) + 1 for size in spacing_mm])


def local_mean(values: np.ndarray, mask: np.ndarray, mm: float, spacing_mm: tuple[float, ...]) -> np.ndarray:
    """Around each voxel, the Gaussian-weighted mean of `values` inside `mask`."""
    sigma = [mm / size for size in spacing_mm]
    weight = ndimage.gaussian_filter(mask.astype(np.float32), sigma, truncate=3)
    total = ndimage.gaussian_filter(values * mask, sigma, truncate=3)
    return (total + 1e-4 * values[mask].mean()) / (weight + 1e-4)


def anatomy_truth(
    images: dict[str, np.ndarray],
    regions: np.ndarray,
    third_ventricle: np.ndarray,
    spacing_mm: tuple[float, ...],
) -> np.ndarray:
    """`Head.truth` from axial stacks by table column (`flair` at least) and the atlas on the same grid."""
    flair = images["flair"] / np.median(images["flair"][regions == atlas.WHITE_AND_DEEP_GREY])
    lesions = images.get("lesions", np.zeros_like(flair)) > 0
    truth = unknown_truth(flair.shape)
    if "lesions" in images:
        truth[Truth.LESION] = lesions

    if atlas.is_stripped(flair, spacing_mm):
        kept = np.stack([ndimage.binary_fill_holes(part) for part in flair > 0])
        brain, outside = kept & (regions > 0) | lesions, ~kept | ~grown(regions > 0, 6, spacing_mm)
    else:
        scalp = atlas.depth_mm(flair, spacing_mm) < atlas.SCALP_MM - 2
        brain = _brain_in_skull(flair, (regions > 0) & ~scalp, spacing_mm) | lesions
        missed = grown(regions > 0, 4, spacing_mm) & (flair > 0.68) & (flair < 1.5)
        outside = ~grown(brain, 1, spacing_mm) & ((regions == 0) & ~missed | scalp | (flair > 1.8))
    truth[Truth.BRAIN] = _label(brain, outside)

    below = regions == atlas.INFRATENTORIAL
    above = (regions > 0) & ~below
    truth[Truth.INFRATENTORIAL] = _label(
        below & brain & ~grown(above, 2, spacing_mm), ~grown(below, 3, spacing_mm) | outside
    )

    fluid = flair < 0.6
    if "ventricles" in images:
        ventricles = images["ventricles"] > 0
        truth[Truth.VENTRICLE] = ventricles
    else:
        ventricles = _ventricles(fluid & brain, regions, spacing_mm)
        maybe = grown(regions == atlas.VENTRICLES, 8, spacing_mm) & (flair < 0.75)
        truth[Truth.VENTRICLE] = _label(ventricles, ~(maybe | grown(ventricles, 1, spacing_mm)) | lesions)

    truth[Truth.VENTRICLE][third_ventricle | grown(below, 3, spacing_mm)] = 0

    tissue = brain & ~fluid & ~grown(lesions, 1, spacing_mm) & ~ventricles
    greyness = _greyness(images, tissue, spacing_mm)
    deep = grown(ventricles, 4, spacing_mm) | ~grown(regions == atlas.CORTEX, 4, spacing_mm)
    sulci = (fluid | ~brain) & ~grown(ventricles, 3, spacing_mm)
    cortex = tissue & ~deep & ~below & (greyness > 0.2) & grown(sulci, 5, spacing_mm)
    white = tissue & (greyness < -0.2) & ~grown(sulci, 1, spacing_mm)
    truth[Truth.CORTEX] = _label(
        cortex, white | deep & ~grown(sulci, 2, spacing_mm) | lesions | outside | below
    )
    truth[Truth.CORTEX][(flair < 0.4) | ventricles] = 0
    return truth


def _label(yes: np.ndarray, no: np.ndarray) -> np.ndarray:
    return np.where(yes, 1, np.where(no, 0, UNKNOWN)).astype(np.int8)


def _brain_in_skull(flair: np.ndarray, expected: np.ndarray, spacing_mm: tuple[float, ...]) -> np.ndarray:
    """Solid pieces of tissue that lie mostly where the atlas expects brain, with their sulci closed."""
    brain = expected & ~grown(~expected, 5, spacing_mm)
    near = grown(expected, 5, spacing_mm)
    steps = round(3 / spacing_mm[1])
    for index, plane in enumerate(flair):
        solid = ndimage.binary_opening((plane > 0.68) & (plane < 1.6), iterations=steps)
        parts, count = ndimage.label(solid)
        inside = ndimage.mean(expected[index], parts, np.arange(1, count + 1)) if count else []
        pieces = np.isin(parts, 1 + np.flatnonzero(np.greater(inside, 0.7))) & near[index]
        pieces = ndimage.binary_dilation(pieces, iterations=2, mask=plane > 0.55) | brain[index]
        brain[index] = ndimage.binary_fill_holes(ndimage.binary_closing(pieces, iterations=2 * steps))
    return brain


def _ventricles(fluid: np.ndarray, regions: np.ndarray, spacing_mm: tuple[float, ...]) -> np.ndarray:
    """Fluid reached from the atlas's ventricles without straying far into its sulci and cisterns."""
    expected = regions == atlas.VENTRICLES
    allowed = fluid & (expected | (regions == atlas.WHITE_AND_DEEP_GREY)) & grown(expected, 12, spacing_mm)
    return ndimage.binary_propagation(expected & allowed, mask=allowed)


def _greyness(images: dict[str, np.ndarray], tissue: np.ndarray, spacing_mm: tuple[float, ...]) -> np.ndarray:
    """Standard deviations by which a voxel looks more like grey matter than the tissue around it."""
    score = np.zeros(tissue.shape, np.float32)
    for name, sign in (("flair", 1.5), ("t2", 0.7), ("t1", -1.0)):
        if name in images:
            smooth = ndimage.gaussian_filter(images[name], [0.7 / size for size in spacing_mm])
            relative = smooth / local_mean(smooth, tissue, 8, spacing_mm) - 1
            score += sign * relative / relative[tissue].std()
    return score / score[tissue].std()
