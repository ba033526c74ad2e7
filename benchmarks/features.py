"""Each feature's inputs, and its use through the window, the command line and Python. The table is last.

What a feature starts from, such as a visit's own analysis, is in the cache beforehand, and is not timed.
"""

import subprocess
import sys
from pathlib import Path

import numpy as np
from scipy import ndimage

from benchmarks.archive import STUDY_UID
from benchmarks.growth import Feature, Trial
from benchmarks.scans import head
from benchmarks.timing import ROOT
from benchmarks.window import wait, wait_until_idle
from msviewer.anatomy.structures import Structure
from msviewer.export.files import Format, export
from msviewer.export.report import Report
from msviewer.features.overlays import Overlay
from msviewer.pacs.archives import Archive, ArchiveList
from msviewer.pacs.fetching import fetch
from msviewer.pipeline.cache import Cache
from msviewer.pipeline.model import LazyModel
from msviewer.pipeline.study import AnalysedStudy, Options, analyse_study
from msviewer.pipeline.timeline import build_timeline
from msviewer.review.editor import Editor
from msviewer.review.marks import Status
from msviewer.review.outline import Outline
from msviewer.review.store import Store
from msviewer.scans import list_series
from msviewer.studies import Study, studies_of
from msviewer.worklist.adding import add_paths
from msviewer.worklist.index import Worklist
from msviewer.worklist.rows import StudyStatus
from tests.writers import write_dicom_series, write_nifti

_MODEL = LazyModel()
_T1_SIGNAL = {
    Structure.OUTSIDE: 0,
    Structure.CORTEX: 650,
    Structure.CEREBELLUM: 750,
    Structure.DEEP_GREY_MATTER: 800,
    **dict.fromkeys((Structure.LATERAL_VENTRICLES, Structure.MIDLINE_VENTRICLES, Structure.CSF), 200),
}


def _options(trial: Trial) -> Options:
    return Options(_MODEL, cache=Cache(trial.data))


def _studies(folder: Path) -> list[Study]:
    return studies_of(list_series(folder).series)


def _analysed(trial: Trial, folder: Path) -> AnalysedStudy:
    (study,) = _studies(folder)
    return analyse_study(study, _options(trial))


def visits(trial: Trial, folder: Path) -> Path:
    """A baseline and its follow-ups. Only those are counted, as each takes one comparison."""
    for number in range(1 + trial.size):
        visit = folder / str(number)
        write_dicom_series(
            visit, *head("thick", number, degrees=number % 3), StudyDate=f"{2000 + number}0131"
        )
        _analysed(trial, visit)
    return folder


def timeline_in_window(trial: Trial) -> None:
    window = trial.window(trial.inputs)
    maker = window.parts.timeline
    with trial.timed():
        window.commands["timeline"].trigger()
        wait(lambda: maker.timeline or maker.failure)
        wait_until_idle(window)
    assert len(maker.timeline.visits) == 1 + trial.size


def timeline_by_command(trial: Trial) -> None:
    trial.command("timeline", trial.inputs, "--out", trial.out)


def timeline_in_python(trial: Trial) -> None:
    with trial.timed():
        timeline = build_timeline(_studies(trial.inputs), _options(trial))
    assert len(timeline.visits) == 1 + trial.size


def study_with_t1(trial: Trial, folder: Path) -> Path:
    """T1 scans from before and after contrast, painted from the FLAIR's anatomy."""
    flair, affine = head("thick" if trial.size == 20 else "thin")
    write_dicom_series(folder, flair, affine, StudyInstanceUID=STUDY_UID)
    analysis = _analysed(trial, folder).analysis
    anatomy = analysis.stack.to_scan_grid(analysis.findings.anatomy)
    signal = np.array([_T1_SIGNAL.get(value, 1000) for value in range(256)], np.float32)
    t1 = ndimage.gaussian_filter(np.where(anatomy > 0, signal[anatomy], flair), (0.7, 0.7, 0))
    for number, name in enumerate(("T1 pre", "T1 post"), start=2):
        noisy = abs(t1 + np.random.default_rng(number).normal(0, 15, t1.shape)).astype(np.int16)
        tags = {"SeriesDescription": name, "SeriesNumber": number, "ScanningSequence": "SE"}
        write_dicom_series(folder, noisy, affine, StudyInstanceUID=STUDY_UID, **tags)
    return folder


def enhancement_in_window(trial: Trial) -> None:
    window = trial.window()
    with trial.timed():
        window.parts.opener.open([str(trial.inputs)])
        wait(lambda: window.parts.t1.reading)
    assert window.parts.t1.reading.before and window.parts.t1.reading.after


def analyze(trial: Trial) -> None:
    trial.command("analyze", trial.inputs, "--out", trial.out)


def enhancement_in_python(trial: Trial) -> None:
    with trial.timed():
        analysed = _analysed(trial, trial.inputs)
    assert analysed.t1.before and analysed.t1.after


def small_studies(trial: Trial, folder: Path) -> Path:
    """Of four files each, and four visits to a patient."""
    for number in range(trial.size):
        patient, visit = divmod(number, 4)
        tags = {"PatientID": f"P{patient}", "PatientName": f"N{patient}", "StudyDate": f"{2020 + visit}0131"}
        write_dicom_series(folder / str(number), np.full((16, 16, 4), number), np.eye(4), **tags)
    return folder


def adding_in_window(trial: Trial) -> None:
    parts = trial.window().parts
    parts.ahead.toggle_pause()
    with trial.timed():
        parts.worklist.add([trial.inputs])
        wait(lambda: len(parts.studies.rows) == trial.size)


def adding_by_command(trial: Trial) -> None:
    trial.command("worklist", "add", trial.inputs)


def adding_in_python(trial: Trial) -> None:
    with trial.timed():
        added = add_paths(Worklist(trial.data), [trial.inputs])
    assert len(added.numbers) == trial.size


def archive(trial: Trial, _: Path) -> subprocess.Popen:
    command = [sys.executable, "-m", "benchmarks.archive", str(trial.size)]
    server = subprocess.Popen(command, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    ArchiveList(trial.data).add(Archive("bench", "127.0.0.1", int(server.stdout.readline()), "FAKE"))
    return server


def fetching_in_window(trial: Trial) -> None:
    window = trial.window()
    window.parts.ahead.toggle_pause()
    window.pacs.search()
    dialog = window.pacs.search_dialog
    dialog.priors.setCurrentText("No prior")
    dialog.buttons["search"].click()
    wait(dialog.table.topLevelItemCount)
    dialog.table.setCurrentItem(dialog.table.topLevelItem(0))
    with trial.timed():
        dialog.buttons["fetch"].click()
        wait(lambda: window.parts.library.current)
    assert len(window.parts.library.current.entry.series.files) == trial.size


def fetching_by_command(trial: Trial) -> None:
    trial.command("pacs", "get", "bench", STUDY_UID, "--out", trial.out)


def fetching_in_python(trial: Trial) -> None:
    with trial.timed():
        fetch(ArchiveList(trial.data).named("bench"), STUDY_UID, trial.out)


def patients(trial: Trial, folder: Path) -> Path:
    for number in range(trial.size):
        write_nifti(folder / str(number) / "flair.nii.gz", *head("thick", number))
    return folder


def cohort_in_window(trial: Trial) -> None:
    """Analysed ahead in the worklist."""
    parts = trial.window().parts
    with trial.timed():
        parts.worklist.add([trial.inputs])
        rows = lambda: parts.studies.rows.values()  # noqa: E731
        wait(lambda: sum(row.status is StudyStatus.ANALYSED for row in rows()) == trial.size, every_ms=20)


def cohort_in_python(trial: Trial) -> None:
    with trial.timed():
        analysed = [analyse_study(study, _options(trial)).review.total() for study in _studies(trial.inputs)]
    assert len(analysed) == trial.size


def many_lesions(trial: Trial, folder: Path) -> Path:
    """A DICOM scan with a stored review, into which that many lesions were imported."""
    write_dicom_series(folder, *head("thick"))
    places = [(i, j, k) for k in range(4, 16, 2) for i in range(88, 168, 8) for j in range(88, 168, 8)]
    spread = np.random.default_rng(0).permutation(places)[: trial.size]
    _editor(trial, folder).import_mask([Outline.of(corner, np.ones((4, 4, 1), bool)) for corner in spread])
    return folder


def _editor(trial: Trial, folder: Path) -> Editor:
    analysis = _analysed(trial, folder).analysis
    editor = Editor(analysis.stack, Store(trial.data))
    editor.use(analysis.basis)
    return editor


def editing_in_window(trial: Trial) -> None:
    """All are rejected at once, accepted again, and that is undone."""
    window = trial.window(trial.inputs)
    parts = window.parts
    first, *others = (item.number for item in parts.reviewer.review.counted)
    with trial.timed():
        for accept in (False, True):
            parts.finding_list.choose(first, reveal=False, also=others)
            parts.corrector.decide(accept)
            wait_until_idle(window)
        parts.corrector.undo()
        wait_until_idle(window)
    assert len(parts.reviewer.review.having(Status.REJECTED)) == trial.size


def editing_in_python(trial: Trial) -> None:
    editor = _editor(trial, trial.inputs)
    numbers = [item.number for item in editor.review.counted]
    with trial.timed():
        for decide in (editor.reject, editor.accept):
            with editor.together("decide"):
                for number in numbers:
                    decide(number)
        editor.undo()
        assert len(editor.review.having(Status.REJECTED)) == trial.size


def exports_in_window(trial: Trial) -> None:
    window = trial.window(trial.inputs)
    with trial.timed():
        window.reports.show_dialog()
        dialog = window.reports.dialog
        dialog.folder.setText(str(trial.out))
        for box in dialog.formats.values():
            box.setChecked(True)
        dialog.save.click()
        wait_until_idle(window)
    assert len(list(trial.out.rglob("*.dcm"))) == 3


def exports_by_command(trial: Trial) -> None:
    trial.command("analyze", trial.inputs, "--out", trial.out, "--reviews", "--dicom")


def exports_in_python(trial: Trial) -> None:
    review = _editor(trial, trial.inputs).review
    paths = {kind: trial.home / kind.value for kind in Format if kind is not Format.CHANGES}
    with trial.timed():
        export(Report(review, private=False), paths)


def one_slice(trial: Trial, folder: Path) -> Path:
    side = round(np.sqrt(1000 * trial.size))
    return write_nifti(folder / "slice.nii", *head(((side, side, 1), (230 / side, 230 / side, 5.0))))


def overlay_in_window(trial: Trial) -> None:
    window = trial.window()
    window.parts.opener.open([str(trial.inputs)])
    wait(lambda: window.parts.analyst.analysis and window.parts.workers.idle)
    with trial.timed():
        window.parts.display.set_overlay(feature="entropy")
        wait(lambda: window.stage.view.scene_shown.overlay)
        window.repaint()


def overlay_in_python(trial: Trial) -> None:
    pixels = list_series(trial.inputs).series[0].load().voxels[..., 0]
    with trial.timed():
        Overlay("entropy").map_of(pixels, (0.0, float(pixels.max())))


TIMELINE = Feature(2, "follow-ups", visits, timeline_in_window, timeline_by_command, timeline_in_python)
ENHANCEMENT = Feature(20, "slices", study_with_t1, enhancement_in_window, analyze, enhancement_in_python)
WORKLIST = Feature(50, "studies added", small_studies, adding_in_window, adding_by_command, adding_in_python)
PACS = Feature(50, "images fetched", archive, fetching_in_window, fetching_by_command, fetching_in_python)
COHORTS = Feature(2, "scans", patients, cohort_in_window, analyze, cohort_in_python)
EDITING = Feature(50, "lesions", many_lesions, editing_in_window, None, editing_in_python)
EXPORTS = Feature(20, "lesions", many_lesions, exports_in_window, exports_by_command, exports_in_python)
OVERLAYS = Feature(65, "kilopixels", one_slice, overlay_in_window, None, overlay_in_python)
