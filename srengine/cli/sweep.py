"""`srengine sweep`"""

from typing import Any

import click

from srengine.cli.compare import settings_from
from srengine.cli.experiment import conditions_from, conduct, experiment_options, selection_from


@click.command()
@click.option("--method", default="amdl", show_default=True)
@click.option(
    "--vary",
    metavar="NAME[=VALUES]",
    multiple=True,
    required=True,
    help="A parameter of the method, of the degradation, or an assumed one such as assumed_sigma, "
    "with a list (1,2,5), a range "
    "(FIRST:LAST:COUNT) or a logarithmic one (FIRST:LAST:COUNT:log). Twice for a heat map.",
)
@click.option(
    "--metric",
    type=click.Choice(["psnr", "ssim"]),
    default="psnr",
    help="What is drawn, and what the best point is best at.",
)
@experiment_options
def sweep(method: str, vary: list[str], metric: str, **options: Any) -> None:
    """Score one method over the values of one or two parameters, and name the best.

    \b
    srengine sweep scan.dcm --vary nonlocal_weight=0.01:0.2:6:log --figure curve.pdf
    """
    from srengine.study.experiments.sweep import Sweep

    [setting] = settings_from([method], options["settings"], options["preset"])
    selection = selection_from(options, {})
    conduct(Sweep(selection, setting, vary, conditions_from(options), metric), options)
