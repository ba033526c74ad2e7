import numpy as np
import pytest
from pydicom.dataset import Dataset
from pydicom.fileset import FileSet
from pydicom.uid import DeflatedExplicitVRLittleEndian, ImplicitVRLittleEndian

from msviewer.progress import no_progress
from msviewer.scans import discs, list_series
from tests.writers import mr_images

FLAIR = {"EchoTime": 100, "RepetitionTime": 9000, "StudyInstanceUID": "1.2.3"}


@pytest.fixture(autouse=True)
def small_discs_count(monkeypatch):
    monkeypatch.setattr(discs, "LARGE_DISC_FILES", 10)


def others(voxels, affine):
    t1 = mr_images(voxels, affine, **FLAIR | {"EchoTime": 9}, SeriesDescription="T1", SeriesNumber=7)
    return t1 + mr_images(voxels, affine, **FLAIR, SeriesDescription="T2", PatientID="OTHER")


def burn(folder, images):
    """Scattered over three folders."""
    for number, image in enumerate(images):
        path = folder / str(number % 3) / f"IM{number}"
        path.parent.mkdir(exist_ok=True)
        image.save_as(path, enforce_file_format=True)


def first_flair(path):
    def choose(samples):
        return [each for each in samples if each.details.series_description == "FLAIR"][:1]

    return discs.first_series(str(path), choose, no_progress)


def in_two_series(images):
    for image in images[4:]:
        image.update({"SeriesInstanceUID": "1.2.9", "SeriesNumber": 2, "SeriesDescription": "rest"})


def with_a_uid_for_each(images):
    for number, image in enumerate(images):
        image.SeriesInstanceUID = f"1.2.9.{number}"


def with_drifting_echoes(images):
    for number, image in enumerate(images):
        image.EchoTime = 100 + 2 * number


def in_several_syntaxes(images):
    images[2].file_meta.TransferSyntaxUID = DeflatedExplicitVRLittleEndian
    images[3].file_meta.TransferSyntaxUID = ImplicitVRLittleEndian


def with_references(images):
    for number, image in enumerate(images):
        reference = Dataset()
        reference.SeriesInstanceUID = f"1.2.8.{number % 2}"
        image.ReferencedSeriesSequence = [reference]


@pytest.mark.parametrize(
    "quirk",
    [list, in_two_series, with_a_uid_for_each, with_drifting_echoes, in_several_syntaxes, with_references],
)
def test_the_first_series_is_whole_and_as_the_full_listing_has_it(tmp_path, voxels, affine, quirk):
    flair = mr_images(voxels, affine, **FLAIR)
    quirk(flair)
    burn(tmp_path, flair + others(voxels + 500, affine))
    (first,) = first_flair(tmp_path)
    assert np.array_equal(first.load().voxels, voxels)
    assert (first.files, first.name) in [(each.files, each.name) for each in list_series(tmp_path).series]


def test_a_patient_with_the_same_uids_is_kept_apart(tmp_path, voxels, affine):
    same = FLAIR | {"SeriesInstanceUID": "1.2.4"}
    burn(tmp_path, mr_images(voxels, affine, **same) + mr_images(voxels + 500, affine, **same, PatientID="B"))
    (first,) = first_flair(tmp_path)
    assert np.array_equal(first.load().voxels, voxels + 500 * (first.details.patient_id == "B"))


def test_series_that_look_alike_are_not_read(tmp_path, voxels, affine, monkeypatch):
    monkeypatch.setattr(discs, "_MOST_FILES_READ", 7)
    alike = FLAIR | {"EchoTime": 60, "SeriesDescription": "DWI", "SeriesNumber": 2}
    copies = [image for _ in range(3) for image in mr_images(voxels, affine, **alike)]
    burn(tmp_path, mr_images(voxels, affine, **FLAIR) + copies)
    assert len(first_flair(tmp_path)) == 1


def test_a_damaged_file_is_told_of_from_the_start(tmp_path, voxels, affine):
    burn(tmp_path, mr_images(voxels, affine, **FLAIR) + others(voxels, affine))
    last = tmp_path / "0" / "IM6"
    last.write_bytes(last.read_bytes()[:400])
    (first,) = first_flair(tmp_path)
    assert any("IM6" in warning for warning in first.load().warnings)


def test_a_dicomdir_gives_only_a_series_of_which_it_names_every_file(tmp_path, voxels, affine):
    flair = mr_images(voxels, affine, **FLAIR)
    index = FileSet()
    for image in flair[:-1] + others(voxels, affine):
        index.add(image)
    index.write(tmp_path)
    index._stage["t"].cleanup()
    (first,) = first_flair(tmp_path / "DICOMDIR")
    assert first.slice_count == 6
    flair[-1].save_as(tmp_path / "LATE", enforce_file_format=True)
    assert first_flair(tmp_path / "DICOMDIR") == []
    assert first_flair(tmp_path)[0].slice_count == 7


def test_a_small_folder_or_a_file_is_left_to_the_listing(tmp_path, voxels, affine):
    burn(tmp_path, mr_images(voxels, affine, **FLAIR))
    assert first_flair(tmp_path) == first_flair(tmp_path / "0" / "IM0") == first_flair(tmp_path / "no") == []
