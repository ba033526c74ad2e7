"""Which DICOM images make a volume, and where its slices go."""

import shutil

import numpy as np
import pydicom
import pytest
from nibabel.affines import from_matvec
from scipy.spatial.transform import Rotation

from msviewer import open_scans
from msviewer.scans import list_series
from msviewer.scans.stack import SliceStack
from tests.writers import write_dicom_series

ONE_SERIES = {"StudyInstanceUID": "1.2.3", "SeriesInstanceUID": "1.2.3.4", "FrameOfReferenceUID": "1.2.3.5"}


def moved(affine, shift):
    return from_matvec(np.eye(3), shift) @ affine


def write_at(folder, voxels, affine, heights):
    for k, height in enumerate(heights):
        write_dicom_series(folder, voxels[:, :, [k]], moved(affine, (0, 0, height)), **ONE_SERIES)


def test_missing_slice_is_a_marked_gap(tmp_path, voxels, affine):
    paths = write_dicom_series(tmp_path, voxels, affine, shuffle=True)
    paths[2].unlink()
    (scan,) = open_scans(tmp_path)
    np.testing.assert_allclose(scan.affine, affine)
    np.testing.assert_array_equal(np.delete(scan.voxels, 2, 2), np.delete(voxels, 2, 2))
    np.testing.assert_allclose(scan.voxels[..., 2], (voxels[..., 1] + voxels[..., 3]) / 2)
    assert scan.filled_slices == (2,) and SliceStack.of(scan).filled_slices == {2}
    assert [image and image.file.path for image in scan.source_images] == [*paths[:2], None, *paths[3:]]
    assert "not acquired" in scan.warnings[0]


def test_wide_gap_is_left_blank(tmp_path, voxels, affine):
    write_at(tmp_path, voxels, affine, [0, 3, 6, 36, 39])
    (scan,) = open_scans(tmp_path)
    assert scan.filled_slices == tuple(range(3, 12))
    assert np.ptp(scan.voxels[..., 3:12]) == 0


@pytest.mark.parametrize("seed", range(8))
def test_unevenly_spaced_slices_are_unaltered_and_in_place(tmp_path, voxels, affine, seed):
    heights = np.cumsum(np.random.default_rng(seed).uniform(0.8, 8, 7))
    write_at(tmp_path, voxels, affine, heights)
    (scan,) = open_scans(tmp_path)
    acquired = [k for k in range(scan.voxels.shape[2]) if k not in scan.filled_slices]
    np.testing.assert_array_equal(scan.voxels[..., acquired], voxels)
    np.testing.assert_allclose([(scan.affine @ (0, 0, k, 1))[2] for k in acquired], heights - 40, atol=0.3)
    assert scan.warnings


def test_rounded_positions_are_even(tmp_path, voxels, affine):
    write_at(tmp_path, voxels, affine, np.round(np.arange(7) * 1.137, 1))
    (scan,) = open_scans(tmp_path)
    assert (scan.voxels.shape, scan.warnings) == (voxels.shape, ())


def test_tilt_is_kept_and_told(tmp_path, voxels, affine):
    affine[1, 2] = 1.0
    write_dicom_series(tmp_path, voxels, affine)
    (scan,) = open_scans(tmp_path)
    np.testing.assert_allclose(scan.affine, affine)
    assert "18.4°" in scan.warnings[0]


@pytest.mark.parametrize(
    ("shift", "degrees", "tags"),
    [
        ((0, 0, 4), 0, {"ImageType": ["ORIGINAL", "PRIMARY", "LOCALIZER"]}),
        ((0, 0, 4), 90, {}),
        ((0, 0, 4), 0, {"EchoTime": 4}),
        ((0, 0, 4), 0, {"PixelSpacing": [2, 2]}),
        ((9, 0, 4), 0, {}),
        ((0, 0, 6), 0, {"SliceThickness": 10}),
    ],
)
def test_localiser_stays_out_of_the_stack(tmp_path, voxels, affine, shift, degrees, tags):
    turn = from_matvec(Rotation.from_euler("x", degrees, degrees=True).as_matrix())
    tags = ONE_SERIES | {"EchoTime": 100} | tags
    write_dicom_series(tmp_path, voxels[..., :1] + 500, turn @ moved(affine, shift), **tags)
    write_dicom_series(tmp_path, voxels, affine, EchoTime=100, **ONE_SERIES)
    stack, localiser = open_scans(tmp_path)
    np.testing.assert_array_equal(stack.voxels, voxels)
    assert localiser.voxels.min() > 500 and localiser.name != stack.name


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"EchoTime": 80}, {"EchoTime": 100}),
        ({"EchoNumbers": 1}, {"EchoNumbers": 2}),
        ({"InversionTime": 700}, {"InversionTime": 2500}),
        ({"ImageType": ["ORIGINAL", "PRIMARY", "M"]}, {"ImageType": ["ORIGINAL", "PRIMARY", "P"]}),
        ({"PatientID": "A"}, {"PatientID": "B"}),
        ({"SeriesNumber": 2}, {"SeriesNumber": 10}),
    ],
)
def test_images_at_the_same_places_are_told_apart(tmp_path, voxels, affine, first, second):
    write_dicom_series(tmp_path, voxels, affine, **ONE_SERIES, **first)
    write_dicom_series(tmp_path, voxels + 500, affine, **ONE_SERIES, **second)
    np.testing.assert_array_equal([scan.voxels for scan in open_scans(tmp_path)], [voxels, voxels + 500])


def test_drifting_echo_time_does_not_part_a_stack(tmp_path, voxels, affine):
    for k in range(7):
        at = moved(affine, (0, 0, 3 * k))
        write_dicom_series(tmp_path, voxels[..., [k]], at, EchoTime=90 + k % 2, **ONE_SERIES)
    np.testing.assert_array_equal([scan.voxels for scan in open_scans(tmp_path)], [voxels])


def write_time_points(folder, voxels, affine):
    """Three, with nothing but instance numbers to order them, and file names that run backwards."""
    return {
        (time, k): write_dicom_series(
            folder,
            voxels[..., [k]] + 1000 * time,
            moved(affine, (0, 0, 3 * k + 0.03 * time)),
            InstanceNumber=7 * time + k + 1,
            **ONE_SERIES,
        )[0]
        for time in (2, 1, 0)
        for k in range(7)
    }


def test_time_points_make_a_fourth_axis(tmp_path, voxels, affine):
    write_time_points(tmp_path, voxels, affine)
    (scan,) = open_scans(tmp_path)
    np.testing.assert_array_equal(scan.voxels, voxels[..., None] + [0, 1000, 2000])


def test_time_point_with_a_lost_slice_does_not_borrow_from_the_next(tmp_path, voxels, affine):
    write_time_points(tmp_path, voxels, affine)[1, 3].unlink()
    whole, partial = open_scans(tmp_path)
    np.testing.assert_array_equal(whole.voxels, voxels[..., None] + [0, 2000])
    np.testing.assert_array_equal(np.delete(partial.voxels, 3, 2), np.delete(voxels, 3, 2) + 1000)
    assert (partial.name, partial.filled_slices) == ("FLAIR, time point 2", (3,))


def test_copies_count_once(tmp_path, voxels, affine):
    paths = write_dicom_series(tmp_path, voxels, affine)
    shutil.copy(paths[0], tmp_path / "copy")
    (tmp_path / "broken copy").write_bytes(paths[1].read_bytes()[:-9])
    image = pydicom.dcmread(paths[2])
    image.compress(pydicom.uid.RLELossless, generate_instance_uid=False)
    image.save_as(tmp_path / "packed")
    image = pydicom.dcmread(paths[3])
    image.SOPInstanceUID = "1.2.99"
    image.save_as(tmp_path / "sent again")
    (scan,) = open_scans(tmp_path)
    np.testing.assert_array_equal(scan.voxels, voxels)


def test_one_uid_on_every_image_loses_none(tmp_path, voxels, affine):
    write_dicom_series(tmp_path, voxels, affine, SOPInstanceUID="1.2.9", InstanceNumber=1)
    np.testing.assert_array_equal(open_scans(tmp_path)[0].voxels, voxels)


@pytest.mark.parametrize(
    "tags", [{"ImagePositionPatient": None}, {"ImageOrientationPatient": [0] * 6}, {"PixelSpacing": None}]
)
def test_no_side_is_claimed_without_geometry(tmp_path, voxels, affine, tags):
    write_dicom_series(tmp_path, voxels, affine, **tags)
    (scan,) = open_scans(tmp_path)
    np.testing.assert_array_equal(scan.voxels, voxels)
    assert scan.affine is None and "no side" in scan.warnings[0]
    assert scan.voxel_mm == (None if "PixelSpacing" in tags else (0.9, 1.2, 3))


def test_turning_projection_is_one_series(tmp_path, voxels, affine):
    for step in range(12):
        turn = from_matvec(Rotation.from_euler("y", 15 * step, degrees=True).as_matrix())
        write_dicom_series(tmp_path, voxels[..., :1], turn @ affine, InstanceNumber=step, **ONE_SERIES)
    (scan,) = open_scans(tmp_path)
    assert scan.affine is None and scan.voxels.shape[2] == 12


def test_source_headers_come_back_from_a_zip(tmp_path, voxels, affine):
    paths = write_dicom_series(tmp_path / "in", voxels, affine, shuffle=True)
    (scan,) = open_scans(shutil.make_archive(tmp_path / "study", "zip", tmp_path / "in"))
    for image, path in zip(scan.source_images, paths, strict=True):
        header = image.header()
        assert header == pydicom.dcmread(path, stop_before_pixels=True)
        assert (image.sop_instance_uid, image.frame_number) == (header.SOPInstanceUID, None)
        assert header.file_meta.TransferSyntaxUID == pydicom.uid.ExplicitVRLittleEndian


def test_source_frames_of_an_enhanced_image_lie_where_their_slices_do(shared):
    for scan in open_scans(shared / "formats/philips_enhanced_two_images"):
        groups = scan.source_images[0].header().PerFrameFunctionalGroupsSequence
        for k, image in enumerate(scan.source_images):
            position = groups[image.frame_number - 1].PlanePositionSequence[0].ImagePositionPatient
            np.testing.assert_allclose((scan.affine @ (0, 0, k, 1))[:3] * (-1, -1, 1), position, atol=0.01)


def test_details_and_tags(tmp_path, voxels, affine):
    request = pydicom.Dataset()
    request.RequestedProcedureID = "secret-4"
    secrets = {"PatientName": "secret^Zoë", "InstitutionName": "secret-1", "ImageComments": "secret-2"}
    secrets |= {"AccessionNumber": "secret-3", "RequestAttributesSequence": [request], "PatientWeight": 71}
    write_dicom_series(tmp_path, voxels, affine, EchoTime=90, InversionTime=0, **secrets)
    (series,) = list_series([tmp_path]).series
    details = series.details
    assert (details.patient_name, details.study_date) == ("secret^Zoë", "2024-01-31")
    assert (details.echo_ms, details.inversion_ms) == (90, None)
    rows = series.tags()
    assert ("(0040,1001)", "> Requested Procedure ID", "secret-4") in rows
    shown = {name: value for row in rows if not row.identifies_patient for _, name, value in [row]}
    assert shown["Echo Time"] == "90.0" and "Patient's Weight" not in shown
    assert not any("secret" in value or "20240131" in value for value in shown.values())
