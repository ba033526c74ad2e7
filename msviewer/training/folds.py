"""Stratified folds that keep each patient whole."""

import numpy as np


def assign_folds(codes: np.ndarray, groups: np.ndarray, fold_count: int, seed: int) -> np.ndarray:
    """The fold of each row, from 0, for (row,) class indices and groups. No fold is empty.

    Each group goes to the fold that has least of its classes. scikit-learn's `StratifiedGroupKFold` gives
    the same folds for every seed when no two patients are alike, which would make repeats idle.
    """
    members = np.unique(groups, return_inverse=True)[1]
    shares = np.zeros((members.max() + 1, codes.max() + 1))
    np.add.at(shares, (members, codes), 1 / np.bincount(codes)[codes])
    loads = np.zeros((min(fold_count, len(shares)), shares.shape[1]))
    folds = np.empty(len(shares), int)
    # Roughly the largest first, so that the small ones can even things out.
    sizes = shares.sum(axis=1) * np.random.default_rng(seed).lognormal(0, 0.5, len(shares))
    for group in np.argsort(-sizes):
        folds[group] = np.lexsort((loads.sum(axis=1), loads @ shares[group]))[0]
        loads[folds[group]] += shares[group]
    return folds[members]


def folds_by_image(codes: np.ndarray, fold_count: int, seed: int) -> np.ndarray:
    """As `assign_folds`, but as the papers split: with no regard for patients or near-duplicates."""
    return assign_folds(codes, np.arange(len(codes)), fold_count, seed)


def sides_tested(folds: np.ndarray) -> list[np.ndarray]:
    """For each of the (row,) `folds`, the bool mask of its rows."""
    return [folds == fold for fold in np.unique(folds)]


def leaked_share(groups: np.ndarray, tests: list[np.ndarray]) -> float:
    """The share of the tested rows whose group is also on their training side."""
    leaked = np.concatenate([np.isin(groups[test], groups[~test]) for test in tests])
    return float(leaked.mean())
