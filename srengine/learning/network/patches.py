"""Sharp patches to train on, cut from images that are resized, turned and given other contrasts."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from srengine.arrays import Floats
from srengine.learning.network.scanners import SIDE
from srengine.learning.network.synthetic import dead_leaves

PHOTOGRAPHS, SCANS, SYNTHETIC = 0.35, 0.5, 0.15  # their shares of the patches
IMAGES = 200  # at most, for one draw of patches


class Images(NamedTuple):
    """Grey images on a scale of 0 to 255. Each group of scans gets the same share of patches."""

    photographs: Sequence[Floats]
    scans: Sequence[Sequence[Floats]]


def draw_patches(images: Images, count: int, random: Generator, device: str) -> Tensor:
    """`count` patches on a scale of 0 to 1, as (count, 1, SIDE, SIDE)."""
    shares = [(group, SCANS / len(images.scans), _vary_scan) for group in images.scans]
    shares.append((images.photographs, PHOTOGRAPHS, _vary_photograph))
    groups = [
        cut_patches(
            group, math.ceil(share * count), random, device, vary, math.ceil(share * IMAGES)
        )
        for group, share, vary in shares
    ]
    real = _shuffled(torch.cat(groups))
    synthetic = dead_leaves(real[: math.ceil(SYNTHETIC * count)]).clamp(min=0)
    return _shuffled(torch.cat([real, synthetic]))[:count]


def cut_patches(
    images: Sequence[Floats],
    count: int,
    random: Generator,
    device: str,
    vary: Callable[[Tensor, Generator], Tensor] = lambda image, _: image,
    sources: int = 32,
) -> Tensor:
    """At least `count` patches, from `sources` of the images. One may serve several times."""
    chosen = np.resize(random.permutation(len(images)), min(sources, count)).tolist()
    tensors = (torch.tensor(images[index], device=device)[None, None] / 255 for index in chosen)
    each = math.ceil(count / len(chosen))
    return torch.cat([_detailed_patches(vary(image, random), each) for image in tensors])


def vary_patches(patches: Tensor) -> Tensor:
    """Each flipped, transposed, inverted and scaled at random."""
    chance = torch.rand(5, len(patches), 1, 1, 1, device=patches.device)
    patches = torch.where(chance[0] < 0.5, patches.flip(2), patches)
    patches = torch.where(chance[1] < 0.5, patches.flip(3), patches)
    patches = torch.where(chance[2] < 0.5, patches.mT, patches)
    patches = torch.where(chance[3] < 0.2, patches.amax((2, 3), keepdim=True) - patches, patches)
    return (patches * (0.7 + 0.6 * chance[4])).contiguous()


def _vary_photograph(image: Tensor, random: Generator) -> Tensor:
    image = image ** math.exp(random.normal(0, 0.25))
    if random.random() < 0.3:
        return image
    if random.random() < 0.6:
        image = _turned(image, random.uniform(0, math.pi / 2))
    zooms = random.uniform(0.45, 1) * random.uniform(0.85, 1.15, 2)
    size = [round(side * zoom) for side, zoom in zip(image.shape[2:], zooms, strict=True)]
    return functional.interpolate(image, size, mode="bicubic", antialias=True).clamp(0, 1)


def _vary_scan(image: Tensor, random: Generator) -> Tensor:
    """Shrunk, it passes for a sharper scan, and enlarged for a soft kernel or a zero-filled one."""
    if random.random() < 0.3:
        image = image.clamp(min=0) ** math.exp(random.normal(0, 0.35))
    if random.random() < 0.4:
        return image
    if random.random() < 0.5:
        image = _turned(image, random.uniform(0, math.pi / 2))
    zoom = math.exp(random.uniform(math.log(0.55), math.log(1.9)))
    sigma = max(random.uniform(-0.5, 0.9), 0)
    down, across = (
        _cosine_resizing(side, round(side * zoom * random.uniform(0.9, 1.1)), sigma, image.device)
        for side in image.shape[2:]
    )
    return (down @ image @ across.T).clamp(min=0)


def _cosine_resizing(source: int, target: int, sigma: float, device: torch.device) -> Tensor:
    """The matrix that blurs by `sigma` source pixels, and crops or pads the spectrum."""
    orders = torch.arange(min(source, target), device=device)
    before, after = (
        torch.cos(math.pi * torch.outer((torch.arange(n, device=device) + 0.5) / n, orders))
        for n in (source, target)
    )
    gain = torch.exp(-0.5 * (math.pi * sigma * orders / source) ** 2) * (1 + orders.sign())
    return after * gain @ before.T / source


def _turned(image: Tensor, angle: float) -> Tensor:
    rows, columns = image.shape[2:]
    cos, sin = math.cos(angle), math.sin(angle)
    turn = image.new_tensor([[[cos, -sin * rows / columns, 0], [sin * columns / rows, cos, 0]]])
    grid = functional.affine_grid(turn, list(image.shape), align_corners=False)
    return functional.grid_sample(image, grid, "bicubic", "reflection", align_corners=False)


def _detailed_patches(image: Tensor, count: int) -> Tensor:
    """Patches at random places, with a preference for those that have detail."""
    while min(image.shape[2:]) < SIDE:
        image = torch.cat([image, image.flip(2)], 2)
        image = torch.cat([image, image.flip(3)], 3)
    windows = image[0, 0].unfold(0, SIDE, 1).unfold(1, SIDE, 1)
    rows, columns = (torch.randint(n, (4 * count,), device=image.device) for n in windows.shape[:2])
    patches = windows[rows, columns]
    detail = (patches[:, 2:, 2:] - patches[:, :-2, :-2]).std((1, 2))
    return patches[torch.multinomial(detail + 1e-6, count), None]


def _shuffled(patches: Tensor) -> Tensor:
    return patches[torch.randperm(len(patches), device=patches.device)]
