"""The convolutions of VGG16 (Simonyan and Zisserman, ICLR 2015), as a fixed feature extractor."""

import numpy as np
import torch
from torch import nn

INPUT_SIDE = 224
OUTPUT_SHAPE = (512, 7, 7)

_BLOCKS = ((64, 64), (128, 128), (256, 256, 256), (512, 512, 512), (512, 512, 512))
_IMAGENET_MEAN, _IMAGENET_DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


class Vgg16(nn.Module):
    """Its layers are numbered as in torchvision's and timm's weights."""

    def __init__(self) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        channels = 3
        for block in _BLOCKS:
            for width in block:
                layers += [nn.Conv2d(channels, width, 3, padding=1), nn.ReLU(inplace=True)]
                channels = width
            layers.append(nn.MaxPool2d(2))
        self.features = nn.Sequential(*layers)

    def forward(self, grey: torch.Tensor) -> torch.Tensor:
        """(n, 1, row, column) from 0 to 1, to (n, 512, row / 32, column / 32)."""
        mean, deviation = (torch.tensor(v).view(3, 1, 1) for v in (_IMAGENET_MEAN, _IMAGENET_DEVIATION))
        return self.features(((grey - mean) / deviation).contiguous(memory_format=torch.channels_last))

    def describe(self, image: np.ndarray) -> np.ndarray:
        """The 25,088 float32 features of one 224 x 224 image, channel by channel."""
        with torch.inference_mode():
            return self(torch.tensor(image, dtype=torch.float32)[None, None]).float().flatten().numpy()
