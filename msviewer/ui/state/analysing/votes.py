"""Votes in words."""

from collections.abc import Iterable, Mapping

from msviewer.lesions.findings import Findings
from msviewer.methods.reading import (
    LESION,
    NONE,
    UNSUPPORTED,
    VOTE_THRESHOLD,
    Judgement,
    disputed,
    shown_vote,
    unseen_remarks,
)
from msviewer.methods.tiles import Tile
from msviewer.pipeline.analysis import Analysis
from msviewer.scans import Scan
from msviewer.ui.state.opening.entries import Summary
from msviewer.words import counted

MASS_SEEN = "Mass-like lesion"
_VERDICT_WORDS = {LESION: "Lesion seen", NONE: "None seen", UNSUPPORTED: "Unsupported"}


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


def disputed_slices(findings: Findings | None, judgements: Mapping[int, Judgement]) -> set[int]:
    """Where ANFIS and the HMM disagree: on a region, at its largest slice; without findings, on the slice."""
    if findings is None:
        return {index for index, judgement in judgements.items() if disputed(judgement.votes)}
    return {region.focus[0] for region in (*findings.lesions, *findings.doubtful) if disputed(region.votes)}


def summarise(judgements: Iterable[Judgement], analysis: Analysis) -> Summary:
    """A whole scan in a few words."""
    judgements = list(judgements)
    verdicts = [judgement.verdict for judgement in judgements]
    lesions = analysis.findings.lesions if analysis.findings else ()
    if len(verdicts) == 1:
        tile = Tile.of(analysis.stack, analysis.findings, judgements[0])
        return Summary(verdict_words(verdicts[0]), verdicts[0] == LESION, tile)
    if any(lesion.mass_like for lesion in lesions):
        return Summary(MASS_SEEN, flagged=True)
    if lesions:
        return Summary(f"{counted(len(lesions), 'lesion')} seen", flagged=True)
    if LESION in verdicts:
        return Summary(f"Seen on {counted(verdicts.count(LESION), 'slice')}", flagged=True)
    if NONE in verdicts:
        return Summary(none_seen(analysis.stack.scan, analysis.findings))
    return Summary(verdict_words(UNSUPPORTED))


def none_seen(scan: Scan, findings: Findings | None) -> str:
    """The words for no lesion, which speak only of what was looked at."""
    return "None in the part seen" if unseen_remarks(scan, findings) else verdict_words(NONE)
