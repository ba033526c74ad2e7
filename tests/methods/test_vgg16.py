import re

import huggingface_hub
import numpy as np
import pytest
import safetensors.torch

from msviewer.features.vgg16 import Vgg16
from msviewer.methods import vgg16_weights
from msviewer.methods.folder import ModelError, read_model, write_model
from msviewer.methods.preparation import whole_picture
from msviewer.methods.registry import load_model
from msviewer.methods.vgg16_woa import FEATURE_NAMES, Vgg16Head, Vgg16WoaModel
from msviewer.progress import Cancelled
from msviewer.scans import open_scans
from msviewer.scans.stack import SliceStack
from msviewer.training.recipes import Vgg16Recipe
from msviewer.training.request import Request


@pytest.fixture
def no_weights(monkeypatch):
    monkeypatch.delenv(vgg16_weights.FOLDER_VARIABLE, raising=False)
    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda *_, **__: None)


def test_loading_never_downloads(no_weights):
    with pytest.raises(vgg16_weights.WeightsMissing, match="553 MB"):
        load_model("vgg16-woa")


def test_one_revision_is_fetched_and_is_then_found_in_the_cache(tmp_path, monkeypatch):
    def fetch(repository, name, revision, **_):
        assert re.fullmatch("[0-9a-f]{40}", revision), "a branch or a tag can be moved"
        file = tmp_path / f"models--{repository.replace('/', '--')}" / "snapshots" / revision / name
        file.parent.mkdir(parents=True)
        file.touch()
        return file

    monkeypatch.delenv(vgg16_weights.FOLDER_VARIABLE, raising=False)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", fetch)
    assert vgg16_weights.find() is None
    assert vgg16_weights.download() == vgg16_weights.find()


def test_offline_is_said_in_a_sentence(monkeypatch):
    def refuse(*_, **__):
        raise huggingface_hub.errors.LocalEntryNotFoundError("no connection")

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", refuse)
    with pytest.raises(ModelError, match=r"offline.*other methods work"):
        vgg16_weights.download()


def test_a_download_reports_progress_and_can_be_cancelled(monkeypatch):
    def transfer(*_, tqdm_class, **__):
        with tqdm_class(total=100, initial=0, unit="B", name="download") as bar:
            for _ in range(4):
                bar.update(25)

    def progress(share):
        shares.append(share)
        if share >= 0.5:
            raise Cancelled

    shares = []
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", transfer)
    with pytest.raises(Cancelled):
        vgg16_weights.download(progress)
    assert shares == [0.25, 0.5]


def test_other_weights_of_the_same_shape_are_refused(tmp_path, monkeypatch):
    safetensors.torch.save_file(Vgg16().half().state_dict(), tmp_path / vgg16_weights.FILE_NAME)
    monkeypatch.setenv(vgg16_weights.FOLDER_VARIABLE, str(tmp_path))
    with pytest.raises(ModelError, match="is damaged, or is not"):
        vgg16_weights.network()


def test_a_picture_gives_25088_deep_features_and_the_named_ones(monkeypatch):
    monkeypatch.setattr(vgg16_weights, "network", Vgg16)
    vector = Vgg16WoaModel.describe(whole_picture(np.random.default_rng(0).random((50, 60))))
    assert vector.shape == (len(FEATURE_NAMES) + 25088,) and np.isfinite(vector).all()


def test_every_classifier_learns_and_survives_its_folder(tmp_path):
    codes = np.arange(36) % 2
    vectors = np.random.default_rng(0).random((36, len(FEATURE_NAMES) + 512), np.float32)
    vectors[:, 300:] += codes[:, None]
    for name in ("ann", "svm", "forest", "knn", "logistic", "cnn"):
        recipe = Vgg16Recipe(Request(tmp_path, "vgg16-woa", options={"classifier": name}, cache=tmp_path))
        head = recipe.fit(vectors[:24], codes[:24], np.arange(24) // 2)
        write_model(tmp_path / name, Vgg16WoaModel({}, ("none", "lesion"), {"FLAIR": head}).to_stored())
        stored = read_model(tmp_path / name)
        restored = Vgg16WoaModel.restore_head(stored.state["heads"]["FLAIR"], stored.tensors["FLAIR"])
        assert isinstance(restored, Vgg16Head)
        assert (restored.probabilities(vectors[24:])[..., 0].argmax(axis=1) == codes[24:]).all()
    assert len(list(tmp_path.glob("whales-*"))) == 1


def test_the_real_weights_tell_a_slice_with_lesions_from_one_without(shared):
    if vgg16_weights.find() is None:
        pytest.skip("VGG16's weights have not been downloaded: run msviewer classify --model vgg16-woa once")
    stack = SliceStack.of(open_scans(shared / "scans/ms3seg-104670/flair.nii.gz")[0])
    reading = load_model("vgg16-woa").read(stack)
    assert [reading.judge_slice(index).verdict for index in (2, 11)] == ["none", "lesion"]
    assert list(reading.judge_slice(11).votes) == ["vgg16-woa"]
