import json

import numpy as np
import pytest
from scipy.special import expit

from msviewer.methods.reading import VOTERS
from msviewer.methods.voters import Voters

BRIGHT = {"peak_brightness": 900.0, "size": 3.0, "edge": 0.0, "depth": 0.0}
DIM = BRIGHT | {"peak_brightness": 400.0}


@pytest.fixture(scope="module")
def voters():
    rng = np.random.default_rng(0)
    labels = rng.random(300) < 0.4
    values = np.column_stack(
        [rng.normal(500 + 250 * labels, 80), rng.lognormal(1, 1, 300), *rng.normal(size=(2, 300))]
    )
    rows = [dict(zip(BRIGHT, row, strict=True)) for row in values]
    steps = [(name,) for name in BRIGHT]
    return Voters.fit(rows, labels, np.arange(300) % 3, ("size", "peak_brightness"), steps, True, 0)


def test_each_voter_votes_and_survives_json(voters):
    bright, dim = voters.votes([BRIGHT, DIM])
    assert all(bright[voter] > 0.8 > 0.2 > dim[voter] for voter in VOTERS)
    assert Voters.from_dict(json.loads(json.dumps(voters.to_dict()))).votes([DIM])[0] == pytest.approx(dim)
    assert voters.votes([]) == []


def test_the_explanation_adds_up_to_the_votes(voters):
    why = voters.explain(BRIGHT)
    assert why.votes == pytest.approx(voters.votes([BRIGHT])[0])
    total = why.hybrid.bias + sum(
        weight * why.hybrid.inputs[name] for name, weight in why.hybrid.weights.items()
    )
    assert expit(total) == pytest.approx(why.votes["hybrid"])
    assert why.hmm.log_likelihood_lesion > why.hmm.log_likelihood_none
    assert len(why.hmm.symbols) == len(why.hmm.state_path) == 4
    assert sum(rule.strength for rule in why.anfis.rules) == pytest.approx(1)
    assert "peak brightness is" in why.anfis.rules[0].text
    assert why.anfis.rules[0].text.endswith("lesion seen")


def test_membership_curves_are_in_the_features_own_units(voters):
    for features in (BRIGHT | {"peak_brightness": 700.0}, BRIGHT | {"peak_brightness": 1e6}):
        brightness = voters.explain(features).anfis.inputs[1]
        assert (
            brightness.positions[0]
            < features["peak_brightness"]
            == brightness.value
            < brightness.positions[-1]
        )
        for membership in brightness.memberships:
            on_curve = np.interp(brightness.value, brightness.positions, membership.curve)
            assert on_curve == pytest.approx(membership.degree, abs=0.02)
