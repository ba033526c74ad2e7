"""The ways that DICOM stores pixels, and the process that decodes the compressed ones."""

import gzip
import os
import signal
import subprocess
import sys
from pathlib import Path

import nibabel
import numpy as np
import pydicom
import pytest
import SimpleITK
from pydicom import uid

from msviewer import ScanError, open_scans
from msviewer.scans.dicom import decoder
from tests.writers import mr_images, write_dicom_series

SAMPLES = Path(pydicom.__file__).parent / "data" / "test_files"


@pytest.mark.parametrize(
    "name",
    [
        "MR_small_implicit.dcm",
        "MR_small_bigendian.dcm",
        "MR_small_padded.dcm",
        "MR_small_RLE.dcm",
        "MR_small_jp2klossless.dcm",
        "MR_small_jpeg_ls_lossless.dcm",
        "JPGExtended.dcm",
        "CT_small.dcm",
        "image_dfl.dcm",
    ],
)
def test_grey_values_agree_with_simpleitk(name):
    expected = SimpleITK.GetArrayFromImage(SimpleITK.ReadImage(SAMPLES / name))
    np.testing.assert_array_equal(open_scans(SAMPLES / name)[0].voxels.T, expected)


@pytest.mark.parametrize(
    "name",
    [
        "examples_palette.dcm",
        "ExplVR_BigEnd.dcm",
        "SC_ybr_full_422_uncompressed.dcm",
        "SC_rgb_rle_2frame.dcm",
    ],
)
def test_colour_becomes_luminance(name):
    dataset = pydicom.dcmread(SAMPLES / name)
    rgb = dataset.pixel_array
    rgb = pydicom.pixels.apply_color_lut(rgb, dataset) if rgb.ndim == 2 else rgb
    (scan,) = open_scans(SAMPLES / name)
    np.testing.assert_allclose(scan.voxels.T.squeeze(), rgb @ (0.299, 0.587, 0.114), atol=0.02)
    # The palette example is a grey ultrasound under a flat blue banner.
    assert scan.coloured == ("palette" not in name)


@pytest.mark.parametrize(("implicit", "little"), [(True, True), (False, True), (False, False)])
def test_file_without_preamble(tmp_path, voxels, affine, implicit, little):
    (image,) = mr_images(voxels[..., :1], affine)
    del image.file_meta
    image.PixelData = voxels[..., 0].T.astype("<u2" if little else ">u2").tobytes()
    image.save_as(tmp_path / "1", implicit_vr=implicit, little_endian=little)
    np.testing.assert_array_equal(open_scans(tmp_path / "1")[0].voxels, voxels[..., :1])


def test_bits_above_the_stored_ones_are_dropped(tmp_path, voxels, affine):
    write_dicom_series(tmp_path, voxels + 0x4000, affine, BitsStored=12, HighBit=11)
    np.testing.assert_array_equal(open_scans(tmp_path)[0].voxels, voxels)


def test_gzipped_mosaic_agrees_with_nibabel():
    path = Path(nibabel.__file__).parent / "nicom/tests/data/siemens_dwi_1000.dcm.gz"
    with gzip.open(path) as stream:
        dataset = pydicom.dcmread(stream)
    (scan,) = open_scans(path)
    from nibabel.nicom.dicomwrappers import wrapper_from_data

    expected = np.diag([-1, -1, 1, 1]) @ wrapper_from_data(dataset).affine[:, [1, 0, 2, 3]]
    np.testing.assert_allclose(scan.affine, expected, atol=1e-3)
    assert (scan.voxels.shape, scan.details.diffusion_b) == ((128, 128, 48), 1000)


@pytest.mark.parametrize("case", ["siemens_mosaic_coronal", "siemens_mosaic_sagittal", "uih_grid"])
def test_mosaic_in_implicit_vr_and_without_private_tags(shared, tmp_path, case):
    original = next((shared / "formats" / case).iterdir())
    dataset = pydicom.dcmread(original)
    dataset.file_meta.TransferSyntaxUID = uid.ImplicitVRLittleEndian
    dataset.save_as(tmp_path / "implicit")
    np.testing.assert_allclose(open_scans(tmp_path / "implicit")[0].affine, open_scans(original)[0].affine)
    dataset.remove_private_tags()
    dataset.save_as(tmp_path / "anonymised")
    (scan,) = open_scans(tmp_path / "anonymised")
    assert scan.affine is None and "mosaic" in scan.warnings[0]


def test_unknown_compression_is_named(tmp_path):
    dataset = pydicom.dcmread(SAMPLES / "MR_small_RLE.dcm")
    dataset.file_meta.TransferSyntaxUID = uid.MPEG2MPML
    dataset.save_as(tmp_path / "film.dcm")
    with pytest.raises(ScanError, match=r"film\.dcm is compressed .*MPEG2"):
        open_scans(tmp_path / "film.dcm")


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize("fate", ["SIGSEGV", "SIGSTOP"])
def test_decoder_that_crashes_or_hangs_is_replaced(monkeypatch, fate):
    path = SAMPLES / "MR_small_jp2klossless.dcm"
    expected = open_scans(path)[0].voxels
    child, send = decoder._child, decoder._send
    open_scans(path)
    assert decoder._child is child

    def send_to_doomed_child(pipe, message):
        child.process.send_signal(getattr(signal, fate))
        send(pipe, message)

    with monkeypatch.context() as patch:
        patch.setattr(decoder, "_send", send_to_doomed_child)
        patch.setattr(decoder, "FRAME_SECONDS", 0.2)
        with pytest.raises(ScanError, match=f"{path.name} is damaged"):
            open_scans(path)
    assert child.process.poll() is not None
    np.testing.assert_array_equal(open_scans(path)[0].voxels, expected)


@pytest.mark.parametrize(
    "frozen", [False, pytest.param(True, marks=pytest.mark.skipif(os.name != "posix", reason="needs #!"))]
)
def test_script_without_a_main_guard_runs_once(tmp_path, frozen):
    script = tmp_path / "script.py"
    script.write_text(
        f"#!{sys.executable}\n"
        "import sys\n"
        + ("sys.frozen, sys.executable = True, sys.argv[0]\n" if frozen else "")
        + "import msviewer\n"
        f"print(msviewer.open_scans({str(SAMPLES / 'MR_small_jp2klossless.dcm')!r})[0].voxels.shape)\n"
        "print({'torch', 'sklearn', 'highdicom', 'SimpleITK'} & set(sys.modules))\n"
    )
    script.chmod(0o700)
    run = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=120)
    assert (run.stdout.splitlines(), run.stderr) == (["(64, 64, 1)", "set()"], "")
