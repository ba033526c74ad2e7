"""Which series are taken for the T1 scans, and what they make of each lesion."""

import numpy as np
import pytest

from msviewer.anatomy.structures import Structure
from msviewer.imaging.coregistration import Coregistration
from msviewer.pipeline.cache import Cache
from msviewer.pipeline.model import LazyModel
from msviewer.pipeline.named_t1 import named_t1
from msviewer.pipeline.study import Options, analyse_study
from msviewer.remarks import About
from msviewer.scans import ScanError, list_series
from msviewer.studies import studies_of
from tests.models import PhantomModel
from tests.t1 import head
from tests.writers import write_dicom_series, write_nifti

ENHANCING = [True, True, False, False, False, True]
HOLES = [False, False, True, False, False, False]
UNKNOWN = [None] * 6


@pytest.fixture
def in_place(monkeypatch):
    """Spares the registration, for scans that have not moved."""
    monkeypatch.setattr(
        "msviewer.imaging.coregistration.coregister", lambda *_: Coregistration(np.eye(4), 1, 1)
    )


def read(folder, stated=None, cache=None):
    (study,) = studies_of(list_series(folder).series)
    model = LazyModel(load=lambda name: PhantomModel(head.findings))
    analysed = analyse_study(study.with_stated(stated or {}), Options(model, cache=cache))
    lesions = [item.lesion for item in analysed.review.counted]
    kinds = [remark.kind for remark in analysed.t1.signs.remarks]
    return [each.enhancing for each in lesions], [each.black_hole for each in lesions], kinds


def write(folder, **images):
    for name, voxels in images.items():
        write_nifti(folder / f"{name}.nii", voxels, head.AFFINE)


def test_a_moved_head_gives_solid_and_ring_enhancement_and_no_vessel_and_is_cached(tmp_path, monkeypatch):
    write(tmp_path / "a", flair=head.flair(), t1=head.t1())
    write_nifti(tmp_path / "a/t1_post.nii", 3 * head.t1(contrast=True), head.moved())
    cache = Cache(tmp_path / "cache")
    assert read(tmp_path / "a", cache=cache) == (ENHANCING, HOLES, [About.T1_BEFORE, About.T1_AFTER])
    monkeypatch.delattr("msviewer.imaging.coregistration.coregister")
    assert read(tmp_path / "a", cache=cache)[:2] == (ENHANCING, HOLES)


def test_with_a_fine_anatomy_an_outline_on_the_plexus_does_not_enhance(tmp_path, in_place, monkeypatch):
    plexus, cortex = head.ball((0, -12, 1.5), (4, 6, 5)), head.anatomy() == Structure.CORTEX
    anatomy = head.anatomy().copy()
    anatomy[head.ball(0, (47, 53, 36)) & (anatomy == Structure.OUTSIDE)] = Structure.CSF
    anatomy[head.ball((14, 0, 0), 9) & cortex] = Structure.DEEP_GREY_MATTER
    anatomy[head.ball(head.CENTRES["low"], 10)] = Structure.BRAINSTEM
    anatomy[plexus] = Structure.CHOROID_PLEXUS
    labels = np.where(plexus & (head.labels() == 0), np.uint16(7), head.labels())
    write(tmp_path, flair=head.flair(), t1=head.t1(), t1post=head.t1(contrast=True))
    monkeypatch.setattr(head, "anatomy", lambda: anatomy)
    monkeypatch.setattr(head, "labels", lambda: labels)
    assert read(tmp_path)[:2] == ([*ENHANCING, False], [*HOLES, False])


def test_a_t1_that_does_not_register_is_not_used(tmp_path):
    write(tmp_path, flair=head.flair(), t1post=np.random.default_rng(0).random((40, 40, 20)))
    write(tmp_path, t1=head.t1()[:, :, 12:14])
    assert read(tmp_path) == (UNKNOWN, UNKNOWN, [About.T1_NOT_USED] * 2)


@pytest.mark.parametrize(
    ("images", "expected"),
    [
        ({}, (UNKNOWN, UNKNOWN, [])),
        ({"T1w": head.t1}, (UNKNOWN, [False, True, *HOLES[2:]], [About.T1_BEFORE])),
        ({"T1w": lambda: head.t1(True)},
         (ENHANCING, HOLES, [About.T1_AFTER_BY_VESSELS, About.NO_SUBTRACTION])),
        ({"T1w": head.t1, "ce-gadobutrol_T1w": lambda: head.t1(True)},
         (ENHANCING, HOLES, [About.T1_BEFORE, About.T1_AFTER])),
        ({"ce-gad_T1w": head.t2}, (UNKNOWN, UNKNOWN, [About.T1_NOT_USED])),
        ({"ce-gad_T1w": head.flair}, (UNKNOWN, UNKNOWN, [About.T1_NOT_USED])),
    ],
)  # fmt: skip
def test_bids_names_and_pixels_say_what_a_series_is(tmp_path, in_place, images, expected):
    images = {"FLAIR": head.flair} | images
    write(tmp_path, **{f"sub-01_ses-post_{name}": make() for name, make in images.items()})
    assert read(tmp_path) == expected


def test_a_contrast_tag_on_every_series_is_settled_by_the_vessels(tmp_path, in_place):
    for name, voxels in (("FLAIR", head.flair()), ("t1 a", head.t1(True)), ("t1 b", head.t1())):
        tags = {"StudyInstanceUID": "1.2", "SeriesDescription": name, "ContrastBolusAgent": "Gadovist"}
        write_dicom_series(tmp_path, voxels, head.AFFINE, **tags)
    enhancing, holes, kinds = read(tmp_path)
    assert (enhancing, holes, set(kinds)) == (ENHANCING, HOLES, {About.T1_BEFORE, About.T1_AFTER})


@pytest.mark.parametrize("blank", [False, True])
def test_a_lesion_beyond_the_t1_is_not_assessed(tmp_path, in_place, blank):
    write(tmp_path, flair=head.flair(), t1=head.t1())
    after, affine = head.t1(True), head.AFFINE.copy()
    if blank:
        after[:, :, :9] = 0
    else:
        after, affine[2, 3] = after[:, :, 9:], affine[2, 3] + 27
    write_nifti(tmp_path / "t1post.nii", after, affine)
    enhancing, _, kinds = read(tmp_path)
    assert (enhancing, About.T1_PARTIAL in kinds) == ([*ENHANCING[:5], None], True)


def test_named_scans_are_used_unless_they_are_another_patients_or_the_same_one(tmp_path, in_place):
    write_dicom_series(tmp_path / "flair", head.flair(), head.AFFINE)
    write_dicom_series(tmp_path / "other", head.t1(True), head.AFFINE, PatientID="2")
    write(tmp_path, x=head.t1(), y=head.t1(True))
    before, after = str(tmp_path / "x.nii"), str(tmp_path / "y.nii")
    assert read(tmp_path / "flair", named_t1(before, after))[:2] == (ENHANCING, HOLES)
    assert read(tmp_path / "flair", named_t1(None, str(tmp_path / "other"))) == (
        UNKNOWN,
        UNKNOWN,
        [About.T1_NOT_USED],
    )
    with pytest.raises(ScanError, match="both before and after"):
        named_t1(after, after)
