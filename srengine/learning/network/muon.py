"""Muon (Jordan et al. 2024): momentum whose singular values are all brought near 1."""

from collections import defaultdict
from collections.abc import Iterable

import torch
from torch import Tensor

MOMENTUM = 0.95
DECAY = 0.02


class Muon:
    """Unlike PyTorch's own, it takes convolutions, and does those of one shape all at once."""

    def __init__(self, weights: Iterable[Tensor]) -> None:
        by_shape = defaultdict(list)
        for weight in weights:
            by_shape[weight.shape].append(weight)
        self._groups = list(by_shape.values())
        self.momenta = [torch.zeros_like(torch.stack(group)).flatten(2) for group in self._groups]

    def step(self, rate: Tensor) -> None:
        for group, momentum in zip(self._groups, self.momenta, strict=True):
            gradient = torch.stack([weight.grad for weight in group]).flatten(2)
            momentum.lerp_(gradient, 1 - MOMENTUM)
            update = _orthogonalised(gradient.lerp(momentum, MOMENTUM))
            weights = torch.stack([weight.detach() for weight in group])
            weights -= rate * (update.reshape(weights.shape) + DECAY * weights)
            torch._foreach_copy_([weight.detach() for weight in group], list(weights))


def _orthogonalised(matrices: Tensor) -> Tensor:
    """By five Newton-Schulz iterations."""
    x = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)
    x = x.bfloat16() if x.is_cuda else x
    for _ in range(5):
        gram = x @ x.mT
        x = x.baddbmm(gram.baddbmm(gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x.float()
