"""Which methods there are, and opening a model by name or folder. Importing this does not import torch."""

import os
import pkgutil
from importlib.util import find_spec
from pathlib import Path

from msviewer.bundled import MODELS
from msviewer.methods.folder import MANIFEST, ModelError, damaged, read_model
from msviewer.methods.reading import Model

# Each class has `from_stored(stored: StoredModel)`. A bundled model is named after its method.
_MODEL_CLASSES = {
    "lesion": "msviewer.methods.lesion:LesionModel",
    "texture": "msviewer.methods.texture:TextureModel",
    "composite": "msviewer.methods.composite:CompositeModel",
    "vgg16-woa": "msviewer.methods.vgg16_woa:Vgg16WoaModel",
}
METHODS = tuple(_MODEL_CLASSES)
DEFAULT_MODEL = "lesion"


def bundled_names() -> tuple[str, ...]:
    return tuple(name for name in METHODS if (MODELS / name / MANIFEST).is_file())


def load_model(name_or_folder: str | os.PathLike[str] = DEFAULT_MODEL) -> Model:
    """A bundled model by its name, or the one in a folder. Raises `ModelError`.

    This never uses the network: `vgg16-woa` raises `WeightsMissing` until `vgg16_weights` has them.
    """
    folder = model_folder(name_or_folder)
    stored = read_model(folder)
    if stored.method not in _MODEL_CLASSES:
        raise ModelError(
            f"The model in {folder} uses the method {stored.method!r}, which needs a newer msviewer."
        )
    if stored.method == "vgg16-woa":
        check_torch()
    model_class = pkgutil.resolve_name(_MODEL_CLASSES[stored.method])
    try:
        return model_class.from_stored(stored)
    except (AttributeError, LookupError, TypeError, ValueError, RuntimeError) as error:
        raise damaged(folder, f"its content does not fit the method {stored.method}") from error


def check_torch() -> None:
    """Raises `ModelError` where torch is not installed."""
    if find_spec("torch") is None:
        raise ModelError(
            "Training, evaluating and VGG16 need PyTorch, which is not installed: it has no build for "
            "Intel Macs. The other models read scans without it."
        )


def model_folder(name_or_folder: str | os.PathLike[str]) -> Path:
    """A bundled name wins over a folder of the same name, which `./NAME` or a `Path` reaches."""
    if isinstance(name_or_folder, str) and name_or_folder in bundled_names():
        return MODELS / name_or_folder
    path = Path(name_or_folder)
    if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises where it may not look)
        raise ModelError(
            f"{name_or_folder} is neither a folder nor a bundled model ({', '.join(bundled_names())})."
        )
    return path.parent if path.name == MANIFEST else path
