from collections import Counter

import numpy as np
import pytest

from msviewer.training.experiments import simulated
from msviewer.training.experiments.simulated import Brain


def first_slice(brain):
    return next(simulated.pictures(brain, np.random.default_rng(0)))


def test_there_are_as_many_slices_as_in_the_paper():
    slices = len(list(simulated.pictures(Brain(0, 0, None), np.random.default_rng(0))))
    with_lesions = Counter(brain.stage is not None for brain in simulated.brains())
    assert (with_lesions[True] * slices, with_lesions[False] * slices) == (1080, 1080)


def test_lesions_are_bright_and_grow_with_the_stage():
    healthy = first_slice(Brain(0, 0, None)).image
    mild, severe = (first_slice(Brain(0, 0, stage)).image - healthy for stage in ("mild", "severe"))
    pixel_mm2 = (200 / 256) ** 2
    assert 7 < np.count_nonzero(mild > 0.2) * pixel_mm2 < np.count_nonzero(severe > 0.2) * pixel_mm2 / 2
    assert mild.min() > -0.05


def test_noise_is_as_strong_as_it_is_named():
    clean = first_slice(Brain(0, 0, None))
    tissue = clean.mask & (clean.image < 0.6)
    weak, strong = (
        (first_slice(Brain(noise, 0, None)).image - clean.image)[tissue].std() for noise in (1, 3)
    )
    assert strong / weak == pytest.approx(3, rel=0.1)
