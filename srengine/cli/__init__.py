"""The `srengine` command. Heavy imports wait until a command needs them."""

import multiprocessing
import sys
from io import TextIOWrapper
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
from srengine.cli.upscale import upscale
from srengine.errors import InputError
from srengine.monitor import watch


class _Commands(click.Group):
    def main(self, *arguments: Any, **options: Any) -> Any:
        multiprocessing.freeze_support()  # frozen, a worker process starts as this program
        if isinstance(sys.stdout, TextIOWrapper):  # Windows redirects in a code page without σ
            sys.stdout.reconfigure(encoding="utf-8")
        return super().main(*arguments, **options)

    def invoke(self, context: click.Context) -> Any:
        announced: set[str] = set()

        def tell_once(activity: str, share_done: float) -> None:
            if activity not in announced:
                announced.add(activity)
                click.echo(f"{activity}…", err=True)

        try:
            with watch(listener=tell_once):
                return super().invoke(context)
        except InputError as error:
            raise click.ClickException(str(error)) from error


@click.group(
    cls=_Commands,
    commands=[upscale, compare, sweep, replay, degrade, train, info, list_methods, samples],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, prog_name="srengine")
def main() -> None:
    """Super-resolution for MRI, CT and photographs. For research; not a medical device."""
