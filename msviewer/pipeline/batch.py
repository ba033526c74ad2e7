"""The one loop over many studies, in which one study's failure never touches another."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import TypeVar

from msviewer.methods.folder import ModelError
from msviewer.pipeline.extras import disc_pictures, is_mask
from msviewer.pipeline.processes import Outcomes, in_processes
from msviewer.progress import Cancelled
from msviewer.scans import Series
from msviewer.scans.captures import with_panes
from msviewer.scans.pictures import PictureSeries
from msviewer.studies import Study, studies_of
from msviewer.studies.choice import READABLE
from msviewer.studies.roles import Role, role_of
from msviewer.studies.study import is_dicom
from msviewer.words import counted

Task = TypeVar("Task")

# What would go wrong with every study alike. A closed pipe means that no one reads the results.
_ENDS_A_BATCH = (Cancelled, ModelError, BrokenPipeError)
_MOST_NAMED = 5


def run_batch(
    tasks: Iterable[Task], work: Callable[[Task], None], jobs: int = 1
) -> Iterator[tuple[Task, Exception | None]]:
    """Do the `work` on each task, and yield it with what went wrong, if anything.

    With several `jobs` that many processes do it, and tasks end in any order: see `in_processes`.
    """
    with closing(in_processes(tasks, work, jobs) if jobs > 1 else _in_turn(tasks, work)) as outcomes:
        for task, error in outcomes:
            if isinstance(error, _ENDS_A_BATCH):
                raise error
            yield task, error


def _in_turn(tasks: Iterable[Task], work: Callable[[Task], None]) -> Outcomes[Task]:
    for task in tasks:
        try:
            work(task)
        except Exception as error:
            yield task, error
        else:
            yield task, None


@dataclass(frozen=True)
class Batch:
    """What is to be analysed of some listed paths.

    Attributes:
        studies: each DICOM study, and each other file or pane of a screen capture, with any T1 beside it.
        masks, pictures: what lies beside those and is left out: masks, and the pictures of a disc's viewer.
    """

    studies: tuple[Study, ...]
    masks: tuple[Series, ...] = ()
    pictures: tuple[Series, ...] = ()

    @property
    def notes(self) -> list[str]:
        """Sentences that name what is left out."""
        notes = [f"{mask.source} is a mask, and is not analysed." for mask in self.masks]
        if self.pictures:
            named = ", ".join(picture.source for picture in self.pictures[:_MOST_NAMED])
            more = ", ..." if len(self.pictures) > _MOST_NAMED else ""
            notes.append(
                f"Not analysed: {counted(len(self.pictures), 'picture')} on a DICOM disc ({named}{more})."
            )
        return notes

    @classmethod
    def of(cls, series: Sequence[Series], paths: Sequence[str], every_series: bool = False) -> "Batch":
        """From the `series` that `paths` hold. It reads one slice of each file, to tell the masks.

        `every_series` makes a study of each DICOM series too.
        """
        pictures = disc_pictures(series, paths)
        rest = [one for one in series if one not in pictures]
        # A picture that was asked for by name is owed an answer, unless that name calls it a mask.
        named = set(paths)
        asked_for = {one for one in rest if isinstance(one, PictureSeries) and one.source in named}
        doubtful = [one for one in rest if one not in asked_for or role_of(one) is Role.MASK]
        masks = set(filter(is_mask, doubtful)) if len(rest) > 1 else set()
        if len(masks) == len(rest):  # beside no scan, each gets the model's answer
            masks = set()
        dicom = list(filter(is_dicom, rest))
        studies = [Study((one,)) for one in dicom] if every_series else studies_of(dicom)
        files = with_panes(one for one in rest if not is_dicom(one) and one not in masks)
        t1_beside = {} if every_series else _t1_beside(files)
        studies += [Study((one, *t1_beside.get(one, ()))) for one in files]
        return cls(
            tuple(studies),
            tuple(one for one in rest if one in masks),
            tuple(one for one in series if one in pictures),
        )


def _t1_beside(files: list[Series]) -> dict[Series, tuple[Series, ...]]:
    """For each file that the models may know, the T1 files whose names say that they are of its visit."""
    return {
        series: (*study.having(Role.T1), *study.having(Role.T1_AFTER_CONTRAST))
        for study in studies_of(files)
        for series, role in study.roles.items()
        if role in READABLE
    }
