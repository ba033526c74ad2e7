"""How each voter came to its vote: in one sentence, and as a page of charts."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from PySide6.QtWidgets import QWidget

from msviewer.methods.explanation import Explanation
from msviewer.methods.reading import VOTER_TITLES, disputed
from msviewer.ui.panels.charts import RULE_LOOKS, Bars, Memberships, StatePath, readable
from msviewer.ui.state.analysing.votes import percent, sees_lesion
from msviewer.ui.state.screen.captions import number
from msviewer.ui.widgets import label

_MOST_TIMES_AS_LIKELY = 1000


class Workings(NamedTuple):
    """One voter's. `title` names what its `page` shows."""

    title: str
    summary: Callable[[Explanation], str]
    page: Callable[[Explanation], list[QWidget]]


def _anfis_summary(explanation: Explanation) -> str:
    rule = explanation.anfis.rules[0]
    vote = percent(rule.probability)
    return f"Rule {rule.number} fits best, with {rule.strength:.0%} of the weight, and votes {vote}%."


def _anfis_page(explanation: Explanation) -> list[QWidget]:
    rules = explanation.anfis.rules[: len(RULE_LOOKS)]
    parts: list[QWidget] = []
    for rule, (colour, _, stroke) in zip(rules, RULE_LOOKS, strict=False):
        figures = f"weight {rule.strength:.0%}, vote {percent(rule.probability)}%"
        heading = label(f"Rule {rule.number} {stroke}  {figures}")
        heading.setStyleSheet(f"color: {colour}; font-weight: bold")
        parts += [heading, label(readable(rule.text), wrap=True)]
    curves = Memberships(explanation.anfis.inputs, [rule.number for rule in rules])
    note = _note("Each rule's membership curves. The white line is this case.")
    return [*parts, note, curves, *_reason_weights(explanation, "anfis")]


def _hmm_summary(explanation: Explanation) -> str:
    gap = explanation.hmm.log_likelihood_lesion - explanation.hmm.log_likelihood_none
    ratio = np.exp(min(abs(gap), np.log(2 * _MOST_TIMES_AS_LIKELY)))
    times = f"over {_MOST_TIMES_AS_LIKELY}" if ratio > _MOST_TIMES_AS_LIKELY else number(round(ratio, 1))
    likelier = f"This pattern is {times} times as likely {'with' if gap > 0 else 'without'} a lesion"
    # The vote also weighs how common lesions were in training.
    is_enough = (gap > 0) == sees_lesion(explanation.votes["hmm"])
    return f"{likelier}." if is_enough else f"{likelier}: too little to tip its vote."


def _hmm_page(explanation: Explanation) -> list[QWidget]:
    hmm = explanation.hmm
    likelihoods = {"Lesion model": hmm.log_likelihood_lesion, "No-lesion model": hmm.log_likelihood_none}
    steps = (f"Step {at}: {readable(', '.join(names))}" for at, names in enumerate(hmm.steps, 1))
    return [
        _note(f"The symbol at each step (one of {hmm.symbol_count}), on the likeliest path of states"),
        StatePath(hmm),
        _note("\n".join(steps)),
        label(f"{_hmm_summary(explanation)} Log-likelihoods:", wrap=True),
        Bars(likelihoods, signed=False),
        *_reason_weights(explanation, "hmm"),
    ]


def _hybrid_summary(explanation: Explanation) -> str:
    votes = explanation.votes
    if disputed(votes):
        follows_anfis = sees_lesion(votes["anfis"]) == sees_lesion(votes["hybrid"])
        return f"The two disagree, and it sides with {'ANFIS' if follows_anfis else 'the HMM'}."
    return "It weighs the other two, which agree."


def _hybrid_page(explanation: Explanation) -> list[QWidget]:
    hybrid, pulls = explanation.hybrid, {}
    for voter, weight in hybrid.weights.items():
        log_odds = hybrid.inputs[voter]
        pulls[f"{VOTER_TITLES[voter]}  {weight:.2f} \N{MULTIPLICATION SIGN} {log_odds:+.2f}"] = (
            weight * log_odds
        )
    pulls["Bias"] = hybrid.bias
    return [
        label("Each voter's log-odds, times its weight. Bars to the right speak for a lesion.", wrap=True),
        Bars(pulls | {"Sum": sum(pulls.values())}, signed=True),
        _note(f"The sum gives the vote of {percent(explanation.votes['hybrid'])}%."),
        *_reason_weights(explanation, "hybrid"),
    ]


def _reason_weights(explanation: Explanation, voter: str) -> list[QWidget]:
    usual = f"A case that is usual in every way gets {percent(explanation.usual_votes[voter])}%."
    weights = {reason.words: reason.weight for reason in explanation.reasons[voter]}
    if not weights:
        return [_note(usual)]
    return [
        label(f"{usual} What each reason adds to the log-odds here:", wrap=True),
        Bars(weights, signed=True),
    ]


def _note(text: str) -> QWidget:
    return label(text, "quiet", wrap=True)


WORKINGS = {
    "anfis": Workings("Rules and membership plots", _anfis_summary, _anfis_page),
    "hmm": Workings("State path and likelihoods", _hmm_summary, _hmm_page),
    "hybrid": Workings("Weights", _hybrid_summary, _hybrid_page),
}
