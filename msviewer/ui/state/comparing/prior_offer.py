"""The offer of a prior for the scan on screen, from what is open, beside it on disk, or known elsewhere."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

from msviewer.progress import Progress
from msviewer.scans import Series
from msviewer.studies import Match, Pairing, Study, choose_prior, studies_of
from msviewer.ui.state.comparing.follow_up import FollowUp
from msviewer.ui.state.comparing.nearby import is_same_visit, series_nearby, whole_study
from msviewer.ui.state.events import Event, Watched
from msviewer.ui.state.opening.entries import Entries, Entry
from msviewer.ui.state.opening.library import Library
from msviewer.ui.state.opening.titles import is_sample
from msviewer.ui.state.worker import JobSlot, Worker


@dataclass(frozen=True)
class PriorSource:
    """A place to look for priors.

    Attributes:
        where: in words, such as "in the worklist".
        find: gives series among which `choose_prior` may find a study's prior. It runs in a worker.
    """

    where: str
    find: Callable[[Study, Progress], Iterable[Series]]


@dataclass(frozen=True)
class Offer:
    """A prior, and where it was found."""

    pairing: Pairing
    where: str


class PriorOffer:
    """Looks for a prior once the scan's first image is on screen. Nothing is opened until it is accepted."""

    def __init__(
        self, worker: Worker, entries: Entries, library: Library, follow_up: FollowUp, painted: Watched[bool]
    ) -> None:
        self.sources = [PriorSource("beside this scan", series_nearby)]
        self._entries, self._library, self._follow_up, self._painted = entries, library, follow_up, painted
        self._searching = JobSlot(worker)
        self._offers: dict[Entry, Offer | None] = {}  # None where there is none, or it was turned down
        self._found = Event()
        self.changed = Event.any_of(self._found, follow_up.changed)
        library.current_ready.connect(self._search)
        painted.changed.connect(self._search)
        entries.changed.connect(self._offers.clear)

    @property
    def offer(self) -> Offer | None:
        """For the scan on screen, unless that is one of a pair already."""
        scan = self._library.current
        return None if scan is None or self._is_paired(scan.entry) else self._offers.get(scan.entry)

    def compare(self) -> None:
        """Take the offer if there is one; else go into the comparison or out of it."""
        offer, scan = self.offer, self._library.current
        if not (offer and scan):
            self._follow_up.toggle()
            return
        own, pairing = self._entries.study_of(scan.entry), offer.pairing
        wanted = [*pairing.prior.series, *(() if own.is_volume else pairing.current.series)]
        already_open = {entry.series for entry in self._entries.all}
        self._entries.add(series for series in wanted if series not in already_open)

        current = scan.entry if own.is_volume else self._entries.of(pairing.current.choice.series)
        prior = self._entries.of(pairing.prior.choice.series)
        self._follow_up.set_pair(prior, current, guessed=[prior])
        if pairing.beyond_doubt:
            self._follow_up.start()

    def decline(self) -> None:
        if scan := self._library.current:
            self._take(scan.entry, None)

    def _is_paired(self, entry: Entry) -> bool:
        follow_up = self._follow_up
        return follow_up.prior is not None and entry in (follow_up.prior, follow_up.current)

    def _search(self) -> None:
        self._searching.cancel()
        scan = self._library.current
        if not (scan and self._painted.value) or scan.entry in self._offers or self._is_paired(scan.entry):
            return
        study = self._entries.study_of(scan.entry)
        if (study.is_volume or study.is_dicom) and not (is_sample(scan.entry) or scan.entry.is_glimpse):
            work = partial(_best_offer, study, self._entries.studies, tuple(self.sources))
            self._searching.submit(work, partial(self._take, scan.entry))

    def _take(self, entry: Entry, offer: Offer | None) -> None:
        self._offers[entry] = offer
        self._found.emit()


def _best_offer(
    study: Study, open_studies: list[Study], sources: Sequence[PriorSource], progress: Progress
) -> Offer | None:
    """The latest prior that any source has; of equals, one that is open."""
    offers = []
    if (pairing := choose_prior(study, open_studies)) and pairing.beyond_doubt:
        offers.append(Offer(pairing, "among the open scans"))
    for source in sources:
        found = studies_of(source.find(study, progress))
        own = whole_study(study, found)
        pairing = choose_prior(own, [each for each in found if not is_same_visit(each, own)])
        # Files without identifiers are put as a question, but DICOM must say that it is one patient.
        if pairing and (
            pairing.beyond_doubt or (not own.is_dicom and pairing.identity.match is Match.UNKNOWN)
        ):
            offers.append(Offer(pairing, source.where))
    return max(offers, key=lambda offer: offer.pairing.prior.date, default=None)
