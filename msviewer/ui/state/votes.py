"""Votes in words."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from msviewer.lesions.findings import Findings
from msviewer.methods.reading import LESION, NONE, UNSUPPORTED, VOTE_THRESHOLD, Judgement, shown_vote
from msviewer.words import counted

_VERDICT_WORDS = {LESION: "Lesion seen", NONE: "None seen", UNSUPPORTED: "Unsupported"}


@dataclass(frozen=True)
class Summary:
    """A whole scan in a few words, for the list."""

    text: str
    flagged: bool = False


def verdict_words(verdict: str) -> str:
    return _VERDICT_WORDS.get(verdict, verdict)


def sees_lesion(vote: float) -> bool:
    return vote >= VOTE_THRESHOLD


def percent(vote: float) -> int:
    return round(100 * shown_vote(vote))


def is_flagged(judgement: Judgement) -> bool:
    """Whether any voter sees a lesion."""
    return judgement.verdict == LESION or any(map(sees_lesion, judgement.votes.values()))


def dissenter(votes: Mapping[str, float]) -> str | None:
    """The voter whom the other two outvote."""
    calls = {voter: sees_lesion(vote) for voter, vote in votes.items()}
    alone = [voter for voter, call in calls.items() if list(calls.values()).count(call) == 1]
    return alone[0] if len(alone) == 1 and len(calls) > 1 else None


def summarise(judgements: Iterable[Judgement], findings: Findings | None) -> Summary:
    verdicts = [judgement.verdict for judgement in judgements]
    if len(verdicts) == 1:
        return Summary(verdict_words(verdicts[0]), verdicts[0] == LESION)
    if findings and findings.lesions:
        return Summary(f"{counted(len(findings.lesions), 'lesion')} seen", True)
    if LESION in verdicts:
        return Summary(f"Seen on {counted(verdicts.count(LESION), 'slice')}", True)
    return Summary(verdict_words(NONE if NONE in verdicts else UNSUPPORTED))
