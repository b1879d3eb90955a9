"""Options that several commands share."""

from collections.abc import Callable, Sequence
from typing import Any

import click

from srengine.degradation import Degradation
from srengine.errors import InputError


def degradation_options(defaults: Degradation) -> Callable[[Any], Any]:
    def decorate(command: Any) -> Any:
        for described in reversed(Degradation.describe()):
            command = click.option(
                f"--{described.name}",
                default=described.format(getattr(defaults, described.name)),
                show_default=True,
                metavar="|".join(map(str, described.choices)) or "NUMBER",
                help=described.help,
                callback=lambda context, option, text: Degradation.find(option.name).parse(text),
            )(command)
        return command

    return decorate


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


def parse_settings(
    names: Sequence[str], settings: Sequence[str], preset: str | None = None
) -> dict[str, dict[str, Any]]:
    """For each method, the settings that name it or that it has a parameter for."""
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
