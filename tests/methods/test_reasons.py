"""The reasons are checked against the voters themselves, so they hold for any weights."""

import numpy as np
import pytest
from scipy.special import logit

from msviewer.classifiers.scaling import NormalScores
from msviewer.methods.explanation import Reason
from msviewer.methods.phrases import phrases_of
from msviewer.methods.reading import VOTERS, disputed
from msviewer.methods.reasons import in_words
from msviewer.methods.registry import load_model
from msviewer.methods.voters import Voters
from tests.methods.test_format_1 import FROZEN

PLAQUE = {"brightness": 2.1, "ventricle_distance": 1.5, "asymmetry": 1.0, "wall_sharpness": 1.5}


@pytest.fixture(scope="module")
def voters():
    """Their lesions are bright, close to a ventricle, on one side only, and sharp."""
    rng = np.random.default_rng(0)
    labels = rng.random(400) < 0.5
    means = np.where(labels[:, None], [1.8, 5, 0.6, 0.5], [1.4, 8, 0.3, -0.5])
    values = rng.normal(means, [0.3, 2, 0.25, 0.8])
    rows = [dict(zip(PLAQUE, row, strict=True)) for row in values]
    return Voters.fit(
        rows, labels, np.arange(400) % 3, list(PLAQUE), [[name] for name in PLAQUE], max_rules=1
    )


@pytest.fixture
def usual(voters):
    return dict(zip(voters.names, voters.hybrid.hmm_.scaling_.medians(), strict=True))


def voters_of(folder):
    voters = load_model(folder).voters
    return list(voters.by_sequence.values()) if hasattr(voters, "by_sequence") else [voters]


@pytest.mark.parametrize("folder", ["lesion", "texture", FROZEN / "lesion", FROZEN / "texture"])
def test_changing_the_named_input_moves_that_voters_vote_the_way_that_was_said(folder):
    rng = np.random.default_rng(0)
    for voters in voters_of(folder):
        knots = dict(zip(voters.names, voters.hybrid.hmm_.scaling_.values, strict=True))
        cases = [{name: rng.choice(values) for name, values in knots.items()} for _ in range(5)]
        named = set()
        for case, own, reasons in zip(cases, voters.votes(cases), voters.reasons(cases), strict=True):
            for voter, reason in ((name, each) for name in VOTERS for each in reasons[name]):
                halfway = {name: (case[name] + usual) / 2 for name, usual in reason.usual.items()}
                moved = [votes[voter] for votes in voters.votes([case | halfway, case | reason.usual])]
                falls = (own[voter] - np.array(moved)) * (1 if reason.for_lesion else -1)
                assert falls[0] >= 0
                assert falls[1] > 0
                assert logit(own[voter]) - logit(moved[1]) == pytest.approx(reason.weight, abs=1e-4)
                named.add(voter)
        assert named == set(VOTERS)


@pytest.mark.parametrize(
    ("name", "value", "said"),
    [
        ("brightness", 2.1, "For: bright."),
        ("brightness", 1.1, "Against: hardly brighter than white matter."),
        ("ventricle_distance", 1.5, "For: touches the ventricle."),
        ("ventricle_distance", 4.0, "For: near the ventricle."),
        ("ventricle_distance", 10.0, "Against: mostly away from the ventricles."),
        ("asymmetry", 1.0, "For: nothing like it on the other side."),
        ("asymmetry", 0.0, "Against: the other side is as bright."),
        ("wall_sharpness", 1.5, "For: high wall sharpness."),
    ],
)
def test_what_sets_a_case_apart_is_told_in_a_radiologists_words(voters, usual, name, value, said):
    (reasons,) = voters.reasons([usual | {name: value}])
    assert [in_words(reasons[voter]) for voter in VOTERS] == [said] * 3


def test_nothing_is_said_of_an_other_side_that_was_not_seen(voters):
    unknown = phrases_of("asymmetry").stand_in
    shifted = voters.to_dict()
    knots = shifted["hybrid"]["hmm"]["scaling"]["values"]
    knots[2] = [value + 0.3 for value in knots[2]]  # so that the stand-in is far from usual
    cases = [PLAQUE | {"asymmetry": unknown}, PLAQUE | {"asymmetry": unknown + 0.01}]
    unseen, seen = Voters.from_dict(shifted).reasons(cases)
    assert "other side" in in_words(seen["hmm"])
    assert "other side" not in in_words(unseen["hmm"])


def test_a_usual_case_has_no_reasons_and_gets_the_usual_votes(voters, usual):
    assert voters.explain(usual).reasons == dict.fromkeys(VOTERS, ())
    assert voters.explain(PLAQUE).usual_votes == pytest.approx(voters.votes([usual])[0])


def test_the_usual_value_is_the_median_also_of_an_input_that_is_mostly_one_value():
    noise = np.random.default_rng(0).normal(size=(1001, 1))
    columns = np.hstack([np.clip(noise, low, high) for low in (-9, -0.3, 0.3) for high in (0.4, 1, 9)])
    columns = np.hstack([columns, -columns, noise > 0.1, noise > -0.1, 0 * noise])
    assert NormalScores.fit(columns).medians() == pytest.approx(np.median(columns, axis=0))


def test_a_texture_has_the_same_words_for_a_region_and_at_every_angle():
    names = ("texture_entropy", "entropy_0°", "entropy_135°")
    assert {phrases_of(name).high for name in names} == {"irregular texture"}


def test_the_sentence_begins_with_the_side_that_weighs_most():
    reasons = [Reason("lies in cortex", {}, -2), Reason("bright", {}, 1), Reason("tiny", {}, -0.5)]
    assert in_words(reasons) == "Against: lies in cortex, tiny. For: bright."


def test_only_anfis_against_the_hmm_is_a_dispute():
    assert disputed({"anfis": 0.5, "hmm": 0.49, "hybrid": 0.1})
    assert not disputed({"anfis": 0.6, "hmm": 0.9, "hybrid": 0.4})
    assert not disputed({})
