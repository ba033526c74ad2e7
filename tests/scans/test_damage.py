"""Damaged and oversized files open or give a sentence, and nothing else."""

import shutil
import struct
import subprocess
import sys
import zlib
from pathlib import Path

import nibabel
import numpy as np
import pydicom
import pytest
from PIL import Image

from msviewer import ScanError, open_scans
from msviewer.scans import limits, list_series
from tests.writers import mr_images, write_dicom_series, write_nifti

SAMPLES = Path(pydicom.__file__).parent / "data" / "test_files"


def spoilt(data, rng):
    if rng.random() < 0.3:
        return data[: rng.integers(len(data))]
    altered = np.frombuffer(data, np.uint8).copy()
    places = rng.integers(min(len(data), rng.choice([400, 2000, len(data)])), size=rng.integers(1, 9))
    altered[places] = rng.choice([0, 255, rng.integers(256)], len(places))
    return altered.tobytes()


def survives_damage(path, opened, rounds):
    """Spoil `path` again and again, and use all that `opened` offers."""
    good, rng, refused = path.read_bytes(), np.random.default_rng(7), 0
    for _ in range(rounds):
        path.write_bytes(spoilt(good, rng))
        try:
            for series in list_series([opened]).series:
                scan = series.load()
                assert np.isfinite(scan.voxels).all() and scan.voxels.ndim in (3, 4)
                assert scan.affine is None or abs(np.linalg.det(scan.affine)) > 0
                assert series.preview().ndim == 2 and series.tags()
        except ScanError as error:
            assert path.name in str(error)
            refused += 1
    return refused


@pytest.mark.parametrize("name", ["a.nii", "a.nii.gz", "a.png", "a.jpg", "a.tif", "a.bmp", "a.dcm", "a.zip"])
def test_random_damage(tmp_path, voxels, affine, name):
    path = tmp_path / name
    if ".nii" in name:
        write_nifti(path, voxels, affine)
    elif name == "a.dcm":
        write_dicom_series(tmp_path, voxels[..., :1], affine)[0].rename(path)
    elif name == "a.zip":
        write_dicom_series(tmp_path / "in", voxels[..., :2], affine)
        shutil.make_archive(tmp_path / "a", "zip", tmp_path / "in")
    else:
        Image.fromarray(voxels.reshape(14, 15).astype(np.uint8)).save(path)
    assert survives_damage(path, path, 80) > 0


@pytest.mark.parametrize(
    "name", ["MR_small_jp2klossless", "MR_small_jpeg_ls_lossless", "SC_rgb_jpeg_gdcm", "image_dfl"]
)
def test_random_damage_to_compressed_dicom(tmp_path, name):
    path = Path(shutil.copy(SAMPLES / f"{name}.dcm", tmp_path))
    assert survives_damage(path, path, 12) > 0


def test_random_damage_to_one_file_never_loses_the_series(tmp_path, voxels, affine):
    paths = write_dicom_series(tmp_path, voxels[..., :4], affine)
    good, rng = paths[1].read_bytes(), np.random.default_rng(7)
    for _ in range(60):
        paths[1].write_bytes(spoilt(good, rng))
        slices = [image for scan in open_scans(tmp_path) for image in scan.voxels.T]
        for k in (0, 2, 3):
            assert any(np.array_equal(image, voxels[..., k].T) for image in slices)


@pytest.mark.parametrize(("k", "kept"), [(3, -10), (3, 400), (3, 100), (3, 0), (0, -10), (6, -10)])
def test_damaged_file_is_named_and_its_gap_shown(tmp_path, voxels, affine, k, kept):
    path = write_dicom_series(tmp_path, voxels, affine)[k]
    path.write_bytes(path.read_bytes()[:kept])
    listing = list_series([tmp_path])
    (problem,), scan = listing.problems, listing.series[0].load()
    assert path.name in problem and problem in scan.warnings
    assert scan.filled_slices == (k,) and scan.source_images[k] is None
    np.testing.assert_array_equal(np.delete(scan.voxels, k, 2), np.delete(voxels, k, 2))
    np.testing.assert_allclose(scan.affine, affine)


def test_cut_jpeg_is_not_padded_with_grey(tmp_path):
    (tmp_path / "a.dcm").write_bytes((SAMPLES / "SC_rgb_jpeg_gdcm.dcm").read_bytes()[:-200])
    with pytest.raises(ScanError, match=r"a\.dcm is cut short"):
        open_scans(tmp_path / "a.dcm")


@pytest.mark.parametrize("inside_sequence", [False, True])
def test_unfinished_copy_that_ends_in_zeros(tmp_path, voxels, affine, inside_sequence):
    path = write_dicom_series(tmp_path, voxels[..., :1], affine)[0]
    data = path.read_bytes()
    data = data[: data.index(b"\x10\0\x10\0PN")]
    with path.open("wb") as stream:
        stream.write(data + (b"\x08\0\x40\x11SQ\0\0\xff\xff\xff\xff" if inside_sequence else b""))
        stream.truncate(50_000_000)
    with pytest.raises(ScanError, match="is damaged"):
        open_scans(path)


@pytest.mark.parametrize(
    ("limit", "given"),
    [
        ("MAX_FILES", "in"),
        ("MAX_FILES", "a.zip"),
        ("MAX_UNPACKED_BYTES", "a.zip"),
        ("MAX_VOXELS", "in"),
        ("MAX_INFLATED_BYTES", SAMPLES / "image_dfl.dcm"),
    ],
)
def test_limits(tmp_path, monkeypatch, voxels, affine, limit, given):
    write_dicom_series(tmp_path / "in", voxels, affine)
    shutil.make_archive(tmp_path / "a", "zip", tmp_path / "in")
    monkeypatch.setattr(limits, limit, 6 if limit == "MAX_FILES" else 100)
    with pytest.raises(ScanError, match="limit"):
        list_series([tmp_path / given])


@pytest.mark.skipif(sys.platform != "linux", reason="needs a memory cap")
def test_large_claims_are_refused_under_a_memory_cap(tmp_path, voxels, affine):
    for name, shape in (("huge.nii", (30000, 30000, 30000)), ("hollow.nii", (700, 700, 700))):
        header = nibabel.Nifti1Header()
        header.set_data_shape(shape)
        (tmp_path / name).write_bytes(header.binaryblock + bytes(100))
    for name, tags in (
        ("huge.dcm", {"Rows": 65535, "Columns": 65535}),
        ("hollow.dcm", {"Rows": 2000, "Columns": 2000, "NumberOfFrames": 100}),
        ("frames.dcm", {"NumberOfFrames": 10_000_000}),
    ):
        mr_images(voxels, affine, **tags)[0].save_as(tmp_path / name, enforce_file_format=True)
    Image.new("L", (1, 1)).save(tmp_path / "huge.png")
    png = bytearray((tmp_path / "huge.png").read_bytes())
    png[16:24] = struct.pack(">2L", 60000, 60000)
    png[29:33] = struct.pack(">L", zlib.crc32(png[12:29]))
    (tmp_path / "huge.png").write_bytes(png)
    script = (
        "import pathlib, resource, sys, msviewer.scans.dicom.series, msviewer.scans.pictures\n"
        "pages = int(pathlib.Path('/proc/self/statm').read_text().split()[0])\n"
        "resource.setrlimit(resource.RLIMIT_AS, (pages * resource.getpagesize() + 200_000_000,) * 2)\n"
        "for path in pathlib.Path(sys.argv[1]).iterdir():\n"
        "    try: msviewer.open_scans(path)\n"
        "    except msviewer.ScanError as error: print(error)\n"
    )
    run = subprocess.run(
        [sys.executable, "-c", script, tmp_path], capture_output=True, text=True, timeout=120
    )
    sentences = run.stdout.splitlines()
    assert (len(sentences), run.stderr) == (6, "")
    for sentence in sentences:
        assert ("is cut short" if sentence.startswith("hollow") else "is too large") in sentence


def test_a_wholly_damaged_series_is_named_by_the_rest_of_its_study_alone(tmp_path):
    def write(name, study):
        tags = {"SeriesDescription": name, "StudyInstanceUID": study}
        return write_dicom_series(tmp_path / name, np.ones((32, 32, 5), np.int16), np.eye(4), **tags)

    write("T2", "1.2.3")
    write("Earlier", "1.2.4")
    write("Of no study", "")
    for file in (*write("FLAIR", "1.2.3"), *write("Of none either", "")):
        file.write_bytes(file.read_bytes()[:-500])
    warnings = {series.name: series.load().warnings for series in list_series(tmp_path).series}
    assert warnings == {
        "T2": ("This study's series FLAIR is damaged, and was not looked at.",),
        "Earlier": (),
        "Of no study": (),
    }
