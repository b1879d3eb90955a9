"""The operator H = DB that blurs and decimates, with its adjoint and the exact data step."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache, reduce

import numpy as np
from scipy import fft, sparse

from srengine.arrays import Floats, Shape
from srengine.errors import InputError
from srengine.imaging.blur import MTF, Blur, Kernel
from srengine.imaging.resampling import (
    Doubles,
    Matrix,
    Separable,
    along,
    bicubic_matrix,
    filter_matrix,
    gaussian_matrix,
)

# Keeps float32 rounding from being amplified where a wide blur leaves almost no signal.
LEAST_DAMPING = 1e-8
REACH = 8  # low-resolution pixels at which a blur that is given by its spectrum has faded out


@dataclass
class Acquisition:
    """H for arrays of one size: a blur and a ratio for each axis.

    Input and result cover the same field, so n pixels become round(n × ratio).
    """

    low_shape: Shape
    scales: tuple[float, ...]
    blurs: tuple[Blur, ...]

    def __post_init__(self) -> None:
        self.shape = enlarged_shape(self.low_shape, self.scales)
        self.matrices = list(map(axis_matrix, self.shape, self.low_shape, self.blurs))
        self.forward = Separable(*self.matrices)
        self.adjoint = Separable(*(matrix.T.tocsr() for matrix in self.matrices))

    @property
    def scale(self) -> float | tuple[float, ...]:
        """One number, if all axes have the same ratio."""
        return self.scales[0] if len(set(self.scales)) == 1 else self.scales

    def resized(self, low_shape: Shape) -> "Acquisition":
        """The same blurs and ratios, for an array of another size."""
        return acquisition(low_shape, self.scales, self.blurs)

    def data_step(self, estimate: Floats, low: Floats, damping: float = 0.0) -> Floats:
        """The x that minimises ‖low − Hx‖² + damping·‖x − estimate‖².

        That is estimate + Hᵀ(HHᵀ + damping)⁻¹(low − H·estimate). Without damping, it is the
        nearest image that agrees with the data: the limit of iterative back-projection.
        """
        spectrum, bases = self._modes
        cosine_axes = [axis for axis in range(low.ndim) if axis not in bases]
        residual = fft.dctn(low - self.forward(estimate), axes=cosine_axes, overwrite_x=True)
        for axis, basis in bases.items():
            residual = along(axis, basis.T, residual)
        residual /= spectrum + np.float32(max(damping, LEAST_DAMPING))
        for axis, basis in bases.items():
            residual = along(axis, basis, residual)
        residual = fft.idctn(residual, axes=cosine_axes, overwrite_x=True)
        result = self.adjoint(np.ascontiguousarray(residual, np.float32))
        result += estimate
        return result

    def mtf(self, axis: int, frequencies: Doubles) -> Doubles:
        """What the blur keeps of each frequency, given in cycles per low-resolution pixel."""
        return blur_mtf(self.blurs[axis], self.scales[axis], frequencies)

    @cached_property
    def _modes(self) -> tuple[Floats, dict[int, Floats]]:
        """The eigenvalues of HHᵀ, and the eigenvectors of the axes that have a fractional ratio.

        At a whole ratio, a symmetric blur with mirrored edges has cosines as eigenvectors.
        """
        spectra, bases = [], {}
        for axis, matrix in enumerate(self.matrices):
            low, high = matrix.shape
            if high % low:
                values, vectors = np.linalg.eigh((matrix @ matrix.T).toarray())
                spectra.append(values.clip(0))
                bases[axis] = vectors.astype(np.float32)
            else:
                impulse = np.eye(1, low)[0]
                spectra.append(fft.dct(matrix @ (matrix.T @ impulse)) / fft.dct(impulse))
        return reduce(np.multiply.outer, spectra).astype(np.float32), bases


acquisition = lru_cache(maxsize=8)(Acquisition)


def enlarged_shape(shape: Shape, scales: tuple[float, ...]) -> Shape:
    return tuple(round(size * scale) for size, scale in zip(shape, scales, strict=True))


def axis_matrix(high: int, low: int, blur: Blur) -> Matrix:
    """Blur and decimation of `high` pixels to `low`."""
    ratio, (profile, sigma, bandwidth) = high / low, blur
    match profile:
        case "gaussian" if bandwidth:
            return _from_spectrum(
                high,
                low,
                lambda f: np.exp(-2 * (np.pi * f * sigma / ratio) ** 2),
                bandwidth / 2,
                max(REACH * ratio, 6 * sigma),
            )
        case "gaussian" if sigma < 0.1:
            return axis_matrix(high, low, Blur(Kernel([1])))
        case "gaussian":  # cut at 2.2 σ, which makes σ = 1.6 the papers' 7×7 kernel
            return gaussian_matrix(high, low, sigma, max(2.2 * sigma, ratio / 2))
        case "bicubic":
            return bicubic_matrix(high, low)
        case "box":  # each pixel counts by the share of it that is covered
            radius = (ratio + 1) / 2
            return filter_matrix(high, low, lambda at: np.clip(radius - np.abs(at), 0, 1), radius)
        case Kernel(weights):  # read between its weights, where a centre falls between pixels
            radius, padded = (len(weights) + 1) / 2, np.pad(np.add(weights, weights[::-1]), 1)
            places = np.linspace(-radius, radius, len(padded))
            return filter_matrix(high, low, lambda at: np.interp(at, places, padded), radius)
        case MTF(per_mm=True):
            raise InputError("An MTF in cycles per mm needs a series with a pixel spacing.")
        case MTF(frequencies, values):
            return _from_spectrum(
                high,
                low,
                lambda f: np.interp(f, frequencies, values),
                frequencies[-1],
                REACH * ratio,
            )
        case _:  # k-space truncation of the mirrored image keeps its lowest cosines
            cosines = fft.idct(np.eye(low), axis=0, norm="ortho")
            return sparse.csr_array(fft.idct(cosines, n=high, axis=1, norm="ortho") / ratio**0.5)


def blur_mtf(blur: Blur, scale: float, frequencies: Doubles) -> Doubles:
    """The transfer function of `blur` at `frequencies` in cycles per low-resolution pixel."""
    low = 8 * REACH + 1
    weights = axis_matrix(high := round(low * scale), low, blur)[[low // 2]].toarray()[0]
    offsets = (np.arange(high) - (high - 1) / 2) * low / high
    return np.asarray(np.cos(2 * np.pi * np.outer(frequencies, offsets)) @ weights)


def _from_spectrum(
    high: int, low: int, mtf: Callable[[Doubles], Doubles], limit: float, radius: float
) -> Matrix:
    """The blur whose transfer function is `mtf` up to `limit`, in cycles per low-resolution pixel.

    Its kernel fades out over the outer half of `radius`, so that the blur stays local.
    """
    ratio, count = high / low, 16 * math.ceil(radius)
    step = min(limit, ratio / 2) / count
    frequencies, places = (
        (np.arange(count) + 0.5) * step,
        np.linspace(-radius, radius, 2 * count + 1),
    )
    waves = np.cos(2 * np.pi * np.outer(places / ratio, frequencies))
    kernel = waves @ mtf(frequencies) * 2 * step * radius / count / ratio  # it adds up to mtf(0)
    kernel *= np.sin(np.pi * np.clip(1 - np.abs(places) / radius, 0, 0.5)) ** 2
    # What the fading took is spread widely again, or all but the lowest frequencies would rise.
    broad = np.cos(np.pi / 2 * places / radius) ** 2
    kernel += (mtf(np.zeros(1)) - kernel.sum()) * broad / broad.sum()
    return filter_matrix(high, low, lambda offset: np.interp(offset, places, kernel), radius)
