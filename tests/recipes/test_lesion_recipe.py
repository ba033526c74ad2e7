from pathlib import Path

import numpy as np
import pytest
from sklearn.calibration import calibration_curve

from msviewer.anatomy.structures import Structure
from msviewer.scans.sequence import Sequence
from msviewer.training.lesion.tissues import STRUCTURE_OF, Tissue
from recipes.lesion.calibration import reliability
from recipes.lesion.contrast import paint
from recipes.lesion.label_maps import heads_to_paint
from recipes.lesion.recipe import FOLDS, Recipe


def test_each_left_out_site_lies_in_one_fold(shared):
    recipe = Recipe(shared, Path("unused"))
    folds = {
        site: {recipe.fold_of[r.subject] for r in recipe.corpus.rows if r.site == site}
        for site in {r.site for r in recipe.corpus.rows}
    }
    assert folds == {"ljubljana": {0}, "mslesseg": {1}, "ms3seg": set(range(FOLDS)), "": set(range(FOLDS))}


def test_a_label_map_gets_every_structure_and_its_variants_in_their_places(shared):
    rng = np.random.default_rng(0)
    head = heads_to_paint(shared / "heads" / "head-07.nii.gz", rng)[1]
    assert set(STRUCTURE_OF[np.unique(head.tissues)]) == set(Structure)

    def centre(tissue):
        return np.argwhere(head.tissues == tissue).mean(0)

    assert centre(Tissue.CAP)[1] < centre(Tissue.THALAMUS)[1] - 25 < centre(Tissue.HORN_TIP)[1] - 60
    assert centre(Tissue.CORPUS_CALLOSUM)[0] > centre(Tissue.THALAMUS)[0] > centre(Tissue.CEREBELLUM)[0]
    assert abs(head.midline.offset_mm(centre(Tissue.SEPTUM))) < 2
    flairs = np.array([paint(Sequence.FLAIR, rng) for _ in range(50)])
    assert flairs[:, Tissue.CAP].max() > 1.6  # as bright as a lesion


def test_calibration_is_measured_as_scikit_learn_does():
    rng = np.random.default_rng(0)
    votes = rng.random(20_000)
    overconfident = rng.random(len(votes)) < votes**2
    measured = reliability(votes, overconfident)
    share_true, mean_vote = calibration_curve(overconfident, votes, n_bins=10)
    assert measured["share_true"] == pytest.approx(share_true, abs=1e-3)
    assert measured["mean_vote"] == pytest.approx(mean_vote, abs=1e-3)
    assert measured["error"] == pytest.approx(1 / 6, abs=0.01)  # the integral of v - v²
