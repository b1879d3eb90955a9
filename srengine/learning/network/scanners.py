"""Random acquisitions to train on: what truly happens to a patch, and what the network is told."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from srengine.imaging.acquisition import blur_mtf
from srengine.imaging.blur import Blur, Kernel
from srengine.imaging.resampling import Doubles

SIDE = 96  # of a patch; many whole ratios divide it
FWHM = 2.355  # of a Gaussian, in standard deviations
BOX = 0.3  # the width of a Gaussian like the box, in low-resolution pixels
NO_BLUR = Blur("gaussian", 0.0)
FREQUENCIES = np.linspace(0, 1, 101)  # at which windows are measured; 1 is Nyquist's


class Scanner(NamedTuple):
    """One way to acquire a patch. The first axis never has the smaller ratio."""

    low_shape: tuple[int, int]
    true: tuple[Blur, Blur]
    told: tuple[Blur, Blur]
    guessed: bool = False
    noise: float = 0.0  # on a scale of 0 to 255
    told_noise: float = 0.0
    window: Doubles | float = 1.0  # filters the low-resolution image's cosines
    colour: Doubles | float = 1.0  # filters the noise's
    rician: bool = False


def random_scanner(random: Generator) -> Scanner:
    kinds = (known_plane, known_slices, guessed_slices, guessed_plane, ct_scanner, mr_scanner)
    return kinds[random.choice(len(kinds), p=(0.51, 0.16, 0.07, 0.04, 0.13, 0.09))](random)


def known_plane(random: Generator) -> Scanner:
    """Any ratio and blur within the plane."""
    rows = columns = _low_side(random, {2: 0.22, 3: 0.34, 4: 0.18})
    blurs = (_blur(random, SIDE / rows),) * 2
    if random.random() < 0.12:
        rows, columns = sorted((rows, _low_side(random, {1: 0.2, 2: 0.4})))
        blurs = _blur(random, SIDE / rows), _blur(random, SIDE / columns)
    return _with_known_noise(random, Scanner((rows, columns), blurs, blurs), share=0.35)


def known_slices(random: Generator) -> Scanner:
    """A plane across thick slices, which is sharp along its rows."""
    rows = _slice_count(random)
    profile = _slice_profile if random.random() < 0.9 else _blur
    blurs = profile(random, SIDE / rows), NO_BLUR
    return _with_known_noise(random, Scanner((rows, SIDE), blurs, blurs), share=0.2)


def guessed_slices(random: Generator) -> Scanner:
    """Thick slices whose profile is estimated, and errs toward the box."""
    rows = _slice_count(random)
    true = told = _slice_profile(random, SIDE / rows)
    if true.profile == "gaussian":
        narrower = Blur("gaussian", true.sigma * random.uniform(0.75, 1.03))
        told = Blur("box") if random.random() < 0.25 else narrower
    elif random.random() < 0.3:
        told = Blur("gaussian", SIDE / rows / FWHM * random.uniform(0.65, 0.9))
    scanner = Scanner((rows, SIDE), (true, NO_BLUR), (told, NO_BLUR))
    return _with_guessed_noise(random, scanner, share=0.3)


def guessed_plane(random: Generator) -> Scanner:
    """An image that was shrunk by a program, which is not known."""
    side = _low_side(random, {2: 0.55, 3: 0.2, 4: 0.1})
    true = _blur(random, SIDE / side)
    mtf = blur_mtf(true, SIDE / side, FREQUENCIES / 2)
    told = _estimates(random, SIDE / side, (mtf, mtf), (true.bandwidth or 1,) * 2, 0.6)
    return _with_guessed_noise(random, Scanner((side, side), (true, true), told), share=0.3)


def ct_scanner(random: Generator) -> Scanner:
    """Filtered back-projection: a radial window, and noise that the ramp filter has coloured."""
    side = _low_side(random, {2: 0.75, 3: 0.1, 4: 0.07})
    half = np.exp(random.triangular(*np.log([0.22, 0.62, 1.25])))  # where the window is at 0.5
    radii = np.linspace(0, 1.5, 151)
    if random.random() < 0.5:
        power = random.uniform(0.6, 3)
        kernel = (
            np.cos(np.minimum(radii / half * np.arccos(0.5 ** (1 / power)), np.pi / 2)) ** power
        )
    else:
        kernel = 0.5 ** ((radii / half) ** random.uniform(1.7, 4))
    if random.random() < 0.15:  # kernels for lung and bone lift the middle frequencies
        kernel *= 1 + random.uniform(0, 1.5) * (radii / half) ** 2
    if random.random() < 0.3:
        kernel *= radii < random.uniform(1, 1.4)
    window = kernel * np.sinc(radii * random.uniform(0, 0.65))  # the detector's aperture
    mtf = np.interp(FREQUENCIES, radii, window)
    told = _estimates(random, SIDE / side, (mtf, mtf), (FREQUENCIES[mtf > 0.02][-1],) * 2, 0.2)
    radius = np.hypot(*np.indices((side, side))) / side
    scanner = Scanner(
        (side, side),
        (Blur("kspace"),) * 2,
        told,
        window=np.interp(radius, radii, window),
        colour=np.interp(radius, radii, kernel) * radius ** random.uniform(0.2, 0.6),
    )
    return _with_guessed_noise(random, scanner, share=0.92, grain=(0.3, 3))


def mr_scanner(random: Generator) -> Scanner:
    """The magnitude of an apodised k-space that is filled up with zeros."""
    side = _low_side(random, {2: 0.75, 3: 0.1, 4: 0.07})
    shares = np.minimum(random.uniform(0.42, 1.2, 2), 1) if random.random() < 0.7 else np.ones(2)
    depth, power = random.uniform(0, 0.8), random.choice([2, 2, 4, 8])

    def windows(frequencies: Doubles) -> list[Doubles]:
        places = (frequencies / share for share in shares)
        return [(at <= 1) * (1 - depth * np.sin(np.pi / 2 * at) ** power) for at in places]

    told = _estimates(random, SIDE / side, tuple(windows(FREQUENCIES)), tuple(shares), 0.8)
    window = np.outer(*windows(np.arange(side) / side))
    true = (Blur("kspace"),) * 2
    scanner = Scanner((side, side), true, told, window=window, colour=window, rician=True)
    return _with_guessed_noise(random, scanner, share=0.92, grain=(0.6, 8))


def _low_side(random: Generator, usual: dict[int, float], most: float = 8) -> int:
    """For one of the `usual` ratios, each with its share, or else for any up to `most`."""
    ratios = [*usual, _log_uniform(random, 1, most * 1.04)]
    shares = [*usual.values(), 1 - sum(usual.values())]
    return round(SIDE / float(random.choice(ratios, p=shares)))


def _slice_count(random: Generator) -> int:
    return _low_side(random, {2: 0.17, 3: 0.1, 4: 0.25, 6: 0.1}, most=16)


def _blur(random: Generator, ratio: float) -> Blur:
    width = random.uniform(0.2, 0.8) if random.random() < 0.75 else random.uniform(0, 1.7)
    shares = {
        Blur("gaussian", 1.6): 0.22,  # the papers'
        Blur("gaussian", width * ratio): 0.23,
        Blur("gaussian", width * ratio * random.uniform(0.3, 1), random.uniform(0.35, 1.3)): 0.08,
        Blur("bicubic"): 0.28,
        Blur("box"): 0.12,
        Blur("kspace"): 0.07,
    }
    return list(shares)[random.choice(len(shares), p=list(shares.values()))]


def _slice_profile(random: Generator, spacing: float) -> Blur:
    """Gaussian or box, for contiguous slices or for those with gaps or overlaps."""
    contiguous = random.random() < 0.6
    thickness = spacing if contiguous else spacing * _log_uniform(random, 0.55, 1.8)
    if random.random() < 0.6:
        return Blur("gaussian", thickness / FWHM)
    if contiguous:
        return Blur("box")
    reach = np.ceil(thickness / 2)
    return Blur(Kernel(np.clip((thickness + 1) / 2 - np.abs(np.arange(-reach, reach + 1)), 0, 1)))


def _estimates(
    random: Generator,
    ratio: float,
    mtfs: tuple[Doubles, ...],
    limits: tuple[float, ...],
    noticed: float,
) -> tuple[Blur, Blur]:
    """Blurs as the engine would estimate them. It finds a cut-off with the chance `noticed`."""
    share = random.uniform(0.75, 1.08) if random.random() < 0.8 else random.uniform(0.4, 1.35)
    anatomy = max(random.uniform(-0.25, 0.45), 0)  # its own width passes for the scanner's
    level, cut = random.uniform(0.4, 0.7), random.random() < noticed and min(limits) < 0.92
    blurs = []
    for mtf, limit in zip(mtfs, limits, strict=True):
        at = np.flatnonzero((mtf > level) & (0.9 * limit >= FREQUENCIES))[-1]
        kept = min(mtf[at], 0.97 if cut else 0.75)
        width = np.sqrt(-2 * np.log(kept)) / (np.pi * FREQUENCIES[at])
        width = max(np.hypot(width * share, anatomy) * random.uniform(0.9, 1.1), BOX)
        bandwidth = min(limit * random.uniform(0.96, 1.1), 1) if cut else None
        blurs.append(Blur("gaussian", ratio * width, bandwidth))
    if not cut and max(blur.sigma for blur in blurs) <= ratio * BOX:
        return Blur("box"), Blur("box")
    return blurs[0], blurs[1]


def _with_known_noise(random: Generator, scanner: Scanner, share: float) -> Scanner:
    if random.random() > share:
        return scanner
    noise = random.uniform(1, 8) if random.random() < 0.65 else _log_uniform(random, 0.2, 30)
    scanner = scanner._replace(noise=noise, told_noise=noise)
    if random.random() < 0.8:
        return scanner._replace(rician=random.random() < 0.15)
    down, across = (np.arange(side) / side / 2 for side in scanner.low_shape)
    ratios = (SIDE / side for side in scanner.low_shape)
    colour = np.outer(*map(blur_mtf, scanner.true, ratios, (down, across)))
    return scanner._replace(colour=colour * np.hypot(down[:, None], across) ** 0.5)


def _with_guessed_noise(
    random: Generator, scanner: Scanner, share: float, grain: tuple[float, float] = (0.3, 8)
) -> Scanner:
    """The estimate is rough, and it also counts the `grain` that the sharp image had already."""
    noise = _log_uniform(random, 0.25, 8) if random.random() < share else 0.0
    own = _log_uniform(random, *grain) if random.random() < 0.92 else 0.0
    told = np.hypot(noise * np.exp(random.normal(0, 0.18)), own)
    return scanner._replace(guessed=True, noise=noise, told_noise=told)


def _log_uniform(random: Generator, least: float, most: float) -> float:
    return float(np.exp(random.uniform(np.log(least), np.log(most))))
