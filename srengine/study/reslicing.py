"""The ratio that brings a series' slices to a wanted spacing."""

from srengine.degradation import MOST_ACROSS_SLICES, Degradation
from srengine.errors import InputError
from srengine.imaging.blur import Blur
from srengine.io import Series


def across_slices(series: Series, within: Degradation, spacing: float | None = None) -> Degradation:
    """`within` with a third ratio, for slices that are `spacing` mm apart.

    Without a `spacing`, they come as close as the result's pixels are. A stated blur is then the
    slices' profile, and also acts on any other axis that is enlarged.
    """
    if within.axes == 3:
        raise InputError("Three scales already say how far apart the slices are.")
    check_stack(series)
    step, pixels = series.geometry.slice_spacing, series.spacing
    if not (step and pixels):
        raise InputError(
            f"{series.name} does not say how far apart its slices and pixels are; "
            "give three scales instead, such as 4,1,1."
        )
    spacing = spacing or min(
        size / scale for size, scale in zip(pixels, within.scales, strict=True)
    )
    count = len(series.pixels)
    ratio = round(count * step / spacing) / count
    if not 1 < ratio <= MOST_ACROSS_SLICES:
        raise InputError(
            f"The slices of {series.name} are {step:.3g} mm apart, so they can be brought to "
            f"between that and {step / MOST_ACROSS_SLICES:.3g} mm, but not to {spacing:.3g} mm."
        )
    if not within.blur:
        return within.replace(scale=(ratio, *within.scales))
    blurs = (b if s > 1 else Blur() for s, b in zip(within.scales, within.blurs, strict=True))
    return within.with_axes((ratio, *within.scales), (within.blurs[0], *blurs))


def check_stack(series: Series) -> None:
    """Refuse, before any work is done, slices that are not an evenly spaced stack."""
    if len(series.pixels) == 1:
        raise InputError(f"{series.name} has one slice, so there are none to put others between.")
    if not series.geometry.is_even and (positions := series.positions) is not None:
        gaps = ((positions[1:] - positions[:-1]) ** 2).sum(axis=1) ** 0.5
        raise InputError(
            f"The slices of {series.name} are unevenly spaced, from {gaps.min():.3g} to "
            f"{gaps.max():.3g} mm apart; one may be missing."
        )
