import nibabel
import numpy as np
import pytest
from PIL import Image, ImageOps

from msviewer.bundled import SAMPLE_SCAN
from msviewer.training.dataset import load_datasets
from msviewer.training.pictures import Framing
from msviewer.training.request import Request
from msviewer.training.tables import DataError
from tests.training.pictures import write_classes


def load(data, **given):
    return load_datasets(Request(data, "texture", **given), {})


def test_folders_merge_and_the_patients_class_is_the_positive_one(tmp_path):
    write_classes(tmp_path, dict.fromkeys(["MS Axial_crop", "MS Saggital_crop", "Normal Axial_crop"], 1), 2)
    (dataset,) = load(tmp_path, merges=[("MS", "ms *"), ("Normal", "Normal Axial_crop")])
    assert dataset.classes == ("Normal", "MS")
    assert np.bincount(dataset.codes).tolist() == [2, 4]
    with pytest.raises(DataError, match="No folder matches 'Control"):
        load(tmp_path, merges=[("Control", "Control*")])


def test_near_duplicates_share_a_group(tmp_path):
    write_classes(tmp_path, {"a": 1, "b": 2}, 3)
    with Image.open(tmp_path / "b" / "0.png") as original:
        original.resize((150, 150)).point(lambda grey: 0.7 * grey).save(tmp_path / "b" / "7.jpg", quality=60)
        ImageOps.expand(ImageOps.mirror(original), (30, 0, 5, 20)).save(tmp_path / "b" / "8.png")
    said = []
    (dataset,) = load(tmp_path, warn=said.append)
    assert "the folds are by image" in said[0]
    assert dataset.groups.tolist() == [0, 1, 2, 3, 4, 5, 3, 3]
    assert not dataset.subjects


def test_the_brain_is_cut_out_of_a_classes_pictures_where_there_is_one(tmp_path):
    write_classes(tmp_path, {"a": 1, "b": 2}, 2)
    head = np.asarray(nibabel.load(SAMPLE_SCAN).dataobj[..., 28]).T[::-1]
    Image.fromarray(head).save(tmp_path / "b" / "head.png")
    Image.fromarray(head[:12, :12] + np.eye(12, dtype=np.uint8)).save(tmp_path / "b" / "tiny.png")
    describers = {"shown": lambda picture: np.array([picture.mask.mean()])}
    (dataset,) = load_datasets(Request(tmp_path, "texture"), describers, framings=set(Framing))
    whole, cut = (
        dataset.framed(framing).vectors["shown"][:, 0] for framing in (Framing.WHOLE, Framing.BRAIN)
    )
    assert whole.tolist() == [1] * 6
    assert 0.35 < cut[4] < 0.6 and cut[5] == 1
    assert dataset.brainless == np.count_nonzero(cut == 1)


def test_a_class_of_one_names_its_row(tmp_path):
    write_classes(tmp_path, {"a": 1}, 4)
    lines = ["subject,image,class", "p,a/0.png,x", "q,a/1.png,X", "r,a/2.png,y", "R,a/3.png,y"]
    (tmp_path / "t.csv").write_text("\n".join(lines))
    with pytest.raises(DataError, match=r"t\.csv, row 4: this is the only patient .* class 'y'"):
        load(tmp_path / "t.csv")


def test_split_folders_are_not_taken_for_classes(tmp_path):
    with pytest.raises(DataError, match="is a split"):
        load(write_classes(tmp_path, {"Training/a": 1, "Testing/a": 1}, 2))


def test_slices_are_labelled_by_their_masks_and_grouped_by_patient(shared, tmp_path):
    folders = [shared / "scans" / f"ms3seg-{number}" for number in (104670, 101228, 101627)]
    lines = [f"{each.name},{each}/flair.nii.gz,{each}/lesions.nii.gz" for each in folders]
    (tmp_path / "t.csv").write_text("\n".join(["subject,flair,lesions", *lines]))
    (dataset,) = load(tmp_path / "t.csv")
    assert (dataset.key, dataset.classes) == ("FLAIR", ("none", "lesion"))
    for folder in folders:
        mask = nibabel.load(folder / "lesions.nii.gz")
        areas = (mask.get_fdata() > 0).sum(axis=(0, 1)) * np.prod(mask.header.get_zooms()[:2])
        assert (
            dataset.codes[dataset.groups == dataset.subjects.index(folder.name)].sum() == (areas >= 7).sum()
        )
