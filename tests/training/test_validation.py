import numpy as np
import pytest
from sklearn import metrics as reference

from msviewer.training import metrics
from msviewer.training.cache import cached
from msviewer.training.folds import assign_folds, folds_by_image, leaked_share, sides_tested
from msviewer.training.validation import held_out_probabilities


@pytest.mark.parametrize("class_count", [2, 4])
def test_figures_match_scikit_learn(class_count):
    rng = np.random.default_rng(0)
    codes = rng.integers(class_count, size=200)
    scores = rng.integers(1, 5, (200, class_count)) + 1.5 * np.eye(class_count)[codes]
    probabilities = scores / scores.sum(axis=1, keepdims=True)
    said, average = probabilities.argmax(axis=1), "binary" if class_count == 2 else "macro"
    ranked = probabilities[:, 1] if class_count == 2 else probabilities
    confusions = reference.multilabel_confusion_matrix(codes, said)[class_count == 2 :]
    expected = {
        "accuracy": reference.accuracy_score(codes, said),
        "balanced_accuracy": reference.balanced_accuracy_score(codes, said),
        "sensitivity": reference.recall_score(codes, said, average=average),
        "specificity": np.mean(confusions[:, 0, 0] / confusions[:, 0].sum(axis=1)),
        "precision": reference.precision_score(codes, said, average=average),
        "f_score": reference.f1_score(codes, said, average=average),
        "auc": reference.roc_auc_score(codes, ranked, multi_class="ovr"),
    }
    assert metrics.figures(codes, probabilities) == pytest.approx(expected, abs=1e-4)


def test_more_slices_of_the_same_patients_do_not_narrow_an_interval():
    rng = np.random.default_rng(0)
    codes, probabilities = np.arange(20) % 2, rng.dirichlet([1, 1], 20)
    copies = np.repeat(np.arange(20), 10)
    few = metrics.figures_with_intervals(codes, probabilities[None], np.arange(20))
    assert few == metrics.figures_with_intervals(codes[copies], probabilities[None, copies], copies)
    assert few["auc"]["low"] < few["auc"]["value"] < few["auc"]["high"]


def test_one_patient_gives_no_interval():
    figures = metrics.figures_with_intervals(np.arange(2), np.eye(2)[None], np.zeros(2))
    assert figures["accuracy"] == {"value": 1, "low": None, "high": None}


def test_a_fold_of_one_class_has_no_auc():
    assert metrics.figures(np.ones(3, int), np.full((3, 2), 0.5))["auc"] is None


def test_folds_keep_patients_whole_spread_the_classes_and_change_with_the_seed():
    groups = np.repeat(np.arange(24), np.arange(5, 29))
    codes = (groups % 4 == 0).astype(int)
    first, second = (assign_folds(codes, groups, 6, seed) for seed in (0, 1))
    assert all(len(set(first[groups == group])) == 1 for group in range(24))
    assert all(set(codes[first == fold]) == {0, 1} for fold in range(6))
    assert reference.adjusted_rand_score(first, second) < 0.8


def test_only_folds_by_image_leak_patients():
    groups = np.arange(60) // 10
    codes = np.arange(60) % 2
    by_image = folds_by_image(codes, 5, 0)
    assert np.bincount(by_image, codes).tolist() == [6] * 5
    assert leaked_share(groups, sides_tested(by_image)) == 1
    assert leaked_share(groups, sides_tested(assign_folds(codes, groups, 5, 0))) == 0
    assert leaked_share(groups, [np.arange(60) < 15]) == pytest.approx(1 / 3)


def test_agreement_matches_scikit_learn():
    rng = np.random.default_rng(0)
    first = rng.integers(3, size=100)
    second = np.where(rng.random(100) < 0.6, first, 3)
    expected = {
        "share": reference.accuracy_score(first, second),
        "kappa": reference.cohen_kappa_score(first, second),
    }
    assert metrics.agreement(first, second) == pytest.approx(expected, abs=1e-4)
    assert metrics.agreement(np.ones(4), np.ones(4)) == {"share": 1, "kappa": None}


def test_each_row_is_answered_by_a_head_that_never_saw_it():
    class Recorder:
        def __init__(self, vectors, codes, groups):
            self.seen = vectors

        def probabilities(self, vectors):
            return np.stack([vectors, np.isin(vectors, self.seen)], axis=1)

    rows = np.arange(12)
    outputs = held_out_probabilities(Recorder, rows[:, None], rows % 2, rows, rows % 3)
    assert outputs[:, 0, 0].tolist() == rows.tolist()
    assert not outputs[:, 1].any()


def test_the_cache_computes_once_and_gets_over_damage(tmp_path):
    calls = []

    def doubled(values):
        def compute():
            calls.append(values)
            return {"result": 2 * np.array(values)}

        return cached(tmp_path, "double-1", [np.array(values)], compute)["result"].tolist()

    assert [doubled([1]), doubled([1]), doubled([2])] == [[2], [2], [4]]
    for path in tmp_path.iterdir():
        path.write_bytes(b"cut")
    assert doubled([1]) == [2]
    assert calls == [[1], [2], [1]]
