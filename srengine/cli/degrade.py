"""`srengine degrade`"""

from pathlib import Path
from typing import Any

import click

from srengine.cli.options import SIMULATED, degradation_options, one_series, writing_options
from srengine.degradation import TRIAL_DEFAULT


@click.command()
@click.argument("source", metavar="IN", type=Path)
@click.argument("target", metavar="OUT", type=Path)
@degradation_options(TRIAL_DEFAULT, SIMULATED)
@writing_options
def degrade(
    source: Path, target: Path, number: int | None, overwrite: bool, stated: dict[str, Any]
) -> None:
    """Write the low-resolution version of IN, as the input for another program.

    OUT ends in .tif, .npy, .nii or .nii.gz for the exact values, or in .png for rounded ones.
    """
    from srengine.study.exporting import export_degraded
    from srengine.study.setups import Setup

    export_degraded(
        target,
        one_series(source, number),
        Setup(TRIAL_DEFAULT.replace(**stated)).degradation,
        overwrite,
    )
