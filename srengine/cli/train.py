"""`srengine train`"""

from pathlib import Path
from typing import Any

import click

from srengine.cli.options import BLUR, degradation_options, parse_settings, set_option
from srengine.degradation import Degradation


@click.command()
@click.argument("paths", metavar="PATH...", type=Path, nargs=-1, required=True)
@click.option("--method", required=True)
@click.option("--out", "target", metavar="FILE.npz", type=Path, required=True)
@degradation_options(Degradation(blur="box"), (*BLUR, "noise", "seed"))
@set_option
def train(
    paths: list[Path], method: str, target: Path, settings: list[str], stated: dict[str, Any]
) -> None:
    """Learn a method's dictionary from sharp images of your own, DICOM included."""
    from srengine.study import training
    from srengine.study.assumption import stating

    parameters = parse_settings([method], settings)[method]
    count = training.train(method, paths, target, stating(Degradation(), stated), parameters)
    click.echo(f"Learned from {count} images. Use it with --set dictionary={target}")
