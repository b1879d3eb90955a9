"""`srengine degrade`"""

from pathlib import Path
from typing import Any

import click

from srengine.cli.options import SIMULATED, chosen_series, degradation_options, writing_options
from srengine.degradation import TRIAL_DEFAULT


@click.command()
@click.argument("source", metavar="IN", type=Path)
@click.argument("target", metavar="OUT", type=Path)
@degradation_options(TRIAL_DEFAULT, SIMULATED)
@writing_options
def degrade(
    source: Path,
    target: Path,
    number: int | None,
    slice_axis: Any,
    overwrite: bool,
    stated: dict[str, Any],
) -> None:
    """Write the low-resolution version of IN, as the input for another program.

    OUT ends in .tif, .npy, .nii, .nii.gz, .nrrd or .mha for the exact values, or in .png for
    rounded ones.
    """
    from srengine.study.exporting import export_degraded
    from srengine.study.setups import Setup

    export_degraded(
        target,
        chosen_series(source, number, slice_axis)[0],
        Setup(TRIAL_DEFAULT.replace(**stated)).degradation,
        overwrite,
    )
