"""Whether two images of one size show the same thing in the same place and the same units."""

import numpy as np

from srengine.arrays import Floats, Pixels
from srengine.imaging.colour import luma
from srengine.imaging.resampling import smooth

LEAST_SHIFT = 0.2  # pixels; aligning corners instead of centres shifts by 0.25 or more
LEAST_LIKENESS = 0.7


def mismatch(image: Pixels, reference: Pixels, name: str) -> str:
    """A sentence on what makes `image`'s scores meaningless, or none."""
    ours, theirs = (np.ascontiguousarray(luma(x), np.float32) for x in (reference, image))
    if not np.ptp(ours):
        return ""
    down, across = shift(theirs, ours)
    whole = round(down), round(across)
    # Coarse shapes are alike however sharp either image is.
    x, y = (
        smooth(each, 4.0).ravel().astype(float) for each in (np.roll(ours, whole, (0, 1)), theirs)
    )
    if not np.ptp(y) or np.corrcoef(x, y)[0, 1] < LEAST_LIKENESS:
        return f"{name} does not resemble the original: it may be flipped, turned or another image."
    if max(abs(down), abs(across)) >= LEAST_SHIFT:
        return (
            f"{name} is shifted against the original, by about {abs(across):.1f} pixels "
            f"{'left' if across < 0 else 'right'} and {abs(down):.1f} "
            f"{'up' if down < 0 else 'down'}, which lowers the scores."
        )
    gain, offset = np.polyfit(x, y, 1)
    if abs(gain - 1) > 0.1 or abs(y.mean() - x.mean()) > 0.03 * np.ptp(ours):
        return (
            f"{name} is in other units: its values are {gain:.3g} × the original's {offset:+.3g}."
        )
    return ""


def shift(image: Floats, reference: Floats) -> tuple[float, float]:
    """How far `image` lies below and to the right of `reference`."""
    whole = [round(each) for each in _peak(image, reference)]
    # The taper draws the peak toward no shift, so the rest is measured where the two overlap.
    ours, theirs = (
        tuple(slice(max(sign * by, 0), min(sign * by, 0) or None) for by in whole)
        for sign in (1, -1)
    )
    down, across = _peak(image[ours].copy(), reference[theirs].copy())
    return whole[0] + down, whole[1] + across


def _peak(image: Floats, reference: Floats) -> tuple[float, float]:
    """The shift at which the two images' edges correlate best."""
    from skimage.registration import phase_cross_correlation

    taper = np.outer(*(np.hanning(size + 2)[1:-1] ** 0.5 for size in image.shape))
    edges = (taper * (smooth(each, 1.0) - smooth(each, 3.0)) + 1e-9 for each in (image, reference))
    found = phase_cross_correlation(*edges, upsample_factor=20, normalization=None)[0]  # type: ignore[no-untyped-call]
    return float(found[0]), float(found[1])
