"""`srengine train-network`"""

from pathlib import Path
from typing import Any

import click


@click.command("train-network")
@click.argument("paths", metavar="PATH...", type=Path, nargs=-1, required=True)
@click.option("--out", "target", metavar="FILE.onnx", type=Path, required=True)
@click.option("--start", metavar="FILE.onnx", type=Path, help="Instead of the shipped network.")
@click.option("--from-scratch", is_flag=True, help="Start from random weights.")
@click.option("--steps", type=click.IntRange(2), default=2000, show_default=True)
@click.option(
    "--batch", type=click.IntRange(1), default=8, show_default=True, help="Patches in a step."
)
@click.option(
    "--rate",
    type=click.FloatRange(0, 1, min_open=True),
    default=0.0002,
    show_default=True,
    help="The highest learning rate.",
)
@click.option(
    "--set-aside",
    type=click.FloatRange(0, 0.5),
    default=0.1,
    show_default=True,
    help="The share of the slices that is not trained on, and scored before and after.",
)
@click.option(
    "--checkpoint", metavar="FILE", type=Path, help="Keep the state here, and go on from it."
)
def train_network(
    paths: list[Path], target: Path, start: Path | None, from_scratch: bool, **settings: Any
) -> None:
    """Fine-tune the network of the method unrolled on sharp scans of your own.

    It needs PyTorch, and uses an NVIDIA GPU if there is one.
    """
    from srengine.learning.network.runtime import SHIPPED
    from srengine.study import network_training

    if start and from_scratch:
        raise click.UsageError("Give either --start or --from-scratch.")
    plan = network_training.Plan(None if from_scratch else start or SHIPPED, **settings)
    for report in network_training.train_network(paths, target, plan):
        click.echo(report)
    click.echo(f"Use it with --method unrolled --set weights={target}")
