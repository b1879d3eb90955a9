"""The operator H = DB that blurs and decimates, with its adjoint and the exact data step."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy import fft, sparse

from srengine.arrays import Floats, Shape
from srengine.imaging.resampling import (
    Doubles,
    Matrix,
    Separable,
    bicubic_matrix,
    filter_matrix,
    gaussian_matrix,
)

# Keeps float32 rounding from being amplified where a wide blur leaves almost no signal.
LEAST_DAMPING = 1e-8


@dataclass
class Acquisition:
    """H for images of one size."""

    low_shape: Shape
    scale: int
    blur: str
    sigma: float

    def __post_init__(self) -> None:
        vertical, horizontal = (_axis(n, self.scale, self.blur, self.sigma) for n in self.low_shape)
        self.shape = (self.low_shape[0] * self.scale, self.low_shape[1] * self.scale)
        self.forward = Separable(vertical, horizontal)
        self.adjoint = Separable(vertical.T.tocsr(), horizontal.T.tocsr())
        self._spectrum = np.outer(_spectrum(vertical), _spectrum(horizontal)).astype(np.float32)

    def data_step(self, estimate: Floats, low: Floats, damping: float = 0.0) -> Floats:
        """The x that minimises ‖low − Hx‖² + damping·‖x − estimate‖².

        Without damping, this is the nearest image that agrees with the data: the limit of
        iterative back-projection.
        """
        residual = fft.dctn(low - self.forward(estimate), overwrite_x=True)
        residual /= self._spectrum + np.float32(max(damping, LEAST_DAMPING))
        result = self.adjoint(np.asarray(fft.idctn(residual, overwrite_x=True), np.float32))
        result += estimate
        return result


acquisition = lru_cache(maxsize=4)(Acquisition)


def _axis(low: int, scale: int, blur: str, sigma: float) -> Matrix:
    high = low * scale
    match blur:
        case "gaussian":  # cut at 2.2 σ, which makes σ = 1.6 the papers' 7×7 kernel
            return gaussian_matrix(high, low, sigma, max(2.2 * sigma, scale / 2))
        case "bicubic":
            return bicubic_matrix(high, low)
        case "box":
            return filter_matrix(high, low, np.ones_like, (scale - 1) / 2)
        case _:  # k-space truncation of the mirrored image keeps its lowest cosines
            cosines = fft.idct(np.eye(low), axis=0, norm="ortho")
            return sparse.csr_array(fft.idct(cosines, n=high, axis=1, norm="ortho") / scale**0.5)


def _spectrum(matrix: Matrix) -> Doubles:
    """The eigenvalues of AAᵀ. A symmetric blur with mirrored edges has cosines as eigenvectors."""
    impulse = np.eye(1, matrix.shape[0])[0]
    return np.asarray(fft.dct(matrix @ (matrix.T @ impulse)) / fft.dct(impulse), np.float64)
