"""Synthetic patches: shapes that cover one another, like dead leaves."""

import math

import torch
from torch import Tensor
from torch.nn import functional

SHAPES = 28


def dead_leaves(textures: Tensor) -> Tensor:
    """One patch for each of `textures`, which also fill some of the shapes."""
    count, _, side, _ = textures.shape
    device = textures.device

    def uniform(least: float = 0, most: float = 1) -> Tensor:
        return least + (most - least) * torch.rand(count, 1, 1, 1, device=device)

    def log_uniform(least: float, most: float) -> Tensor:
        return uniform(math.log(least), math.log(most)).exp()

    def warp() -> Tensor:
        coarse = torch.randn(count, 1, 6, 6, device=device) * waviness
        return functional.interpolate(coarse, (side, side), mode="bicubic")

    waviness = uniform(-2, 4).clamp(min=0)
    places = torch.arange(side, device=device)
    down, across = places[:, None] + warp(), places + warp()
    textures = textures - textures.mean((2, 3), keepdim=True)
    grain, softness, density = uniform(-0.2, 0.7).clamp(min=0), log_uniform(0.16, 0.8), uniform(0.2)
    image = uniform() + grain * textures
    for index in range(SHAPES):
        y, x, angle = down - uniform(0, side), across - uniform(0, side), uniform(0, 2 * math.pi)
        u, v = x * angle.cos() + y * angle.sin(), y * angle.cos() - x * angle.sin()
        length = log_uniform(0.15, 1) * side * 0.91**index
        width = length * log_uniform(0.15, 1)
        radius = torch.hypot(u / length, v / width) + 1e-6
        slope = torch.hypot(u / length**2, v / width**2) / radius + 1e-6
        polygon = torch.maximum(u.abs() - length, v.abs() - width + u * uniform(-0.5, 0.5))
        # The signed distance from the outline, in pixels.
        distance = torch.where(uniform() < 0.6, (radius - 1) / slope, polygon)
        stroke = log_uniform(0.3, 4)
        stripes = (v.remainder(period := 2 * stroke + uniform(2, 9)) - period / 2).abs() - stroke
        style = uniform()
        distance = torch.where(style < 0.25, distance.abs() - stroke, distance)
        distance = torch.where(style > 0.93, torch.maximum(distance, stripes), distance)
        cover = torch.sigmoid(-distance / softness) * (uniform() < density)
        solid = uniform() + u * uniform(-0.3, 0.3) / side + grain * textures.roll(index + 1, 0)
        faint = image + uniform(-1, 1) * log_uniform(0.005, 0.2)
        image = torch.lerp(image, torch.where(uniform() < 0.7, solid, faint), cover)
    return image * log_uniform(0.3, 1)
