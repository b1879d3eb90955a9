"""`srengine upscale`"""

import sys
from pathlib import Path
from typing import Any

import click

from srengine.cli.options import (
    BLUR,
    degradation_options,
    one_series,
    parse_settings,
    preset_option,
    set_option,
    writing_options,
)
from srengine.degradation import Degradation
from srengine.errors import InputError


@click.command()
@click.argument("source", metavar="IN", type=Path)
@click.argument("target", metavar="OUT")
@click.option("--method", default="amdl", show_default=True)
@degradation_options(Degradation(), (*BLUR, "noise", "noise_kind", "sharpness", "denoising"))
@click.option(
    "--edge",
    metavar="SLICE X1 Y1 X2 Y2",
    type=(click.IntRange(1), float, float, float, float),
    help="Measure the blur on a line across a sharp edge, in pixels from the top left.",
)
@preset_option
@set_option
@writing_options
def upscale(
    source: Path,
    target: str,
    method: str,
    preset: str | None,
    settings: list[str],
    number: int | None,
    overwrite: bool,
    stated: dict[str, Any],
    edge: tuple[int, float, float, float, float] | None,
) -> None:
    """Enlarge the image or series IN and write it to OUT.

    The blur and the noise are estimated once for the series, unless they are given.
    OUT ends in .dcm, .nii, .nii.gz, .tif, .png or .npy, or is a new folder for a DICOM series.
    """
    from srengine import methods
    from srengine.io import Derivation
    from srengine.study.choices import Choices
    from srengine.study.estimation import blur_from_edge, estimate
    from srengine.study.exporting import export_enlarged
    from srengine.study.trial import Original

    parameters = parse_settings([method], settings, preset)[method]
    used = methods.find(method).defaults.replace(**parameters).values()
    degradation = Choices().enhance.assuming(stated).assumption()
    series = one_series(source, number)
    count = len(series.pixels)
    if edge:
        if edge[0] > count or degradation.blur:
            raise InputError(f"--edge takes a slice from 1 to {count}, and no other blur.")
        image = Original(series, edge[0] - 1).image
        degradation = blur_from_edge(image, edge[1:3], edge[3:], degradation)
    derivation = Derivation(method, estimate(series, degradation), used)
    if methods.find(method).run:  # interpolation assumes nothing
        click.echo(f"{derivation.degradation.assumption()}.")
    with click.progressbar(
        length=count, label="Enlarging", hidden=count == 1, show_pos=True, file=sys.stderr
    ) as bar:
        export_enlarged(target, series, derivation, lambda n: bar.update(n - bar.pos), overwrite)
