"""Random cuts through a head, and what scanners and picture files do to them."""

import io
import string
from dataclasses import dataclass

import numpy as np
import torch
from PIL import Image, ImageDraw
from torch import Tensor
from torch.nn import functional

from msviewer.lesions.networks import FinderNetwork
from msviewer.training.lesion.head import Head, Truth, slab_mean

_LESION_SHARE_OF_SLAB = 0.35


@dataclass(frozen=True)
class Cut:
    """Where a sample is taken: a slab of `thickness` voxels across `axis`, about the voxel `centre`."""

    axis: int
    centre: tuple[int, ...]
    thickness: int
    neighbours: tuple[int, ...] = (0,)


def is_thin(head: Head) -> bool:
    return head.shape[0] > 1 and head.spacing_mm[0] < FinderNetwork.THIN_MM


def random_thickness(head: Head, axis: int, rng: np.random.Generator, thick_share: float) -> int:
    """One voxel, or as many as make a slice of 2 to 7 mm."""
    return max(1, round(rng.uniform(2, 7) / head.spacing_mm[axis])) if rng.random() < thick_share else 1


def sample(
    head: Head, cut: Cut, paint: np.ndarray | None, size: int, to_mm: np.ndarray, layers: tuple[Truth, ...]
) -> tuple[Tensor, Tensor]:
    """(neighbour, size, size) images, (layer, size, size) truth. (2, 2) `to_mm` turns and scales pixels."""
    in_plane = [axis for axis in range(3) if axis != cut.axis]
    to_voxels = to_mm / np.array([head.spacing_mm[axis] for axis in in_plane])[:, None]
    if cut.axis > 0:
        to_voxels[0] *= -1  # slices run upwards, rows downwards
    reach = np.ceil(np.abs(to_voxels).sum(1) * size / 2).astype(int) + 1
    middle = np.array([cut.centre[axis] for axis in in_plane])
    first = np.maximum(middle - reach, 0)
    window = (slice(first[0], middle[0] + reach[0]), slice(first[1], middle[1] + reach[1]))

    index = cut.centre[cut.axis]
    planes = [head.cut(cut.axis, index + step, cut.thickness, window, paint) for step in cut.neighbours]
    for layer in layers:
        thickness = cut.thickness if layer is Truth.LESION else 1
        share = slab_mean(head.truth[layer][head.slab(cut.axis, index, thickness, window)], cut.axis)
        planes.append(np.minimum(share * (0.5 / _LESION_SHARE_OF_SLAB), 1) if thickness > 1 else share)

    extent = np.array(planes[0].shape)
    theta = np.column_stack([to_voxels * size, 2 * (middle - first) + 1 - extent]) / extent[:, None]
    theta = torch.tensor(theta[::-1].copy(), dtype=torch.float32)  # torch counts x before y
    steps = (torch.arange(size) * 2 + 1) / size - 1
    grid = (theta[:, 0] * steps[:, None, None] + theta[:, 1] * steps[:, None] + theta[:, 2])[None]
    values = torch.from_numpy(np.stack(planes))[None]
    count = len(cut.neighbours)
    images = functional.grid_sample(values[:, :count], grid, "bilinear", align_corners=False)
    truth = functional.grid_sample(values[:, count:], grid, "nearest", align_corners=False)
    if Truth.LESION in layers:
        lesion = layers.index(Truth.LESION)
        outline = values[:, count + lesion, None]
        truth[:, lesion] = functional.grid_sample(outline, grid, "bilinear", align_corners=False)[
            :, 0
        ].round()
    return images[0], truth[0]


def random_turn(pixel_mm: float, zoom: float, stretch: float, rng: np.random.Generator) -> np.ndarray:
    """(2, 2) for `sample`: a tilt, a mirror, a zoom and now and then a picture saved on its side."""
    angle = rng.normal(0, 0.17) + (rng.integers(4) * np.pi / 2 if rng.random() < 0.1 else 0)
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    sizes = pixel_mm * np.exp(rng.triangular(-zoom, 0, zoom) + rng.normal(0, stretch, 2))
    return turn * sizes * (1, rng.choice((-1, 1)))


def smooth_noise(size: int, knots: int, rng: np.random.Generator, channels: int = 1) -> Tensor:
    """(channels, size, size) noise that varies over about `size / knots` pixels."""
    values = torch.from_numpy(rng.standard_normal((1, channels, knots, knots), np.float32))
    return functional.interpolate(values, size, mode="bilinear", align_corners=True)[0]


def blurred(images: Tensor, sigma: float) -> Tensor:
    """(n, size, size) under a Gaussian of `sigma` pixels."""
    offsets = torch.arange(images.shape[-1], dtype=torch.float32)
    kernel = (-((offsets[:, None] - offsets) ** 2) / (2 * sigma**2)).clamp(min=-20).softmax(1)
    return kernel @ images @ kernel.T


def scanned(images: Tensor, rng: np.random.Generator, noise: float) -> Tensor:
    """(n, size, size) with a coil's bias, blur or sharpening, and magnitude noise of up to `noise`."""
    size = images.shape[-1]
    images = images * (smooth_noise(size, 3, rng) * rng.uniform(0, 0.16)).exp()
    choice = rng.random()
    if choice < 0.25:
        images = blurred(images, rng.uniform(0.4, 1.0))
    elif choice < 0.45:
        images = images + rng.uniform(0.3, 1.3) * (images - blurred(images, 1.0))
    if rng.random() < 0.65:
        grain = smooth_noise(size, round(size * rng.uniform(0.5, 1)), rng, len(images))
        images = images + grain * noise * rng.uniform(0.15, 1)
    return images.abs()


def windowed(images: Tensor, rng: np.random.Generator) -> Tensor:
    """As a viewer might show it: black raised and white clipped, with tissue still near 1."""
    black = rng.uniform(0, 0.45)
    return ((images - black) / (1 - black)).clamp(0, rng.uniform(1.5, 4))


def as_jpeg(image: Tensor, rng: np.random.Generator) -> Tensor:
    """(1, size, size) through an 8-bit JPEG, at times a dark one."""
    grey_per_unit = 255 / max(float(image.max()), 0.1) * rng.uniform(0.4, 1)
    file = io.BytesIO()
    picture = Image.fromarray((image[0] * grey_per_unit).round().byte().numpy())
    picture.save(file, "JPEG", quality=int(rng.integers(55, 96)))
    return torch.from_numpy(np.array(Image.open(file), np.float32))[None] / grey_per_unit


def with_text(image: Tensor, rng: np.random.Generator) -> Tensor:
    """(1, size, size) with a scanner's corner text, and perhaps a frame, burned in."""
    size = 2 * image.shape[-1]
    layer = Image.new("L", (size, size))
    draw = ImageDraw.Draw(layer)
    for _ in range(rng.integers(1, 7)):
        words = "".join(rng.choice(list(string.ascii_letters + string.digits + "  /:"), rng.integers(1, 14)))
        draw.text((rng.choice((2, size - 60)) + rng.integers(20), int(rng.integers(size))), words, fill=255)
    if rng.random() < 0.3:
        margin = int(rng.integers(12))
        draw.rectangle(
            (margin, margin, size - margin, size - margin), outline=255, width=int(rng.integers(1, 5))
        )
    ink = torch.from_numpy(np.array(layer.reduce(2), np.float32))[None] / 255
    return torch.maximum(image, ink * image.max() * rng.uniform(1, 1.8))
