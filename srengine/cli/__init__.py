"""The `srengine` command. Heavy imports wait until a command needs them."""

from typing import Any

import click

from srengine import __version__
from srengine.cli.compare import compare
from srengine.cli.degrade import degrade
from srengine.cli.info import info
from srengine.cli.listing import list_methods
from srengine.cli.replay import replay
from srengine.cli.samples import samples
from srengine.cli.sweep import sweep
from srengine.cli.train import train
from srengine.cli.train_network import train_network
from srengine.cli.upscale import upscale
from srengine.monitor import watch
from srengine.system.program import Program


class _Commands(Program, click.Group):
    def invoke(self, context: click.Context) -> Any:
        announced: set[str] = set()

        def tell_once(activity: str, share_done: float) -> None:
            if activity not in announced:
                announced.add(activity)
                click.echo(f"{activity}…", err=True)

        with watch(listener=tell_once):
            return super().invoke(context)


@click.group(
    cls=_Commands,
    commands=[
        upscale,
        compare,
        sweep,
        replay,
        degrade,
        train,
        train_network,
        info,
        list_methods,
        samples,
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, prog_name="srengine")
def main() -> None:
    """Super-resolution for MRI, CT and photographs. For research; not a medical device."""
