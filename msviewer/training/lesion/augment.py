"""What scanners and picture files do to a slice. Images are (n, size, size), with tissue near 1."""

import io
import string
from functools import cache

import numpy as np
import torch
from PIL import Image, ImageDraw
from torch import Tensor


def random_turn(pixel_mm: float, zoom: float, stretch: float, rng: np.random.Generator) -> np.ndarray:
    """(2, 2) for a `Cut`: a tilt, a mirror, a zoom and now and then a picture saved on its side."""
    angle = rng.normal(0, 0.17) + (rng.integers(4) * np.pi / 2 if rng.random() < 0.06 else 0)
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    sizes = pixel_mm * np.exp(rng.triangular(-zoom, 0, zoom) + rng.normal(0, stretch, 2))
    return turn * sizes * (1, rng.choice((-1, 1)))


def smooth_noise(size: int, knots: int, rng: np.random.Generator, channels: int = 1) -> Tensor:
    """(channels, size, size) noise that varies over about `size / knots` pixels."""
    values = torch.from_numpy(rng.standard_normal((channels, knots, knots), np.float32))
    if knots == size:
        return values
    tents = _tents(size, knots)
    return tents @ values @ tents.T


@cache
def _tents(size: int, knots: int) -> Tensor:
    """(size, knots) weights of linear interpolation."""
    return (1 - (torch.linspace(0, knots - 1, size)[:, None] - torch.arange(knots)).abs()).clamp(min=0)


def blurred(images: Tensor, sigma: float) -> Tensor:
    """Under a Gaussian of `sigma` pixels."""
    kernel = _gaussian(images.shape[-1], round(sigma, 1))
    return kernel @ images @ kernel.T


@cache
def _gaussian(size: int, sigma: float) -> Tensor:
    offsets = torch.arange(size, dtype=torch.float32)
    return (-((offsets[:, None] - offsets) ** 2) / (2 * sigma**2)).clamp(min=-20).softmax(1)


def interpolated(images: Tensor, rng: np.random.Generator) -> Tensor:
    """Blurred along the rows or the columns alone, as thick slices are once resampled to 1 mm."""
    kernel = _gaussian(images.shape[-1], round(rng.uniform(0.8, 1.8), 1))
    return kernel @ images if rng.random() < 0.6 else images @ kernel.T


def scanned(images: Tensor, rng: np.random.Generator) -> Tensor:
    """With a coil's bias, blur or sharpening, and now and then the ghost of a head that moved."""
    images = images * (smooth_noise(images.shape[-1], 3, rng) * rng.uniform(0, 0.16)).exp()
    choice = rng.random()
    if choice < 0.25:
        images = blurred(images, rng.uniform(0.4, 1.0))
    elif choice < 0.5:
        images = images + rng.uniform(0.3, 1.3) * (images - blurred(images, 1.0))
    if rng.random() < 0.08:
        edges = images - blurred(images, 2.0)
        ghost = edges.roll(int(rng.integers(3, 25)), int(rng.integers(1, 3)))
        images = images + rng.uniform(0.1, 0.3) * ghost
    return images.abs()


def noisy(images: Tensor, rng: np.random.Generator, sigma: float) -> Tensor:
    """With the Rician noise of a magnitude image."""
    size = images.shape[-1]
    knots = size if rng.random() < 0.5 else round(size * rng.uniform(0.5, 1))
    real, imaginary = (sigma * smooth_noise(size, knots, rng, len(images) + 1)).split(len(images))
    return torch.hypot(images + real, imaginary)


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
