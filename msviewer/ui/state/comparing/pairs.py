"""Which question a drop asks of `msviewer.studies`, given what was open before it."""

from msviewer.studies import Match, Pairing, Study, choose_prior, likely_pair, pair_of
from msviewer.studies.identity import known_id
from msviewer.ui.state.opening.entries import Entries, Entry
from msviewer.ui.state.opening.titles import is_sample


def patients_studies(entries: Entries) -> list[Study]:
    """The open studies less the simulated sample, which names no one and so could pass for anyone's visit."""
    return [study for study in entries.studies if not is_sample(entries.of(study.series[0]))]


def pair_for_drop(entries: Entries, dropped: list[Entry], asked_about: Entry | None) -> Pairing | None:
    """The two studies to offer for comparing. `asked_about` is a scan whose prior the reader was to drop."""
    if all(map(is_sample, dropped)):
        return None
    studies = patients_studies(entries)
    new = list(dict.fromkeys(map(entries.study_of, dropped)))
    if together := likely_pair(new):
        latest_earlier = choose_prior(together.current, studies) if together.beyond_doubt else None
        return latest_earlier or together

    study = entries.study_of(entries.likeliest_flair(dropped))
    if asked_about and study.is_volume and asked_about.series not in study.series:
        return pair_of(study, entries.study_of(asked_about))
    own = choose_prior(study, studies, or_later=True)
    if own and own.identity.match is Match.SAME:
        return own

    in_turn = likely_pair(studies)
    if in_turn and study in (in_turn.prior, in_turn.current) and not _is_next_patient(in_turn):
        return in_turn
    return None


def _is_next_patient(pairing: Pairing) -> bool:
    """Whether two studies opened in turn are plainly two people's. A conflict under one ID is not plain."""
    prior_id, current_id = known_id(pairing.prior.details), known_id(pairing.current.details)
    return pairing.identity.match is Match.CONFLICT and not (prior_id and prior_id == current_id)
