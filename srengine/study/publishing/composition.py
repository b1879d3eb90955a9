"""What a figure shows and says, before it is laid out."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from srengine.arrays import Pixels
from srengine.display.layers import Layer
from srengine.display.maps import Map
from srengine.display.shades import Shades, map_shades
from srengine.errors import InputError
from srengine.metrics import Score, Scorer
from srengine.monitor import check_cancelled
from srengine.study.maps import draw_map
from srengine.study.measuring import sources
from srengine.study.publishing.display import Display
from srengine.study.publishing.region import Box, box_of, most_detailed
from srengine.study.rois import Roi
from srengine.study.trial import Agreement, Enlargement, Outcome


class Panel(NamedTuple):
    title: str
    colours: Pixels  # on the grid of the results, flipped as on screen
    score: str = ""


class ColourBar(NamedTuple):
    heading: str
    colours: Pixels  # one row
    low: str
    high: str


class Composition(NamedTuple):
    panels: list[Panel]
    box: Box  # flipped like the panels
    aspect: float  # a pixel's height over its width
    protocol: str
    remarks: list[str]  # why scores may mislead
    bar: ColourBar | None


def compose(
    trial: Enlargement[Any],
    results: Mapping[str, Outcome[Any]],
    region: Roi | None,
    display: Display,
) -> Composition:
    series, scorer = trial.original.series, display.scorer(trial)
    if display.map == Map.SSIM and not scorer:
        raise InputError("A map of local SSIM needs Evaluate mode.")
    greys, shades, bar = display.shades(trial.original), None, None
    if display.map != Map.NONE:
        shades = map_shades(display.map, display.window_on(trial.original).width)
        ends = (display.map.label(end, series.units) for end in shades.span)
        ramp = shades.paint(np.linspace(*shades.span, 255)[None])
        bar = ColourBar(display.map.heading(enhancing=not scorer), ramp, *ends)

    def paint(layer: Layer, shades: Shades) -> Pixels:
        check_cancelled()
        return Layer(shades.paint(layer.image)).resampled(trial.shape)

    panels = [
        Panel(title, paint(layer, greys))
        for name, (title, layer) in sources(trial).items()
        if name not in display.hidden
    ]
    for title, outcome in results.items():
        if outcome.progress < 1:
            raise InputError(f"{title} is not finished.")
        drawn = draw_map(display.map, trial, outcome.image, scorer)
        colours = paint(drawn or trial.layer(outcome.image), shades or greys)
        score = scorer(outcome.image) if scorer else outcome.score
        panels.append(Panel(title, colours, _score(score, series.units)))
    panels = panels or [Panel(sources(trial)["original"][0], paint(trial.reference, greys))]

    box = box_of(region, trial) if region else most_detailed(paint(trial.reference, greys), trial)
    if display.flip_horizontally:
        panels = [panel._replace(colours=panel.colours[:, ::-1]) for panel in panels]
        box = box._replace(left=trial.shape[1] - box.left - box.width)
    if display.flip_vertically:
        panels = [panel._replace(colours=panel.colours[::-1]) for panel in panels]
        box = box._replace(top=trial.shape[0] - box.top - box.height)
    down, across = np.multiply(series.geometry.pixel_shape, trial.pixel_size[::-1]).tolist()
    protocol = f"{describe(trial, scorer)} {_describe_display(trial, display)}"
    remarks = list(filter(None, [trial.remark, *(each.remark for each in results.values())]))
    return Composition(panels, box, down / across, protocol, remarks, bar)


def describe(trial: Enlargement[Any], scorer: Scorer | None) -> str:
    """What was done to the slice, and how the results are judged."""
    assumed = f"assumed {trial.degradation.assumption()}"
    if simulated := trial.simulated:
        how = simulated if trial.told else f"{simulated}; {assumed}"
        return f"Degradation: {how}. Scored on {scorer}."
    if scorer:
        return f"The low-resolution image was supplied; {assumed}. Scored on {scorer}."
    return (
        f"Enlarged without an original; {assumed}. Misfit is the RMS difference between the "
        "acquired image and the result, blurred and shrunk again. Processed images may show "
        "detail that is not real."
    )


def _score(score: Score | Agreement, units: str) -> str:
    if isinstance(score, Agreement):
        return f"misfit {score.rms:.{2 if score.rms > 0.005 or units else 4}f} {units}".strip()
    psnr = "∞" if np.isinf(score.psnr) else f"{score.psnr:.2f}"
    return f"{psnr} dB" + ("" if np.isnan(score.ssim) else f" / {score.ssim:.4f}")


def _describe_display(trial: Enlargement[Any], display: Display) -> str:
    """The series' name is left out, since a file is often named after its patient."""
    series, (low, high) = trial.original.series, display.window_on(trial.original).span
    count = len(series.pixels)
    slice_ = f"Slice {trial.original.index + 1} of {count}, shown" if count > 1 else "Shown"
    window = f"from {low:.5g} to {high:.5g} {series.units}".strip()
    changes = {
        "inverted": display.inverted,
        "flipped horizontally": display.flip_horizontally,
        "flipped vertically": display.flip_vertically,
    }
    through = "through the file's VOI LUT" if series.voi_lut and not display.window else window
    return ", ".join([f"{slice_} {through}", *filter(changes.get, changes)]) + "."
