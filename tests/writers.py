"""Write arrays as the files that users bring."""

from pathlib import Path

import nibabel
import numpy as np
from pydicom.dataset import Dataset, FileMetaDataset
from pydicom.uid import ExplicitVRLittleEndian, MRImageStorage, generate_uid
from pydicom.valuerep import format_number_as_ds

RAS_TO_LPS = np.diag([-1.0, -1.0, 1.0, 1.0])


def write_nifti(path, voxels, affine):
    """Save `voxels` at `path`, and return it. With `affine` None the file claims no orientation."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    voxels = np.asarray(voxels)
    voxels = voxels.astype({"bool": np.uint8, "int64": np.int32}.get(voxels.dtype.name, voxels.dtype))
    image = nibabel.Nifti1Image(voxels, affine)
    image.header.set_xyzt_units("mm")
    nibabel.save(image, path)
    return path


def write_dicom_series(folder, voxels, affine, *, shuffle=False, **tags):
    """Save (i, j, k) `voxels` as one MR image for each k, and return the files' paths in order of k.

    `affine` takes (i, j, k), which become (column, row, slice), to RAS+ mm. `shuffle` mixes up the file names
    and instance numbers. `tags` are DICOM keywords for every image; None leaves a tag out.
    """
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    images = mr_images(voxels, affine, **tags)
    numbers = np.random.default_rng(0).permutation(len(images)) if shuffle else range(len(images))
    taken = len(list(folder.iterdir()))  # so that several series can share a folder
    paths = []
    for image, number in zip(images, numbers, strict=True):
        if "InstanceNumber" not in tags:
            image.InstanceNumber = int(number) + 1
        paths.append(folder / f"IM{taken + number + 1:05d}.dcm")
        image.save_as(paths[-1], enforce_file_format=True)
    return paths


def mr_images(voxels, affine, **tags):
    """The datasets that `write_dicom_series` saves. Values that 16 bits cannot hold are rescaled."""
    stored, rescale = _as_16_bits(np.asarray(voxels))
    lps = RAS_TO_LPS @ affine
    sizes = np.linalg.norm(lps[:3, :3], axis=0)
    shared = {
        "SpecificCharacterSet": "ISO_IR 192",
        "SOPClassUID": MRImageStorage,
        "ImageType": ["ORIGINAL", "PRIMARY", "M", "ND"],
        "PatientName": "Test^Patient",
        "PatientID": "TEST-1",
        "PatientBirthDate": "",
        "PatientSex": "",
        "StudyInstanceUID": generate_uid(),
        "StudyDate": "20240131",
        "StudyTime": "120000",
        "StudyID": "1",
        "AccessionNumber": "",
        "ReferringPhysicianName": "",
        "Modality": "MR",
        "Manufacturer": "",
        "SeriesInstanceUID": generate_uid(),
        "SeriesNumber": 1,
        "SeriesDescription": "FLAIR",
        "BodyPartExamined": "BRAIN",
        "PatientPosition": "HFS",
        "FrameOfReferenceUID": generate_uid(),
        "PositionReferenceIndicator": "",
        "ScanningSequence": ["SE", "IR"],
        "SequenceVariant": "SK",
        "ScanOptions": "",
        "MRAcquisitionType": "2D",
        "RepetitionTime": "",
        "EchoTime": "",
        "InversionTime": "",
        "EchoTrainLength": "",
        "ImageOrientationPatient": _decimals([*lps[:3, 0] / sizes[0], *lps[:3, 1] / sizes[1]]),
        "PixelSpacing": _decimals([sizes[1], sizes[0]]),
        "SliceThickness": _decimals(sizes)[2],
        "SamplesPerPixel": 1,
        "PhotometricInterpretation": "MONOCHROME2",
        "Rows": stored.shape[1],
        "Columns": stored.shape[0],
        "BitsAllocated": 16,
        "BitsStored": 16,
        "HighBit": 15,
        "PixelRepresentation": int(stored.dtype.kind == "i"),
        **rescale,
    }
    images = []
    for k in range(stored.shape[2]):
        own = {
            "SOPInstanceUID": generate_uid(),
            "InstanceNumber": k + 1,
            "ImagePositionPatient": _decimals((lps @ (0, 0, k, 1))[:3]),
        }
        image = Dataset()
        image.update({key: value for key, value in (shared | own | tags).items() if value is not None})
        image.add_new("PixelData", "OW", stored[:, :, k].T.tobytes())
        image.file_meta = FileMetaDataset()
        image.file_meta.TransferSyntaxUID = ExplicitVRLittleEndian
        images.append(image)
    return images


def _as_16_bits(voxels):
    low, high = float(voxels.min()), float(voxels.max())
    stored = voxels.astype("<i2" if low < 0 else "<u2") if low >= -(2**15) and high < 2**16 else None
    if stored is not None and np.array_equal(stored, voxels):
        return stored, {}
    slope = (high - low) / 65535 or 1.0
    rescale = dict(zip(("RescaleSlope", "RescaleIntercept"), _decimals([slope, low]), strict=True))
    return np.rint((voxels.astype(float) - low) / slope).astype("<u2"), rescale


def _decimals(numbers):
    return [format_number_as_ds(float(number)) for number in numbers]
