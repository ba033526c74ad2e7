"""Simulated T2 slices with and without lesions. They are msviewer's own, and stand in for BrainWeb's."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np
from scipy import ndimage
from skimage.draw import ellipse

from msviewer.bundled import TISSUE_MAPS
from msviewer.methods.preparation import Picture, brain_picture
from msviewer.methods.reading import LESION, NONE
from msviewer.progress import Progress
from msviewer.scans.sequence import Sequence
from msviewer.training.dataset import Dataset

ORIGIN = (
    "These brains are msviewer's own simulation, not the paper's BrainWeb images. All are painted on one "
    "anatomy, so no split of them shows what to expect of a new patient."
)
NOISE_PERCENTS = (0, 1, 3, 5, 7, 9)
"""Rician, as a share of the brightest tissue."""
NONUNIFORMITY_PERCENTS = (0, 20, 40)
"""How much the brightness changes from one side of the slice to the other."""
LESION_COUNTS = {"mild": (1, 2), "moderate": (3, 5), "severe": (6, 10)}
"""By stage, the fewest and the most on a slice."""

# T2 signal.
_WHITE = 1.0
_GREY = 1.35
_LESION = 2.0
_FLUID = 2.6
_LESION_RADII_MM = (2.0, 5.0)
_PIXEL_MM = (1.0, 1.0)


@dataclass(frozen=True)
class Brain:
    """How one brain is simulated. `stage` is None for a healthy one."""

    noise_percent: int
    nonuniformity_percent: int
    stage: str | None

    @property
    def conditions(self) -> tuple[str, str, str]:
        """Its noise, non-uniformity and stage, in words."""
        return (
            f"noise {self.noise_percent}%",
            f"non-uniformity {self.nonuniformity_percent}%",
            self.stage or "healthy",
        )


def brains() -> list[Brain]:
    """One for each noise, non-uniformity and stage, and as many healthy ones."""
    stages = [*LESION_COUNTS, *[None] * len(LESION_COUNTS)]
    return [Brain(*each) for each in product(NOISE_PERCENTS, NONUNIFORMITY_PERCENTS, stages)]


def simulated_dataset(
    method: str, describe: Callable[[Picture], np.ndarray], seed: int, progress: Progress
) -> Dataset:
    """Every slice of all `brains`. A row's group is the index of its brain."""
    every = brains()
    rng = np.random.default_rng(seed)
    vectors = []
    areas = []
    groups = []
    for number, brain in enumerate(every):
        for picture in pictures(brain, rng):
            vectors.append(describe(picture))
            areas.append(picture.mask.mean())
            groups.append(number)
        progress((number + 1) / len(every))
    return Dataset(
        key=Sequence.T2,
        classes=(NONE, LESION),
        vectors={method: np.array(vectors)},
        codes=np.array([int(every[group].stage is not None) for group in groups]),
        groups=np.array(groups),
        subjects=tuple(f"simulated {number + 1}" for number in range(len(every))),
        scans=np.array(groups),
        areas=np.array(areas),
        profiles=np.empty((len(groups), 0)),
        left_out=0,
    )


def pictures(brain: Brain, rng: np.random.Generator) -> Iterator[Picture]:
    """The brain's central axial slices, upwards. Unless it is healthy, each has a lesion."""
    field_angle = rng.uniform(0, 2 * np.pi)
    for signal, white_matter, inside in _anatomy():
        if brain.stage:
            signal = signal + _lesion_share(white_matter, brain.stage, rng) * np.maximum(_LESION - signal, 0)
        field = 1 + brain.nonuniformity_percent / 100 * _ramp(signal.shape, field_angle)
        real, imaginary = rng.normal(0, brain.noise_percent / 100 * _FLUID, (2, *signal.shape))
        yield brain_picture(np.hypot(signal * field + real, imaginary), inside, _PIXEL_MM)


@cache
def _anatomy() -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """For each slice, the (row, column) healthy signal, and the masks of white matter and of the brain.

    As in BrainWeb, every brain is this one.
    """
    with np.load(TISSUE_MAPS) as maps:
        grey = maps["grey"] / 100
        white = maps["white"] / 100
        inside = maps["inside"]
    # The maps are a mean of many heads, so their edges are sharpened into one head's.
    tissue = np.clip((grey + white - 0.5) / 0.36, 0, 1)
    greyness = np.clip(0.5 + 1.6 * (grey - white), 0, 1)
    solid = _WHITE + greyness * (_GREY - _WHITE)
    return list(zip(_FLUID + tissue * (solid - _FLUID), white > 0.9, inside, strict=True))


def _lesion_share(white_matter: np.ndarray, stage: str, rng: np.random.Generator) -> np.ndarray:
    """From 0 to 1: soft-edged ellipses, each centred in the white matter."""
    fewest, most = LESION_COUNTS[stage]
    share = np.zeros(white_matter.shape)
    for row, column in rng.choice(np.argwhere(white_matter), rng.integers(fewest, most + 1)):
        radii = rng.uniform(*_LESION_RADII_MM, 2)
        share[ellipse(row, column, radii[0], radii[1], share.shape, rotation=rng.uniform(0, np.pi))] = 1
    return ndimage.gaussian_filter(share, 0.7)


def _ramp(shape: tuple[int, ...], angle: float) -> np.ndarray:
    """A plane through 0 that rises by 1 across the slice, in the direction of `angle`."""
    rows, columns = (np.linspace(-0.5, 0.5, size) for size in shape)
    return np.sin(angle) * rows[:, None] + np.cos(angle) * columns
