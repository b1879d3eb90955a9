"""`srengine upscale`"""

import sys
from pathlib import Path
from typing import Any

import click

from srengine.cli.options import (
    BLUR,
    chosen_series,
    degradation_options,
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
@click.option("--method", show_default="unrolled, or amdl with --set or --preset")
@degradation_options(
    Degradation(), (*BLUR, "noise", "noise_kind", "seed", "sharpness", "denoising")
)
@click.option("--isotropic", is_flag=True, help="Make the slices as thin as the pixels are wide.")
@click.option(
    "--slice-spacing",
    metavar="MM",
    type=click.FloatRange(0.001, 1000),
    help="Make the slices this far apart. With either option, --scale is 1 unless it is given.",
)
@click.option(
    "--edge",
    metavar="SLICE X1 Y1 X2 Y2",
    type=(click.IntRange(1), float, float, float, float),
    help="Measure the blur on a line across a sharp edge, in pixels from the top left.",
)
@click.option(
    "--deidentify",
    is_flag=True,
    help="Remove the patient's details from DICOM, by the standard's basic profile.",
)
@preset_option
@set_option
@writing_options
def upscale(
    source: Path,
    target: str,
    method: str | None,
    preset: str | None,
    settings: list[str],
    number: int | None,
    slice_axis: Any,
    overwrite: bool,
    stated: dict[str, Any],
    deidentify: bool,
    isotropic: bool,
    slice_spacing: float | None,
    edge: tuple[int, float, float, float, float] | None,
) -> None:
    """Enlarge the image or series IN and write it to OUT.

    The blur and the noise are estimated once for the series, unless they are given.
    OUT ends in .dcm, .nii, .nii.gz, .nrrd, .mha, .tif, .png or .npy, or is a new folder for a
    DICOM series. Without --series, all volumes of a 4-D file go into one NIfTI.
    """
    from srengine import methods
    from srengine.io import Derivation
    from srengine.io.dicom.deidentification import caution
    from srengine.study.assumption import stating
    from srengine.study.estimation import blur_from_edge, estimate
    from srengine.study.exporting import export_enlarged
    from srengine.study.reslicing import across_slices
    from srengine.study.trial import Original

    method = method or ("amdl" if settings or preset else "unrolled")  # a network has no tuning
    parameters = parse_settings([method], settings, preset)[method]
    chosen = methods.find(method)
    used = chosen.defaults.replace(**parameters).values()
    if isotropic and slice_spacing:
        raise InputError("Give either --isotropic or --slice-spacing.")
    reslicing = isotropic or slice_spacing
    degradation = stating(Degradation(scale=1) if reslicing else Degradation(), stated)
    series, *later = chosen_series(source, number, slice_axis, all_volumes=True)
    count = len(series.pixels)
    if edge:
        if edge[0] > count or degradation.blur:
            raise InputError(f"--edge takes a slice from 1 to {count}, and no other blur.")
        image = Original(series, edge[0] - 1).image
        degradation = blur_from_edge(image, edge[1:3], edge[3:], degradation)
    if reslicing:
        if edge:
            raise InputError("--edge measures the blur within a slice, and not across slices.")
        degradation = across_slices(series, degradation, slice_spacing)
    derivation = Derivation(chosen.name, estimate(series, degradation), used, deidentify)
    if deidentify:
        click.echo(f"Warning: {caution(series)}", err=True)
    if chosen.run:  # interpolation assumes nothing
        click.echo(f"{derivation.degradation.assumption()}.")
    count *= 1 + len(later)
    with click.progressbar(
        length=count, label="Enlarging", hidden=count == 1, show_pos=True, file=sys.stderr
    ) as bar:
        export_enlarged(
            target, series, derivation, lambda n: bar.update(n - bar.pos), overwrite, later=later
        )
