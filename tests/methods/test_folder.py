import errno
import json
import os
from dataclasses import replace

import numpy as np
import pytest

from msviewer.methods.folder import ModelError, StoredModel, read_model, write_model
from msviewer.methods.registry import load_model

MODEL = StoredModel(
    "texture", {"credit": "ours"}, {"bias": 0.125}, {"net": {"w": np.arange(6.0).reshape(2, 3).T}}
)


@pytest.fixture
def folder(tmp_path):
    write_model(tmp_path / "model", MODEL)
    return tmp_path / "model"


def test_a_model_comes_back_as_it_was_saved(folder):
    found = read_model(folder)
    assert (found.method, found.card, found.state) == (MODEL.method, MODEL.card, MODEL.state)
    np.testing.assert_array_equal(found.tensors["net"]["w"], MODEL.tensors["net"]["w"])


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("model.json", lambda old: old[:40], "damaged: model.json is not valid JSON"),
        ("model.json", lambda old: b"[]", "damaged: model.json has no format version"),
        ("model.json", lambda old: old.replace(b"0.125", b"0.725"), "damaged: the numbers"),
        ("model.json", lambda old: old.replace(b'"net.', b'"../net.'), "not one of its own"),
        ("model.json", lambda old: json.dumps({"format_version": 99}).encode(), "newer msviewer"),
        ("model.json", lambda old: old.replace(b"texture", b"future"), "needs a newer msviewer"),
        ("model.json", lambda old: old, "does not fit the method texture"),
        ("net.safetensors", lambda old: old[:-1] + b"!", "damaged: net.safetensors"),
    ],
)
def test_a_damaged_or_newer_model_is_refused(folder, name, change, message):
    (folder / name).write_bytes(change((folder / name).read_bytes()))
    with pytest.raises(ModelError, match=message):
        load_model(folder)


@pytest.mark.parametrize("failure", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left on device")])
def test_a_failed_write_leaves_what_was_there(folder, monkeypatch, failure):
    def fail(descriptor):
        raise failure

    monkeypatch.setattr(os, "fsync", fail)
    for target in (folder, folder.with_name("new")):
        with pytest.raises(ModelError if isinstance(failure, OSError) else KeyboardInterrupt):
            write_model(target, replace(MODEL, state={}), replace=True)
    assert list(folder.parent.iterdir()) == [folder]
    assert read_model(folder).state == MODEL.state


def test_only_a_model_is_replaced_and_only_when_asked(folder):
    with pytest.raises(ModelError, match="already holds a model"):
        write_model(folder, MODEL)
    write_model(folder, replace(MODEL, tensors={}), replace=True)
    assert not read_model(folder).tensors
    (folder / "notes.txt").write_text("mine")
    with pytest.raises(ModelError, match="other files"):
        write_model(folder, MODEL, replace=True)
