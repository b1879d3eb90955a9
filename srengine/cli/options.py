"""Options that several commands share."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from srengine.degradation import Degradation
from srengine.errors import InputError

if TYPE_CHECKING:
    from srengine.io.series import Series, SliceAxis

BLUR = ("scale", "blur", "sigma", "bandwidth")
SIMULATED = (*BLUR, "noise", "noise_kind", "seed", "same_noise")


def degradation_options(defaults: Degradation, names: Sequence[str]) -> Callable[[Any], Any]:
    """An option for each of these fields. The command gets those that were given as `stated`."""

    def decorate(command: Any) -> Any:
        @wraps(command)
        def gather(**options: Any) -> Any:
            texts = {name: text for name in names if (text := options.pop(name)) is not None}
            return command(stated={k: parse_field(k, text) for k, text in texts.items()}, **options)

        for described in map(Degradation.find, reversed(names)):
            default = described.format(getattr(defaults, described.name))
            kinds = {bool: "true|false", str: "|".join(described.choices)}
            metavar = kinds.get(described.kind, "NUMBER")
            click.option(
                f"--{described.name.replace('_', '-')}",
                metavar=f"{metavar}|FILE" if described.custom else metavar,
                help=f"{described.help}  [default: {default}]"
                if defaults.applies(described.name)
                else described.help,
            )(gather)
        return gather

    return decorate


def parse_field(name: str, text: str) -> Any:
    """A field of the degradation. A blur may also be a file's name, which has a suffix."""
    described = Degradation.find(name)
    if name == "blur" and Path(text).suffix[1:].isalpha():
        from srengine.io.blur_file import read_blur

        return read_blur(Path(text))
    return described.parse(text)


set_option = click.option(
    "--set",
    "settings",
    multiple=True,
    metavar="[METHOD.]NAME=VALUE",
    help="A parameter of the method; `srengine methods METHOD` lists them.",
)


preset_option = click.option(
    "--preset", metavar="NAME", help='Start from a preset: "As published", or one you saved.'
)


slice_axis_option = click.option(
    "--slice-axis",
    type=click.Choice(["i", "j", "k", "sagittal", "coronal", "axial"]),
    help="How a volume such as a NIfTI is cut into slices. By default, across its thick axis.",
)


def writing_options(command: Any) -> Any:
    which = "Which one, as `srengine info` numbers them."
    overwrite = click.option("--overwrite", is_flag=True, help="Replace the file OUT if it exists.")
    return click.option("--series", "number", type=int, help=which)(
        slice_axis_option(overwrite(command))
    )


def chosen_series(
    source: Path, number: int | None, slice_axis: "SliceAxis | None", all_volumes: bool = False
) -> list["Series"]:
    """One series of `source`, or with `all_volumes` and no `number` those of a 4-D file.

    All files there count as the first one's own, so none is overwritten.
    """
    from srengine.io import read

    found = read(source, slice_axis)
    if all_volumes and number is None and (cut := found[0].cut) and cut.volumes == len(found) > 1:
        return found
    if number not in range(1, len(found) + 1) and (number is not None or len(found) > 1):
        raise InputError(
            f"{source.name or source} holds {len(found)} series, which `srengine info` lists; "
            f"choose with --series 1 to {len(found)}."
        )
    if found.skipped:  # one of them may be a slice that broke off
        click.echo(f"Passed over {found.skipped} file(s) that hold no readable image.", err=True)
    files = tuple(file for other in found for file in other.files)
    return [replace(found[(number or 1) - 1], files=files)]


def parse_settings(
    names: Sequence[str], settings: Sequence[str], preset: str | None = None
) -> dict[str, dict[str, Any]]:
    """Each method's values from `preset`, and from the `--set` texts that apply to it."""
    from srengine import methods
    from srengine.study.presets import presets

    defaults = {name: methods.find(name).defaults for name in names}
    chosen: dict[str, dict[str, Any]] = {name: {} for name in names}
    if preset:
        if not (owners := [name for name in names if preset in presets(name)]):
            raise InputError(f"{' and '.join(names)} cannot take the preset {preset!r}.")
        chosen |= {name: presets(name)[preset].values() for name in owners}
    for setting in settings:
        key, equals, text = setting.partition("=")
        owner, _, key = key.strip().rpartition(".")
        if not equals:
            raise InputError(f"--set takes NAME=VALUE, not {setting!r}.")
        if owner and owner not in names:
            raise InputError(f"--set {setting} is for {owner}, which is not being run.")
        takers = [owner] if owner else [name for name in names if key in defaults[name].values()]
        for name in takers or names[-1:]:  # without a taker, `find` says what there is
            chosen[name][key] = defaults[name].find(key).parse(text)
    return chosen
