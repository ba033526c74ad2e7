"""What a report says of the images themselves: which were read and how, and what is wrong with them."""

from typing import Any

from msviewer.export.sections import Section
from msviewer.remarks import About, Remark, sentences
from msviewer.review.basis import Basis
from msviewer.scans.scan import Scan
from msviewer.scans.sequence import Sequence, stated_sequence
from msviewer.studies import Choice
from msviewer.studies.titles import choice_remarks
from msviewer.words import counted


def technique(basis: Basis, frame: int, choice: Choice | None, private: bool) -> Section:
    """The images, the sequence, the time point, the series passed over, and the scan's own warnings."""
    scan = basis.stack.scan
    remarks = [*_sequence(basis), *time_point(scan, frame)]
    if scan.filled_slices and basis.analysed:
        remarks.append(Remark(About.GAP_NOT_SEARCHED))
    remarks += [*choice_remarks(choice), *basis.t1.remarks, *scan.warnings]
    return Section(
        "Technique",
        lines=[" ".join([_images(basis), *sentences(remarks, private)])],
        spoken=[_images(basis), *sentences(spoken(remarks), private=True)],
        data={
            "sequence": basis.sequence,
            "sequence_set_by_reader": basis.told,
            "time_point": frame,
            "time_points": scan.frame_count,
            "series_number": scan.details.series_number,
            "passed_over": passed_over_data(choice, private),
            "pane": scan.pane.data() if scan.pane else None,
            "warnings": sentences(warnings(remarks), private),
        },
    )


def warnings(remarks: list[Remark]) -> list[Remark]:
    """The remarks less those that hold for any sound study."""
    ordinary = (About.READ_AS, About.SERIES_READ, About.OTHER_SERIES, About.T1_BEFORE, About.T1_AFTER)
    return [remark for remark in remarks if remark.kind not in ordinary]


def spoken(remarks: list[Remark]) -> list[Remark]:
    """The remarks that are worth dictating."""
    return [remark for remark in remarks if remark.kind is not About.OTHER_SERIES]


def time_point(scan: Scan, frame: int) -> list[Remark]:
    """Which of a 4-D file's time points is reported on; nothing for another file."""
    if scan.frame_count == 1:
        return []
    return [Remark(About.ONE_TIME_POINT, number=frame + 1, count=scan.frame_count)]


def passed_over_data(choice: Choice | None, private: bool) -> list[dict[str, Any]]:
    """The study's other series, as findings.json has them."""
    rows = []
    for each in choice.passed_over if choice else ():
        details = each.series.details

        rows.append(
            {
                "series": details.series_description if private else each.series.name,
                "series_number": details.series_number,
                "role": each.role,
                "why": each.why,
            }
        )
    return rows


def _images(basis: Basis) -> str:
    stack = basis.stack
    size = " \N{MULTIPLICATION SIGN} ".join(f"{mm:.2g}" for mm in reversed(stack.spacing_mm or ()))
    slices = counted(len(stack), f"{stack.plane or ''} slice".strip())
    return (
        ", ".join(filter(None, [stack.scan.details.series_description, slices, size and f"{size} mm"])) + "."
    )


def _sequence(basis: Basis) -> list[Remark]:
    if basis.sequence is None:
        return []
    scan = basis.stack.scan
    stated = stated_sequence(scan.details, scan.name)
    if not basis.told:
        read_as = Remark(About.READ_AS, sequence=basis.sequence)
    elif stated in (None, basis.sequence):
        read_as = Remark(About.READ_AS_TOLD, sequence=basis.sequence)
    else:
        read_as = Remark(About.READ_AGAINST_TAGS, sequence=basis.sequence, what=stated)
    return [read_as, Remark(About.T2_SHOWS_LESS)] if basis.sequence is Sequence.T2 else [read_as]
