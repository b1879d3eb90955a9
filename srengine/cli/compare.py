"""`srengine compare`"""

import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from srengine.cli.experiment import conditions_from, conduct, experiment_options, selection_from
from srengine.cli.options import parse_settings
from srengine.errors import InputError

if TYPE_CHECKING:
    from srengine.study.entries import Setting


@click.command()
@click.option("--methods", "names", metavar="A,B,…", help="Also .onnx files. By default, all.")
@click.option(
    "--pin",
    "pins",
    metavar='TITLE "METHOD NAME=VALUE…"',
    nargs=2,
    multiple=True,
    help="A further setting of a method, as a column of its own.",
)
@click.option(
    "--with",
    "others",
    metavar="TITLE=PATH",
    multiple=True,
    help="Another program's results, matched by file name, as a column of their own.",
)
@experiment_options
def compare(
    names: str | None, pins: list[tuple[str, str]], others: list[str], **options: Any
) -> None:
    """Degrade each image, reconstruct it with each method, and print the scores, their means and
    the paired differences. A run that was stopped continues where it was."""
    from srengine.methods import METHODS, split_names
    from srengine.study.experiments.comparison import Comparison

    chosen = list(METHODS) if names is None else split_names(names)
    settings = settings_from(chosen, options["settings"], options["preset"])
    for title, text in pins:
        try:
            method, *changes = shlex.split(text)
        except ValueError:
            raise InputError(f'--pin takes "METHOD NAME=VALUE…", not {text!r}.') from None
        settings += settings_from([method], changes, title=title)
    selection = selection_from(options, _titled(others))
    conduct(Comparison(selection, settings, conditions_from(options)), options)


def settings_from(
    names: Sequence[str], changes: Sequence[str], preset: str | None = None, title: str = ""
) -> list["Setting"]:
    from srengine.methods import find
    from srengine.study.entries import Setting

    return [
        Setting(title or method.title, method.name, method.defaults.replace(**values))
        for name, values in parse_settings(names, changes, preset).items()
        for method in [find(name)]
    ]


def _titled(others: Sequence[str]) -> dict[str, Path]:
    found = {}
    for text in others:
        title, _, path = text.partition("=")
        if not ((title := " ".join(title.split())) and path) or title in found:
            raise InputError(f"--with takes TITLE=PATH, each with its own title, not {text!r}.")
        found[title] = Path(path).expanduser()  # not every shell expands ~ after =
    return found
