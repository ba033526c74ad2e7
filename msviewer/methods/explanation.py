"""Why each voter voted as it did, as plain values that the window can draw without importing torch."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Reason:
    """One feature that moves one voter's vote.

    Attributes:
        words: such as "touches the ventricle".
        usual: the one or few inputs that it speaks of, each with its median in the model's training.
        weight: how much higher the vote's log-odds are than with these inputs alone made `usual`.
    """

    words: str
    usual: Mapping[str, float]
    weight: float

    @property
    def for_lesion(self) -> bool:
        return self.weight > 0


@dataclass(frozen=True)
class Membership:
    """One fuzzy set of one input: the premise that one rule holds about it.

    Attributes:
        rule: the `Rule.number` that it belongs to.
        label: where it lies among the training values, from "very low" to "very high".
        curve: degree of membership, 0 to 1, at each of `FuzzyInput.positions`.
        degree: degree of membership of `FuzzyInput.value`.
    """

    rule: int
    label: str
    curve: tuple[float, ...]
    degree: float


@dataclass(frozen=True)
class FuzzyInput:
    """One ANFIS input. `value` and the ascending `positions` that span it are in the feature's own units."""

    name: str
    value: float
    positions: tuple[float, ...]
    memberships: tuple[Membership, ...]


@dataclass(frozen=True)
class Rule:
    """One fuzzy rule, applied to this case.

    Attributes:
        number: counted from 1.
        text: such as "If contrast is high and entropy is low, then lesion seen".
        strength: its share of the firing of all rules, 0 to 1.
        probability: the vote if this rule alone fired.
    """

    number: int
    text: str
    strength: float
    probability: float


@dataclass(frozen=True)
class AnfisExplanation:
    """`rules` holds every rule, the strongest first."""

    inputs: tuple[FuzzyInput, ...]
    rules: tuple[Rule, ...]


@dataclass(frozen=True)
class HmmExplanation:
    """The case as a sequence of four symbols.

    Attributes:
        steps: the features that each step is made of.
        symbols: the nearest symbol at each step, from 0 to `symbol_count` - 1.
        state_path: the likeliest hidden state (0 or 1) at each step, in the likelier class's model.
        log_likelihood_lesion, log_likelihood_none: natural logarithms, from each class's model.
    """

    steps: tuple[tuple[str, ...], ...]
    symbols: tuple[int, ...]
    symbol_count: int
    state_path: tuple[int, ...]
    log_likelihood_lesion: float
    log_likelihood_none: float


@dataclass(frozen=True)
class HybridExplanation:
    """The hybrid's vote is logistic(`bias` + the sum of weight times input).

    Attributes:
        weights, inputs: by voter (`anfis`, `hmm`). An input is the log-odds of that voter's vote.
    """

    weights: Mapping[str, float]
    bias: float
    inputs: Mapping[str, float]


@dataclass(frozen=True)
class Explanation:
    """Why one region or slice got its votes.

    Attributes:
        reasons: by voter, the weightiest first.
        usual_votes: those of a case that is usual in every feature, from which the reasons lead away.
    """

    votes: Mapping[str, float]
    reasons: Mapping[str, tuple[Reason, ...]]
    usual_votes: Mapping[str, float]
    anfis: AnfisExplanation
    hmm: HmmExplanation
    hybrid: HybridExplanation
