"""The command line that repeats an experiment."""

import shlex
from collections.abc import Iterator, Sequence

from srengine import methods
from srengine.parameters import Parameters
from srengine.study.entries import Setting
from srengine.study.experiments.conditions import Conditions, Scoring
from srengine.study.experiments.selection import Selection
from srengine.system.shell import quoted


def compare_command(
    selection: Selection, settings: Sequence[Setting], conditions: Conditions
) -> str:
    plain = [each for each in settings if each.title == methods.find(each.method).title]
    words = ["--methods", ",".join(each.method for each in plain)]
    for setting in settings:
        if setting in plain:
            words += (w for s in _changes(setting) for w in ("--set", f"{setting.method}.{s}"))
        else:
            words += ["--pin", setting.title, shlex.join([setting.method, *_changes(setting)])]
    for title, path in selection.others.items():
        words += ["--with", f"{title.replace('=', ' ')}={path.absolute()}"]
    return _command("compare", selection, conditions, words)


def sweep_command(
    selection: Selection, setting: Setting, vary: Sequence[str], conditions: Conditions, metric: str
) -> str:
    words = ["--method", setting.method]
    words += (word for text in vary for word in ("--vary", text))
    words += (word for change in _changes(setting) for word in ("--set", change))
    words += ["--metric", metric] * (metric != "psnr")
    return _command("sweep", selection, conditions, words)


def _command(name: str, selection: Selection, conditions: Conditions, own: Sequence[str]) -> str:
    words = ["srengine", name, *(str(path.absolute()) for path in selection.paths)]
    words += ["--series", str(selection.series)] * bool(selection.series)
    words += ["--slices", selection.slices] * (selection.slices != "all")
    words += ["--low", str(selection.low.absolute())] if selection.low else []
    words += own
    words += ["--protocol", conditions.protocol] * bool(conditions.protocol)
    for key, text in _differing(conditions.degradation, selection.unstated_degradation()):
        words += [f"--{key.replace('_', '-')}", text] * (key == "seed" or not conditions.protocol)
    words += [f"--score={conditions.scoring.format()}"] * (conditions.scoring != Scoring())
    return quoted(words)


def _changes(setting: Setting) -> list[str]:
    defaults = methods.find(setting.method).defaults
    return [f"{name}={text}" for name, text in _differing(setting.parameters, defaults)]


def _differing(chosen: Parameters, defaults: Parameters) -> Iterator[tuple[str, str]]:
    for name, value in chosen.changes(defaults).items():
        yield name, chosen.find(name).format(value)
