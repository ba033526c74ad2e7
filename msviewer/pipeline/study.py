"""A study in, an analysis out: which series is read, what the model says, and what the reader stored."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

from msviewer.pipeline.analysis import Analysis, analyse
from msviewer.pipeline.cache import Cache
from msviewer.pipeline.choice import choose_by_pixels, needs_pixels
from msviewer.pipeline.model import LazyModel
from msviewer.pipeline.t1 import T1Reading, read_t1
from msviewer.progress import Progress, no_progress, part_of
from msviewer.review.keys import ScanKey
from msviewer.review.marks import Edits
from msviewer.review.state import Review
from msviewer.review.store import Store
from msviewer.scans import ScanError
from msviewer.scans.captures import PaneSeries
from msviewer.scans.sequence import Sequence
from msviewer.scans.stack import SliceStack
from msviewer.studies import Choice, Role, Study
from msviewer.studies.t1_series import t1_candidates

_LOADED = 0.1  # of the whole work
_FLAIR_READ = 0.7  # where there is a T1 too


@dataclass(frozen=True)
class Options:
    """How studies are analysed.

    Attributes:
        sequence: the user's word on what the scans are. It outweighs a stored review's.
        reviews: where the reader's work is, if it is to be applied. Nothing is written there.
    """

    model: LazyModel
    sequence: Sequence | None = None
    cache: Cache | None = None
    reviews: Store | None = None


@dataclass(frozen=True, eq=False)
class AnalysedStudy:
    """The series that was read, the model's answers, any stored work on it, and what the T1 shows."""

    choice: Choice
    analysis: Analysis
    edits: Edits | None = None
    t1: T1Reading = field(default_factory=T1Reading)

    @cached_property
    def review(self) -> Review:
        """The findings, with the stored work laid over them."""
        return Review(self.analysis.basis.with_t1(self.t1.signs), self.edits or Edits())


def analyse_study(
    study: Study, options: Options, progress: Progress = no_progress, *, t1: bool = True
) -> AnalysedStudy:
    """Read a study's FLAIR. Raises `ScanError`, `ModelError`, `StoreError` and `Cancelled`.

    Args:
        t1: also read its T1 scans, for enhancement and black holes.
    """
    share = _FLAIR_READ if t1 and t1_candidates(study, study.choice) else 1.0
    analysed = _read_flair(study, options, part_of(progress, 0, share))
    if not t1:
        return analysed
    reading = read_t1(study, analysed.choice, analysed.analysis, options.cache, part_of(progress, share, 1))
    return replace(analysed, t1=reading)


def _read_flair(study: Study, options: Options, progress: Progress) -> AnalysedStudy:
    if reviewed := reviewed_choice(study, options.reviews):
        return _analysed(reviewed, options, progress)
    first = None
    if not needs_pixels(study):
        first = _analysed(study.choice, options, progress)
        if not needs_pixels(study, first.analysis):
            return first
    choice = choose_by_pixels(study, options.cache, part_of(progress, 0, 0.4))
    if first and choice.series is first.choice.series:
        return AnalysedStudy(choice, first.analysis, first.edits)
    return _analysed(choice, options, part_of(progress, 0.4, 1))


def _analysed(choice: Choice, options: Options, progress: Progress) -> AnalysedStudy:
    stack = SliceStack.of(choice.series.load(part_of(progress, 0, _LOADED)))
    edits = options.reviews.load(ScanKey(stack)) if options.reviews else None
    told = options.sequence or (edits.sequence if edits else None)
    analysis = analyse(stack, options.model, told, options.cache, part_of(progress, _LOADED, 1))
    return AnalysedStudy(choice, analysis, edits)


def reviewed_choice(study: Study, reviews: Store | None) -> Choice | None:
    """The series that the reader worked on, where there are several, or a screen capture as a whole."""
    choice = study.choice
    if reviews and isinstance(choice.series, PaneSeries):
        whole = choice.series.whole
        edits = reviews.load(ScanKey(SliceStack.of(whole.load())))
        return Choice(whole, choice.role) if edits and (edits.reviewed_at or edits.marks) else None
    if not reviews or not choice.rivals:
        return None
    for series in (choice.series, *choice.rivals):
        with suppress(ScanError):  # said if it is the one that is then chosen
            edits = reviews.load(ScanKey(SliceStack.of(series.load())))
            # A note on a T2 does not make it the scan to report on, but signing it off does.
            has_the_role = study.roles[series] in (choice.role, Role.UNKNOWN)
            if edits and (edits.reviewed_at or (edits.marks and has_the_role)):
                return choice.instead(series, "the reader worked on another")
    return None
