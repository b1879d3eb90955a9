"""The command line that repeats an experiment or a project."""

import shlex
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from srengine import methods
from srengine.degradation import TRIAL_DEFAULT
from srengine.io.volume import chosen_axis
from srengine.study.assumption import Basis
from srengine.study.entries import Setting
from srengine.study.experiments.conditions import Conditions, Scoring
from srengine.study.experiments.selection import Selection
from srengine.study.publishing.project import Project
from srengine.study.setups import Mode
from srengine.study.trial import Original
from srengine.system.shell import quoted


def replay_command(path: Path) -> str:
    return quoted(["srengine", "replay", str(path.absolute())])


def project_command(project: Project, original: Original) -> str | None:
    """The `compare` command for the slice that is shown, if that can say all of its choices."""
    (series, index), choices, [path, *more] = project.shown, project.choices, project.paths
    supplied = len(choices.entries(project.shown)) > len(choices.settings)
    real = choices.mode == Mode.ENHANCE or choices.setup.on(series, index).pair
    if real or supplied or more or not choices.methods:
        return None
    several = (
        len(project.series) > 1 or path.is_dir() or series.parts
    )  # a folder may come to hold more
    selection = Selection(
        [path],
        project.series.index(series) + 1 if several else None,
        str(index + 1) if len(series.pixels) > 1 else "all",
        slice_axis=chosen_axis(project.series),
    )
    scoring = Scoring(project.display.convention, project.display.window_on(original).span)
    return compare_command(selection, choices.settings, Conditions.of(choices.evaluate, scoring))


def compare_command(
    selection: Selection, settings: Sequence[Setting], conditions: Conditions
) -> str:
    plain = [each for each in settings if each.title == methods.find(each.method).title]
    words = ["--methods", ",".join(each.method for each in plain)]
    for setting in settings:
        if setting in plain:
            words += _options("--set", [f"{setting.method}.{s}" for s in _changes(setting)])
        else:
            words += ["--pin", setting.title, shlex.join([setting.method, *_changes(setting)])]
    for title, path in selection.others.items():
        words += ["--with", f"{title.replace('=', ' ')}={path.absolute()}"]
    return _command("compare", selection, conditions, words)


def sweep_command(
    selection: Selection, setting: Setting, vary: Sequence[str], conditions: Conditions, metric: str
) -> str:
    words = ["--method", setting.method, *_options("--vary", vary)]
    words += _options("--set", _changes(setting))
    if metric != "psnr":
        words += ["--metric", metric]
    return _command("sweep", selection, conditions, words)


def _command(name: str, selection: Selection, conditions: Conditions, own: Sequence[str]) -> str:
    words = ["srengine", name, *(str(path.absolute()) for path in selection.paths)]
    if selection.low:
        conditions = _without_simulation(conditions)
    options = {
        "series": str(selection.series or ""),
        "slices": "" if selection.slices == "all" else selection.slices,
        "slice-axis": selection.slice_axis or "",
        "low": str(selection.low.absolute()) if selection.low else "",
        "protocol": conditions.protocol,
    }
    for key, value in conditions.degradation.changes(TRIAL_DEFAULT).items():
        options[key.replace("_", "-")] = TRIAL_DEFAULT.find(key).format(value)
    words += (word for key, text in options.items() if text for word in (f"--{key}", text))
    words += [*_options("--assume", conditions.assumed.words()), *own]
    if conditions.scoring != Scoring():
        words.append(f"--score={conditions.scoring.format()}")
    return quoted(words)


def _without_simulation(conditions: Conditions) -> Conditions:
    """Beside `--low`, a degradation's options would count as assumed."""
    if conditions.assumed.basis == Basis.TOLD:
        return conditions
    return replace(conditions, degradation=TRIAL_DEFAULT, protocol="")


def _options(option: str, values: Sequence[str]) -> list[str]:
    return [word for value in values for word in (option, value)]


def _changes(setting: Setting) -> list[str]:
    changes = replace(setting, parameters=setting.parameters.map_files(Path.absolute)).changes()
    return [f"{name}={setting.parameters.find(name).format(v)}" for name, v in changes.items()]
