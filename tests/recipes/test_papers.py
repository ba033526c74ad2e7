from pathlib import Path

import numpy as np

from msviewer.training.dataset import Dataset
from msviewer.training.recipes import TextureRecipe
from msviewer.training.request import Request
from msviewer.training.slice_trainer import measure
from recipes import papers


def test_the_page_puts_every_method_on_the_lesion_models_folds(monkeypatch):
    codes, groups = np.arange(48) % 2, np.arange(48) // 12
    vectors = np.random.default_rng(0).normal(size=(48, 16)) + 3 * codes[:, None]
    dataset = Dataset(
        "FLAIR",
        ("none", "lesion"),
        {"texture": vectors},
        codes,
        groups,
        tuple("abcd"),
        groups,
        groups,
        vectors,
        0,
    )
    recipe = TextureRecipe(Request(Path(), "texture", folds=2))
    monkeypatch.setattr(papers, "_cards", lambda: {"lesion": {"fold_of": {"a": 0, "b": 1, "c": 1, "d": 0}}})
    results, validation = measure(recipe, dataset)
    results |= papers._further_splits(recipe, dataset, validation.folds[0])
    lesion = {"FLAIR": {"figures": results["controls"]["brain_area"]}}
    first_block = papers._tables({"lesion": lesion, "texture": {"FLAIR": results}}).split("six folds")[0]
    assert "| `lesion` | 0.50" in first_block
    assert "| `texture` | 1.00" in first_block
