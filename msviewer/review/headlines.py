"""The sentences that the window and the reports both say of a review. They claim only what was looked at."""

from collections.abc import Sequence

from msviewer.anatomy.unseen import Unseen
from msviewer.methods.reading import unseen_remarks
from msviewer.remarks import About
from msviewer.review.changes import ChangeItem, Compared, count_of
from msviewer.review.state import Review
from msviewer.review.terms import Trait, Trend
from msviewer.words import counted, listed

_MOST_NAMED = 8
# What is not assessed; one lesion that shows it; several.
_WORDS = {
    Trait.ENHANCING: ("enhancement", "enhancing lesion", "enhancing lesions"),
    Trait.BLACK_HOLE: ("black holes", "black hole", "black holes"),
    Trait.CENTRAL_VEIN: ("central veins", "lesion with a central vein", "lesions with a central vein"),
    Trait.PARAMAGNETIC_RIM: ("paramagnetic rims", "paramagnetic rim lesion", "paramagnetic rim lesions"),
    Trait.CORTICAL: ("cortical lesions", "cortical lesion", "cortical lesions"),
}


def lesions_seen(review: Review) -> str:
    """Such as "3 lesions seen", without a full stop."""
    basis, count = review.basis, len(review.counted)
    if not review.assessed:
        return "This scan was not analysed"
    if basis.findings is None:
        marked = counted(count, "lesion") if count else "none"
        return f"No model searched this scan, and the reader marked {marked}"
    words = f"{counted(count, 'lesion')} seen" if count else "No lesion seen"
    if Unseen.OTHER_SLICES in basis.findings.unseen:
        words += " on this slice"
        if (pane := basis.stack.scan.pane) and pane.has_others:
            words += f", pane {pane.number} of {len(pane.capture.panes)} in a screen capture"
    elif unseen_remarks(basis.stack.scan, basis.findings):
        words += " in the part that was read"
    return f"{words}, read as {basis.sequence} on the reader's word" if basis.told else words


def none_in_a_region(review: Review) -> str:
    """What is said of a region without a counted lesion."""
    basis = review.basis
    if basis.findings is None:
        return "Not searched"
    if Unseen.OTHER_SLICES in basis.findings.unseen:
        return "None on this slice"
    return "None in the part read" if unseen_remarks(basis.stack.scan, basis.findings) else "None seen"


def showing(review: Review, trait: Trait) -> str:
    """Such as "2 enhancing lesions (no. 1 and 4)" or "black holes not assessed"."""
    subject, one, several = _WORDS[trait]
    shown = [str(item.number) for item in review.counted if item.shows(trait)]
    assessed = sum(item.shows(trait) is not None for item in review.counted)
    if not assessed:
        return f"{subject} not assessed"
    words = f"{len(shown)} {several if shown[1:] else one}{_which(shown)}" if shown else f"no {one} seen"
    return words if assessed == len(review.counted) else f"{words}, of {assessed} assessed"


def changes_seen(compared: Compared, changes: Sequence[ChangeItem], review: Review) -> str:
    """Such as "1 new and 2 enlarged lesions" or "No change seen", without a full stop."""
    counts = {trend: count_of(changes, trend) for trend in Trend if trend is not Trend.STABLE}
    grown = [f"{count} {trend}" for trend, count in counts.items() if count and trend.grew]
    lost = [f"{count} {trend}" for trend, count in counts.items() if count and not trend.grew]
    smaller = (each.change for each in changes if each.stands and each.trend is Trend.SMALLER)
    if mixed := sum(change.mixed for change in smaller if change):
        lost[0] += f" ({mixed} with growth at an edge)"
    undecided = [each.label for each in changes if each.awaits_trend]
    part = "" if _is_whole(compared, changes, review) else " in the part that both scans show"

    clauses = []
    if grown:
        is_one = (counts[Trend.ENLARGED] or counts[Trend.NEW]) == 1
        clauses.append(f"{listed(grown)} {'lesion' if is_one else 'lesions'}{part}")
    elif not undecided:
        clauses.append(f"No new or enlarged lesion seen{part}" if lost else f"No change seen{part}")
    if undecided:
        clauses.append(
            f"{counted(len(undecided), 'lesion')} still to be called new or old{_which(undecided)}"
        )
    return "; ".join([*clauses, listed(lost)] if lost else clauses)


def _is_whole(compared: Compared, changes: Sequence[ChangeItem], review: Review) -> bool:
    comparison = compared.comparison
    return (
        comparison.whole
        and all(warning.kind is not About.PRIOR_NOT_SEEN for warning in comparison.warnings)
        and not unseen_remarks(comparison.current.scan, review.basis.findings)
        and not unseen_remarks(comparison.prior.scan, None)
        and all(each.trend or each.in_both_scans for each in changes if each.stands)
    )


def _which(labels: Sequence[str]) -> str:
    return f" (no. {listed(labels)})" if len(labels) <= _MOST_NAMED else ""
