"""`srengine upscale`"""

import sys
from pathlib import Path
from typing import Any

import click

from srengine.cli.options import (
    degradation_options,
    one_series,
    parse_settings,
    preset_option,
    set_option,
    writing_options,
)
from srengine.degradation import Degradation


@click.command()
@click.argument("source", metavar="IN", type=Path)
@click.argument("target", metavar="OUT")
@click.option("--method", default="amdl", show_default=True)
@degradation_options(Degradation())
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
    **known: Any,
) -> None:
    """Enlarge the image or series IN and write it to OUT.

    OUT ends in .dcm, .nii, .nii.gz, .tif, .png or .npy, or is a new folder for a DICOM series.
    """
    from srengine import methods
    from srengine.io import Derivation
    from srengine.study.exporting import export_enlarged

    parameters = parse_settings([method], settings, preset)[method]
    used = methods.find(method).defaults.replace(**parameters).values()
    derivation = Derivation(method, Degradation(**known), used)
    series = one_series(source, number)
    count = len(series.pixels)
    with click.progressbar(
        length=count, label="Enlarging", hidden=count == 1, show_pos=True, file=sys.stderr
    ) as bar:
        export_enlarged(target, series, derivation, lambda n: bar.update(n - bar.pos), overwrite)
