"""One region or line, measured alike on the reference and the results. Colour counts as luma."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from scipy import ndimage

from srengine.arrays import Pixels
from srengine.display.layers import Layer
from srengine.imaging.colour import luma
from srengine.io import Series
from srengine.metrics import Region, Scorer
from srengine.study.entries import reference_title
from srengine.study.redaction import name_of
from srengine.study.rois import Kind, Roi
from srengine.study.trial import Enlargement, Trial
from srengine.tables.table import Column, Table

SAMPLES_PER_PIXEL = 4  # along a line, for each pixel of a result


class Measurement(NamedTuple):
    table: Table
    distances: Pixels | None = None  # along a line
    profiles: Mapping[str, Pixels] = {}
    units: str = ""  # of the profiles


def sources(trial: Enlargement[Any]) -> dict[str, tuple[str, Layer]]:
    """The panels that show no result, each with its title."""
    title = reference_title(trial.original.series, enhancing=not isinstance(trial, Trial))
    if isinstance(trial, Trial):
        return {"original": (title, trial.reference), "low": ("LR", trial.layer(trial.low))}
    return {"original": (title, trial.reference)}


def measure(
    roi: Roi,
    trial: Enlargement[Any],
    given: Mapping[str, Layer],
    results: Mapping[str, Layer],
    scorer: Scorer | None,
) -> Measurement:
    """A row for each of `given` and `results`. With a `scorer`, the results are also scored."""
    series = trial.original.series
    size = describe_extent(roi, series, trial.original.index)
    title = f"{roi.kind} of {size}; {name_of(series)}, slice {trial.original.index + 1}"
    if roi.kind == Kind.LINE:
        return _along(roi, trial, {**given, **results}, title)

    # All are sampled on the results' grid, so that all cover exactly the same area.
    mask = roi.mask(trial.shape, trial.pixel_size)
    if not mask.any():
        return Measurement(Table(title, note="The region holds no pixel of the image."))

    def values(layer: Layer) -> Pixels:
        return np.asarray(luma(layer.resampled(trial.shape))[mask], np.float64)

    expected = values(trial.reference)
    digits = decimals(trial.original.value_range)
    columns = [Column(name, series.units, digits) for name in ("Mean", "SD", "Bias")]
    rows = {}
    for name, layer in {**given, **results}.items():
        inside = values(layer)
        rows[name] = [inside.mean(), inside.std(), inside.mean() - expected.mean()]
    note = "Bias is the mean less the reference's."
    if scorer:
        scorer = scorer.within(Region(f"in the {roi.kind.lower()}", mask))
        columns += [Column("PSNR", "dB", 2), Column("SSIM", "", 4)]
        note += f" Scored on {scorer}."
        for name, row in rows.items():
            row += scorer(results[name].image) if name in results else (np.nan, np.nan)
    return Measurement(Table.of_panels(title, columns, rows, note))


def describe_extent(roi: Roi, series: Series, index: int) -> str:
    """Such as "12.4 mm at the detector"."""
    extent, unit = roi.extent(series.spacing_of(index))
    return f"{extent:.{_decimals_for(extent, 1)}f} {unit} {series.spacing_note}".strip()


def describe_pixel(series: Series, index: int, size: tuple[float, float]) -> str:
    """The width, and any other height, of a pixel that is `size` of the series' own."""
    if not (spacing := series.spacing_of(index)):
        return ""
    sides = np.multiply(spacing[::-1], size)
    across, down = (f"{mm:.{_decimals_for(sides.min(), 2)}f}" for mm in sides)
    return f"{across} mm" if across == down else f"{across} × {down} mm"


def _decimals_for(length: float, least: int) -> int:
    """Enough for two digits, since a microscope's pixels are far below a millimetre."""
    return max(least, 1 - int(np.floor(np.log10(length)))) if 0 < length < 0.1 else least


def decimals(value_range: tuple[float, float]) -> int:
    """How many decimals tell apart a thousandth of the range, and at least one."""
    return max(1, 3 - int(np.floor(np.log10((value_range[1] - value_range[0]) or 1))))


def _along(
    line: Roi, trial: Enlargement[Any], layers: Mapping[str, Layer], title: str
) -> Measurement:
    series = trial.original.series
    spacing = series.spacing_of(trial.original.index)
    length, unit = line.extent(spacing)
    digits = _decimals_for(min(spacing or [1]), 2)
    count = int(line.extent(None)[0] / min(trial.pixel_size) * SAMPLES_PER_PIXEL) + 2
    distances, places = np.linspace(0, length, count), np.linspace(line.start, line.end, count)
    inside = np.all((places >= 0) & (places <= trial.reference.image.shape[1::-1]), axis=1)
    if inside.sum() < 2:
        return Measurement(Table(title, note="The line does not cross the image."))
    distances, places = distances[inside], places[inside]

    def profile(layer: Layer) -> Pixels:
        indices = (places / layer.pixel_size).T[::-1] - 0.5
        grey = np.asarray(luma(layer.image), np.float32)
        return np.asarray(ndimage.map_coordinates(grey, indices, float, order=1, mode="nearest"))

    # All are measured on one edge, so that the widths compare.
    slopes = np.diff(profile(trial.reference))
    edge = int(np.argmax(np.abs(slopes)))
    profiles = {name: profile(layer) for name, layer in layers.items()}
    rows = {
        name: edge_size(distances, np.sign(slopes[edge]) * values, edge)
        for name, values in profiles.items()
    }
    where = f"{unit} {series.spacing_note}".strip()
    note = (
        f"Distances are in {where}. Widths are from 10% to 90% of the steepest edge in the "
        f"reference, at {distances[edge]:.{digits - 1}f} {unit}."
    )
    height = Column("Height", series.units, decimals(trial.original.value_range))
    table = Table.of_panels(title, [Column("Edge width", unit, digits), height], rows, note)
    return Measurement(table, distances, profiles, series.units)


def edge_size(distances: Pixels, values: Pixels, at: int) -> tuple[float, float]:
    """The width from 10% to 90% and the height of the rise that passes sample `at`, if one does.

    It ends where the slope falls below a twentieth of that at `at`.
    """
    slopes = np.diff(values)
    if slopes[at] <= 0:
        return np.nan, np.nan
    level = np.flatnonzero(slopes < slopes[at] / 20)
    rise = slice(
        level[level < at].max(initial=-1) + 1, level[level > at].min(initial=len(slopes)) + 1
    )
    foot, top = values[rise][[0, -1]]
    start, end = np.interp(
        foot + (top - foot) * np.array([0.1, 0.9]), values[rise], distances[rise]
    )
    return float(end - start), float(top - foot)
