"""The engine's acquisition and data step for a batch of patches, each with its own scanner.

All matrices are filled up with zeros to one size, so that every batch has the same shape.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch
from scipy import fft
from torch import Tensor

from srengine.arrays import Floats
from srengine.imaging.acquisition import LEAST_DAMPING, axis_matrix
from srengine.imaging.blur import Blur
from srengine.imaging.resampling import Doubles, bicubic_matrix
from srengine.learning.network.conditions import describe
from srengine.learning.network.scanners import SIDE, Scanner

ROUNDING = 0.02 / 255  # as of 12-bit pixels; the network must not count on exact data


class Problems(NamedTuple):
    """What the network is given, on a scale of 0 to 1. The told operator is H = U·diag(s)·Vᵀ."""

    bicubic: Tensor
    data: Tensor  # Uᵀ·low
    singular_values: Tensor
    modes: Tensor  # Vᵀ of each axis
    conditions: Tensor
    noise: Tensor

    def data_step(self, estimate: Tensor, damping: Tensor) -> Tensor:
        """As `Acquisition.data_step`."""
        values = self.singular_values
        residual = self.data - values * _apply(self.modes, estimate)
        gain = values / (values**2 + damping.clamp(min=LEAST_DAMPING))
        return estimate + _apply(self.modes.mT, gain * residual)


class Scanners(NamedTuple):
    """Stacked along the first axis. Matrices come in pairs, for rows and for columns."""

    to_spectrum: Tensor  # the true blur and decimation, and then the cosine transform
    from_spectrum: Tensor
    to_bicubic: Tensor
    to_data: Tensor
    modes: Tensor
    singular_values: Tensor
    window: Tensor
    colour: Tensor
    conditions: Tensor
    noise: Tensor
    told_noise: Tensor
    rician: Tensor

    def acquire(self, sharp: Tensor) -> Tensor:
        """The low-resolution patches, in the top left corner of arrays like `sharp`."""
        real, imaginary = (
            _apply(self.from_spectrum, self.noise * self.colour * torch.randn_like(sharp))
            for _ in range(2)
        )
        low = real + _apply(self.from_spectrum, self.window * _apply(self.to_spectrum, sharp))
        low = torch.where(self.rician > 0, torch.hypot(low, imaginary), low)
        return low + ROUNDING * torch.rand_like(self.noise) ** 2 * torch.randn_like(low)

    def pose(self, low: Tensor) -> Problems:
        return Problems(
            _apply(self.to_bicubic, low),
            _apply(self.to_data, low),
            self.singular_values,
            self.modes,
            self.conditions,
            self.told_noise,
        )


def stack(scanners: Sequence[Scanner]) -> Scanners:
    columns = zip(*map(_arrays, scanners), strict=True)
    return Scanners(*(torch.from_numpy(np.stack(column, dtype=np.float32)) for column in columns))


def _arrays(scanner: Scanner) -> tuple[Floats | Doubles, ...]:
    shape = scanner.low_shape
    *matrices, values = zip(*map(_axis, shape, scanner.true, scanner.told), strict=True)
    colour = scanner.colour * np.ones(shape)
    conditions = describe(tuple(SIDE / side for side in shape), scanner.told, scanner.guessed)
    numbers = scanner.noise / 255, scanner.told_noise / 255, scanner.rician
    return (
        *map(np.stack, matrices),
        _filled(np.outer(*values))[None],
        _filled(scanner.window * np.ones(shape))[None],
        _filled(colour / np.sqrt(np.mean(colour**2)))[None],
        conditions[:, None, None],
        *(np.full((1, 1, 1), number) for number in numbers),
    )


@lru_cache(maxsize=256)
def _axis(low: int, true: Blur, told: Blur) -> tuple[Floats, ...]:
    cosines = fft.dct(np.eye(low), axis=0, norm="ortho")
    left, values, modes = np.linalg.svd(axis_matrix(SIDE, low, told).toarray(), full_matrices=False)
    to_spectrum = cosines @ axis_matrix(SIDE, low, true)
    matrices = to_spectrum, cosines.T, bicubic_matrix(low, SIDE).toarray(), left.T, modes
    return *map(_filled, matrices), values


def _filled(matrix: Doubles) -> Floats:
    filled = np.zeros((SIDE, SIDE), np.float32)
    filled[: matrix.shape[0], : matrix.shape[1]] = matrix
    return filled


def _apply(pairs: Tensor, images: Tensor) -> Tensor:
    return pairs[:, :1] @ images @ pairs[:, 1:].mT
