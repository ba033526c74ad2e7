from dataclasses import replace

import numpy as np
import pytest
from nibabel.affines import apply_affine
from PIL import Image
from scipy import ndimage

from msviewer import Scan, open_scans
from msviewer.anatomy.structures import Structure
from msviewer.bundled import SAMPLE_SCAN
from msviewer.lesions.finder import find
from msviewer.lesions.findings import Location
from msviewer.lesions.survey import survey
from msviewer.methods.reasons import in_words
from msviewer.methods.registry import load_model
from msviewer.pipeline.choice import choose_by_pixels
from msviewer.progress import Cancelled
from msviewer.scans import list_series
from msviewer.scans.stack import SliceStack
from msviewer.studies import studies_of
from msviewer.training.lesion.scoring import score
from tests.writers import write_dicom_series, write_nifti


@pytest.fixture(scope="module")
def model():
    return load_model("lesion")


@pytest.fixture(scope="module")
def sample():
    return SliceStack.of(open_scans(SAMPLE_SCAN)[0])


@pytest.fixture(scope="module")
def reading(model, sample):
    return model.read(sample)


def lesion_at(stack, findings, position_mm):
    voxel = np.rint(np.linalg.solve(stack.affine, (*position_mm, 1))[:3]).astype(int)
    return {lesion.id: lesion for lesion in findings.lesions}[findings.mask[tuple(voxel)]]


@pytest.mark.parametrize(
    ("position_mm", "side", "location"),
    [
        ((30, -50, 19), "right", Location.PERIVENTRICULAR),
        ((-33, -58, 7), "left", Location.PERIVENTRICULAR),
        ((15, -37, -35), "right", Location.INFRATENTORIAL),
    ],
)
def test_the_samples_lesions_are_found_where_they_were_drawn(sample, reading, position_mm, side, location):
    lesion = lesion_at(sample, reading.findings, position_mm)
    assert (lesion.side, lesion.location) == (side, location)
    assert lesion.centre_mm == pytest.approx(position_mm, abs=3)


def test_the_sample_has_its_twelve_lesions_and_a_brain_of_the_templates_size(sample, reading):
    assert 11 <= len(reading.findings.lesions) <= 13
    litres = np.count_nonzero(reading.findings.anatomy) * np.prod(sample.spacing_mm) / 1e6
    assert litres == pytest.approx(1.9, abs=0.15)
    assert set(np.unique(reading.findings.anatomy)) == set(Structure)


def test_mask_list_and_slice_verdicts_agree(sample, reading):
    findings = reading.findings
    assert np.unique(findings.mask).tolist() == [0, *(lesion.id for lesion in findings.lesions)]
    for index in range(len(sample)):
        said = reading.judge_slice(index)
        assert (said.verdict == "lesion") == findings.mask[index].any()
        if said.verdict == "unsupported":
            assert said.reason
            assert not said.votes
        else:
            assert (said.votes["hybrid"] >= 0.5) == (said.verdict == "lesion")


def test_votes_are_the_voters_own(model, reading):
    for lesion in reading.findings.lesions:
        why = model.voters.explain(lesion.features)
        assert why.votes == pytest.approx(lesion.votes)
        assert lesion.reasons == {voter: in_words(reasons) for voter, reasons in why.reasons.items()}


def test_a_tumour_is_mass_like_and_no_reason_to_believe_in_other_spots(model, sample, reading):
    voxels = sample.scan.voxels.astype(np.float32)
    positions_mm = apply_affine(sample.scan.affine, np.moveaxis(np.indices(voxels.shape), 0, -1))
    ball = np.linalg.norm(positions_mm - (-26, 28, 22), axis=-1) < 20
    white = np.median(sample.pixels[reading.findings.anatomy == Structure.WHITE_MATTER])
    voxels += ndimage.gaussian_filter(ball * (1.7 * white - voxels), (1, 1, 0))
    mass, other, *_ = model.read(SliceStack.of(replace(sample.scan, voxels=voxels))).findings.lesions
    without = reading.findings.lesions[0].features
    assert mass.mass_like
    assert mass.features["lesion_load"] > without["lesion_load"] + 0.7  # in powers of ten
    assert other.features["lesion_load"] == pytest.approx(without["lesion_load"], abs=0.15)


def test_a_drawn_region_is_judged_by_what_is_in_it(sample, reading):
    index, row, column = lesion_at(sample, reading.findings, (30, -50, 19)).focus

    def verdict(row, column):
        region = np.zeros(sample.pixels.shape[1:], bool)
        region[row - 5 : row + 5, column - 5 : column + 5] = True
        return reading.judge_region(index, region).verdict

    assert [verdict(row, column), verdict(row, 192 - column), verdict(6, 6)] == [
        "lesion",
        "none",
        "unsupported",
    ]


def test_a_slice_that_fills_a_gap_gets_no_verdict_and_no_outline(model, sample):
    reading = model.read(
        SliceStack.of(replace(sample.scan, voxels=sample.scan.voxels[..., 20:30], filled_slices=(4,)))
    )
    assert "missing" in reading.judge_slice(4).reason
    assert not reading.findings.labels[4].any()
    assert set(reading.findings.mask[3].ravel()) & set(reading.findings.mask[5].ravel()) > {0}


@pytest.mark.parametrize(("plane", "position_mm"), [("axial", 28), ("sagittal", 30), ("coronal", -50)])
def test_a_dark_jpeg_in_any_plane_shows_its_lesion(model, sample, tmp_path, plane, position_mm):
    stack = SliceStack.of(sample.scan, plane)
    axis = ("sagittal", "coronal", "axial").index(plane)
    index = np.argmin([abs(stack.slice_centre_mm(n)[axis] - position_mm) for n in range(len(stack))])
    size = np.multiply(stack.pixels.shape[1:], stack.spacing_mm[1:]) * 2
    picture = Image.fromarray((stack.pixels[index] * 0.4).astype(np.uint8)).resize(
        tuple(size[::-1].astype(int))
    )
    picture.save(tmp_path / "slice.jpg", quality=80)
    reading = model.read(SliceStack.of(open_scans(tmp_path / "slice.jpg")[0]))
    assert reading.judge_slice(0).verdict == "lesion"
    assert {lesion.volume_mm3 for lesion in reading.findings.lesions} == {None}


def test_reading_can_be_cancelled(model, sample):
    def cancel(share):
        if share > 0.3:
            raise Cancelled

    with pytest.raises(Cancelled):
        model.read(sample, progress=cancel)


@pytest.mark.parametrize("name", ["lesion", "texture"])
def test_the_same_scan_saved_three_ways_gets_the_same_votes(shared, tmp_path, name):
    model, scan = load_model(name), open_scans(shared / "scans" / "ms3seg-104670" / "flair.nii.gz")[0]
    turn = np.array([[0, 0, -1, scan.voxels.shape[0] - 1], [1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 0, 1]])
    write_nifti(tmp_path / "turned.nii", 3.7 * scan.voxels[::-1].transpose(1, 2, 0), scan.affine @ turn)
    write_dicom_series(tmp_path / "dicom", scan.voxels, scan.affine, shuffle=True)

    def votes(scan):
        stack = SliceStack.of(scan)
        reading = model.read(stack)
        return [
            [*stack.slice_centre_mm(n), *reading.judge_slice(n).votes.values()] for n in range(len(stack))
        ]

    expected = votes(scan)
    for path in ("turned.nii", "dicom"):
        for got, wanted in zip(votes(open_scans(tmp_path / path)[0]), expected, strict=True):
            assert got == pytest.approx(wanted, abs=0.02)


@pytest.mark.parametrize("described", [True, False])
def test_the_flair_of_a_study_is_picked(shared, tmp_path, described):
    scans = {
        name: open_scans(shared / "scans" / "ms3seg-107130" / f"{name}.nii.gz")[0]
        for name in ("t1", "t2", "flair")
    }
    for name, scan in scans.items():
        description = name if described else "series"
        write_dicom_series(
            tmp_path / name,
            scan.voxels[..., 8:12],
            scan.affine,
            SeriesDescription=description,
            StudyInstanceUID="1.2.3",
        )
    (study,) = studies_of(list_series([tmp_path]).series)
    chosen = choose_by_pixels(study).series
    assert chosen.load().voxels.mean() == pytest.approx(scans["flair"].voxels[..., 8:12].mean(), rel=1e-3)


def test_an_empty_scan_is_unsupported_and_has_no_findings(model):
    reading = model.read(SliceStack.of(Scan(np.zeros((64, 64, 3), np.float32), np.eye(4))))
    assert reading.findings is None
    assert reading.judge_slice(1).verdict == "unsupported"


@pytest.fixture(scope="module")
def thin_slab(sample):
    """The middle of the sample at 1.5 mm, thin enough to be read in three planes."""
    voxels = ndimage.zoom(sample.scan.voxels[:, :, 17:33], (2 / 3, 2 / 3, 2), order=1)
    return Scan(voxels, np.diag([1.5, 1.5, 1.5, 1]))


@pytest.mark.parametrize("plane", ["sagittal", "coronal"])
def test_thin_slices_give_the_same_map_in_whichever_plane_they_are_stacked(model, thin_slab, plane):
    axial = SliceStack.of(thin_slab, "axial")
    seen = survey(axial)

    def lesion_map(stack):
        signal, anatomy = (
            stack.from_scan_grid(axial.to_scan_grid(each)) for each in (seen.signal, seen.anatomy)
        )
        maps = find(stack, replace(seen, signal=signal, anatomy=anatomy), model.finders[:1])
        whole = np.zeros(anatomy.shape, bool)
        whole[maps.box] = maps.lesion > 0.5
        assert maps.planes == 3
        return stack.to_scan_grid(whole)

    assert score(lesion_map(SliceStack.of(thin_slab, plane)), lesion_map(axial), 1.5**3).dice > 0.9


def test_a_z_scored_brain_on_a_background_of_zero_gives_the_same_lesions(model, sample, reading):
    brain = sample.to_scan_grid(reading.findings.anatomy > 0)[..., 22:30]
    voxels = sample.scan.voxels[..., 22:30]
    scored = (voxels - voxels[brain].mean()) / voxels[brain].std()
    plain, other = (
        model.read(SliceStack.of(replace(sample.scan, voxels=each * brain))).findings.mask > 0
        for each in (voxels, scored)
    )
    assert plain.any()
    assert score(other, plain, 3).dice > 0.85
