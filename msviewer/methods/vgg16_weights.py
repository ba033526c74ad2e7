"""Where VGG16's ImageNet weights are. They are not bundled, and only `download` uses the network."""

import hashlib
import io
import os
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msviewer.methods.folder import ModelError
from msviewer.progress import Cancelled, Progress, no_progress

if TYPE_CHECKING:
    from msviewer.features.vgg16 import Vgg16

REPOSITORY, FILE_NAME, DOWNLOAD_MB = "timm/vgg16.tv_in1k", "model.safetensors", 553
REVISION = "b8d8aa2dd860af9233c8c67385a8097fd6c35d3f"
FOLDER_VARIABLE = "MSVIEWER_VGG16_WEIGHTS"

# Of the convolutions. Other weights of the same shape would give votes that look sound and mean nothing.
_FINGERPRINT = "40acdda7c6b05249f81637b2571671ce938507c5f986db17af374cf62a2f42a6"
_named_folder: Path | None = None


class WeightsMissing(ModelError):
    """The weights are not on this computer, and could be downloaded."""


def use_folder(folder: Path | None) -> None:
    """Read the weights from this folder or file from now on. None goes back to the usual places."""
    global _named_folder
    _named_folder = folder


def find() -> Path | None:
    """The file in the named folder, else in that of `FOLDER_VARIABLE`, else the downloaded one, if any."""
    if named := _named_folder or os.environ.get(FOLDER_VARIABLE):
        return Path(named) / FILE_NAME if Path(named).is_dir() else Path(named)
    from huggingface_hub import try_to_load_from_cache

    found = try_to_load_from_cache(REPOSITORY, FILE_NAME, revision=REVISION)
    return Path(found) if isinstance(found, str) else None


def download(progress: Progress = no_progress) -> Path:
    """Fetch the weights into Hugging Face's cache. Raises `ModelError`, or `Cancelled` through `progress`."""
    from huggingface_hub import constants, hf_hub_download
    from tqdm import tqdm

    class Relay(tqdm):
        def __init__(self, total: int | None = None, initial: int = 0, **_: Any) -> None:
            super().__init__(total=total or DOWNLOAD_MB * 10**6, initial=initial, file=io.StringIO())

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            progress(min(self.n / self.total, 1.0))

    # Xet's transfers run in native threads, which an exception from `progress` does not stop.
    constants.HF_HUB_DISABLE_XET = True
    try:
        return Path(hf_hub_download(REPOSITORY, FILE_NAME, revision=REVISION, token=False, tqdm_class=Relay))
    except Cancelled:
        raise
    except Exception as error:  # Which ones its HTTP client raises depends on the hub's version.
        cause = getattr(error, "strerror", None) or "this computer is offline, or huggingface.co is refusing"
        raise ModelError(
            f"VGG16's weights could not be downloaded: {cause}. The other methods work without them, and a "
            f"folder with {FILE_NAME} of {REPOSITORY} can be named in {FOLDER_VARIABLE} instead."
        ) from error


def network() -> "Vgg16":
    """The extractor with its weights, loaded once. Raises `WeightsMissing` or `ModelError`."""
    path = find()
    if path is None:
        raise WeightsMissing(f"This method needs VGG16's weights, a download of {DOWNLOAD_MB} MB.")
    return _load(path)


@cache
def _load(path: Path) -> "Vgg16":
    import torch
    from safetensors import SafetensorError, safe_open

    from msviewer.features.vgg16 import Vgg16

    with torch.device("meta"):
        extractor = Vgg16()
    if not path.is_file():
        raise ModelError(f"VGG16's weights are not at {path}: it must be {FILE_NAME} of {REPOSITORY}.")
    wrong = ModelError(f"{path} is damaged, or is not {FILE_NAME} of {REPOSITORY}.")
    try:
        with safe_open(path, "pt") as file:
            weights = {name: file.get_tensor(name).float() for name in extractor.state_dict()}
    except (OSError, SafetensorError) as error:
        raise wrong from error
    if (
        hashlib.sha256(b"".join(each.numpy().tobytes() for each in weights.values())).hexdigest()
        != _FINGERPRINT
    ):
        raise wrong
    extractor.load_state_dict(weights, assign=True)
    return extractor.to(memory_format=torch.channels_last).eval()  # type: ignore[call-overload]
