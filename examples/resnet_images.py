"""BQR on images: a ResNet or a DenseNet at fixed and adaptive rates, compared as in the paper's Table 8.

    python examples/resnet_images.py pneumonia_28px.npz --device cpu [--depth 50 | --densenet]

The file holds grey ``train_images`` (rows, height, width) and ``train_labels``, and the same for ``val`` and ``test``.
The usual full size is ``--width 64``.
"""

import argparse

import numpy as np
import torch
from compare_rates import LEVELS, RATES, Rows, fit, print_race
from torch import Tensor, nn

RESNET_BLOCKS = {18: (2, 2, 2, 2), 34: (3, 4, 6, 3), 50: (3, 4, 6, 3)}
DENSENET_121_LAYERS = (6, 12, 24, 16)


def convolution(inputs: int, outputs: int, size: int, stride: int = 1) -> nn.Sequential:
    layer = nn.Conv2d(inputs, outputs, size, stride, padding=size // 2, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.ReLU())


class Residual(nn.Module):
    def __init__(self, inputs: int, outputs: int, stride: int, bottleneck: bool) -> None:
        super().__init__()
        narrow = outputs // 4
        layers = (
            [*convolution(inputs, narrow, 1), *convolution(narrow, narrow, 3, stride), *convolution(narrow, outputs, 1)]
            if bottleneck
            else [*convolution(inputs, outputs, 3, stride), *convolution(outputs, outputs, 3)]
        )
        self.change = nn.Sequential(*layers[:-1])  # the last ReLU comes after the sum
        same_shape = inputs == outputs and stride == 1
        self.shortcut = nn.Identity() if same_shape else convolution(inputs, outputs, 1, stride)[:-1]

    def forward(self, maps: Tensor) -> Tensor:
        return torch.relu(self.shortcut(maps) + self.change(maps))


class Dense(nn.Module):
    def __init__(self, inputs: int, growth: int) -> None:
        super().__init__()
        self.grow = nn.Sequential(convolution(inputs, 4 * growth, 1), convolution(4 * growth, growth, 3))

    def forward(self, maps: Tensor) -> Tensor:
        return torch.cat([maps, self.grow(maps)], dim=1)


def resnet(depth: int, width: int) -> tuple[list[nn.Module], int]:
    """The layers between the stem and the pooling, and the channels that they give."""
    layers: list[nn.Module] = []
    channels, bottleneck = width, depth >= 50
    for stage, blocks in enumerate(RESNET_BLOCKS[depth]):
        for block in range(blocks):
            outputs = width * 2**stage * (4 if bottleneck else 1)
            layers.append(Residual(channels, outputs, 2 if stage and not block else 1, bottleneck))
            channels = outputs
    return layers, channels


def densenet(width: int) -> tuple[list[nn.Module], int]:
    layers: list[nn.Module] = []
    channels, growth = width, max(width // 2, 1)
    for stage, count in enumerate(DENSENET_121_LAYERS):
        if stage:
            layers += [convolution(channels, channels // 2, 1), nn.AvgPool2d(2, ceil_mode=True)]
            channels //= 2
        layers += [Dense(channels + growth * at, growth) for at in range(count)]
        channels += growth * count
    return layers, channels


def load(path: str, part: str, device: str) -> Rows:
    with np.load(path) as file:
        images, labels = file[f"{part}_images"][:, None] / 127.5 - 1, file[f"{part}_labels"].ravel()
    return torch.tensor(images).float().to(device), torch.tensor(labels).float().to(device)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", help="an .npz file of images")
    parser.add_argument("--device", default="cpu")
    shape = parser.add_mutually_exclusive_group()
    shape.add_argument("--depth", type=int, choices=RESNET_BLOCKS, default=18, help="of the ResNet")
    shape.add_argument("--densenet", action="store_true", help="a DenseNet-121 in its place")
    for flag, default in {"epochs": 10, "width": 4, "seed": 0}.items():
        parser.add_argument(f"--{flag}", type=int, default=default, help=f"default {default}")
    args = parser.parse_args()

    try:
        training, validation, test = (load(args.data, part, args.device) for part in ("train", "val", "test"))
    except (OSError, KeyError, ValueError) as error:
        parser.error(f"cannot read images from {args.data}: {error}")

    torch.manual_seed(args.seed)
    body, channels = densenet(args.width) if args.densenet else resnet(args.depth, args.width)
    stem, pool = convolution(1, args.width, 5, stride=2), [nn.AdaptiveAvgPool2d(1), nn.Flatten()]
    network = nn.Sequential(stem, *body, *pool, nn.Linear(channels, len(LEVELS))).to(args.device)
    print(f"{sum(p.numel() for p in network.parameters()):,} weights, {len(training[1]):,} training images", flush=True)
    runs = {name: fit(network, training, validation, rate, args.epochs, args.seed) for name, rate in RATES.items()}
    target = runs["0.01"].validation.max()
    print(f"Target: {target:.3f}, the best validation accuracy at rate 0.01, on both training and validation images")
    print_race(runs, {name: np.minimum(run.training, run.validation) >= target for name, run in runs.items()}, test)


if __name__ == "__main__":
    main()
