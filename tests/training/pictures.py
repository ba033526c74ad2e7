"""Small class folders whose classes differ in the grain of their texture."""

import numpy as np
from PIL import Image
from scipy import ndimage


def grainy(grain, seed):
    noise = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=(96, 96)), grain)
    return np.clip(128 + 45 * noise / noise.std(), 0, 255).astype(np.uint8)


def write_classes(root, grains, count=6):
    for number, (name, grain) in enumerate(grains.items()):
        (root / name).mkdir(parents=True)
        for index in range(count):
            Image.fromarray(grainy(grain, 100 * number + index)).save(root / name / f"{index}.png")
    return root
