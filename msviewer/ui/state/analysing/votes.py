"""Votes in words."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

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

if TYPE_CHECKING:  # `review` imports much of scipy, which would delay the first image
    from msviewer.review.state import Review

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
        return _lone_slice(judgements[0], analysis)
    if any(lesion.mass_like for lesion in lesions):
        return Summary(MASS_SEEN, flagged=True)
    if lesions:
        return Summary(f"{counted(len(lesions), 'lesion')} seen", flagged=True)
    if LESION in verdicts:
        return Summary(f"Seen on {counted(verdicts.count(LESION), 'slice')}", flagged=True)
    if NONE in verdicts:
        return Summary(none_seen(analysis.stack.scan, analysis.findings))
    return Summary(verdict_words(UNSUPPORTED))


def _lone_slice(judgement: Judgement, analysis: Analysis) -> Summary:
    findings = analysis.findings
    tile = Tile.of(analysis.stack, findings, judgement)
    if findings and any(lesion.mass_like for lesion in findings.lesions):
        return Summary(MASS_SEEN, True, tile)
    if judgement.verdict == NONE:
        return Summary(none_seen(analysis.stack.scan, findings), False, tile)
    return Summary(verdict_words(judgement.verdict), judgement.verdict == LESION, tile)


def none_seen(scan: Scan, findings: Findings | None) -> str:
    """The words for no lesion, which speak only of what was looked at."""
    return "None in the part seen" if unseen_remarks(scan, findings) else verdict_words(NONE)


def corrected_summary(review: "Review") -> Summary | None:
    """A scan after the reader's edits; None where the models' own summary still holds."""
    if not review.assessed:
        return None
    if review.reviewed:
        state = "signed" if review.edits.signature else "reviewed"
    elif review.edits.marks:
        state = "edited"
    elif any(item.for_growth for item in review.items):
        state = "compared"
    else:
        return None
    if review.mass_like:
        seen = MASS_SEEN
    elif review.counted:
        seen = f"{len(review.counted)} seen"
    elif not review.basis.analysed:
        seen = "Not searched"
    else:
        seen = none_seen(review.basis.stack.scan, review.basis.findings)
    return Summary(f"{seen}, {state}", flagged=bool(review.counted))
