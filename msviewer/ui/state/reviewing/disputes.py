"""Going from one disagreement between ANFIS and the HMM to the next."""

from msviewer.methods.reading import disputed
from msviewer.ui.state.analysing.analyst import Analyst
from msviewer.ui.state.notices import Notices
from msviewer.ui.state.reviewing.finding_list import FindingList


def go_to_next_dispute(finding_list: FindingList, analyst: Analyst, notices: Notices) -> None:
    """To a region, leaving only such in the table; with a model that outlines none, to a slice."""
    run = analyst.run
    if finding_list.of_changes:
        notices.hint("Leave the comparison (V) to go through the disputed lesions.")
    elif finding_list.disputed_count:
        finding_list.show_only_disputed(True)
        finding_list.step(1)
    elif analyst.findings:
        notices.hint("ANFIS and the HMM agree on every region.")
    elif run is None or not any(judgement.votes for judgement in run.judgements.values()):
        notices.hint("There are no votes to disagree on.")
    elif any(disputed(judgement.votes) for judgement in run.judgements.values()):
        analyst.go_to_next(lambda judgement: disputed(judgement.votes))
    else:
        notices.hint("ANFIS and the HMM agree on every slice that they have judged.")
