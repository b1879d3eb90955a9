"""The command and the Python script that give a project's scores."""

import shlex
from pathlib import Path
from typing import Any

from srengine.io import SAMPLES
from srengine.methods import METHODS
from srengine.study.conventions import Convention
from srengine.study.entries import Entry, Setting
from srengine.study.publishing.project import Project
from srengine.study.supplied import Supplied
from srengine.study.trial import Enlargement
from srengine.system.shell import quoted


def replay_command(path: Path) -> str:
    return quoted(["srengine", "replay", str(path.absolute())])


def compare_command(project: Project, trial: Enlargement[Any]) -> str | None:
    """If `srengine compare` can say all that the shown scores depend on."""
    (series, index), display = project.shown, project.display
    entries = project.entries(project.shown)
    pins = [entry for entry in project.extras if isinstance(entry, Setting)]
    supplied = project.pair_on(project.shown) or len(entries) > len(project.methods) + len(pins)
    if project.enhancing or supplied or not project.methods or len(project.paths) > 1:
        return None
    words = ["srengine", "compare", str(project.paths[0].absolute())]
    if len(project.series) > 1 or project.paths[0].is_dir():  # a folder may come to hold more
        words += ["--series", str(project.series.index(series) + 1)]
    if len(series.pixels) > 1:
        words += ["--slices", str(index + 1)]
    for name, value in trial.degradation.values().items():
        words += [f"--{name.replace('_', '-')}", _typed(value)]
    if display.convention != Convention.PAPERS:
        window = "{}:{}".format(*display.window_on(trial.original).span)
        words.append(f"--score={'body' if display.convention == Convention.BODY else window}")
    words += ["--methods", ",".join(project.methods)]
    for method in project.methods:
        for change in _assignments(Setting("", method, project.parameters_of(method))):
            words += ["--set", f"{method}.{change}"]
    for pin in pins:
        words += ["--pin", pin.title, shlex.join([pin.method, *_assignments(pin)])]
    return quoted(words)


def as_python(project: Project, trial: Enlargement[Any]) -> str:
    """It leaves `trial`, and `results` by title, for further work."""
    (series, index), display = project.shown, project.display
    entries, pair = project.entries(project.shown), project.pair_on(project.shown)
    kind = "Enhancement" if project.enhancing else "Trial"
    rescored = not project.enhancing and display.convention != Convention.PAPERS
    supplied = pair or any(isinstance(entry, Supplied) for entry in entries)
    reads = [f"srengine.read({_path(path)})" for path in project.paths]
    study = reads[0] if len(reads) == 1 else f"join([*{', *'.join(reads)}])"
    settings = ", ".join(f"{name}={value!r}" for name, value in trial.degradation.values().items())
    score = "scorer(result.image)" if rescored else "result.score"
    span = display.window_on(trial.original).span

    def reading(images: Supplied) -> str:
        return f"Supplied.read(Path({_path(images.path)}), series, {index})"

    def result(entry: Entry) -> str:
        if isinstance(entry, Supplied):
            return f"{reading(entry)}.result(trial)"
        return f"trial.result({entry.method!r}, {_changes(entry)!r})"

    make = f"{reading(pair)}.trial" if pair else kind
    lines = [
        "from pathlib import Path\n" if supplied else None,
        "import srengine",
        "from srengine.io import SAMPLES" if set(project.paths) & set(SAMPLES.values()) else None,
        "from srengine.io import join" if len(reads) > 1 else None,
        "from srengine.study.conventions import Convention, scorer_for" if rescored else None,
        "from srengine.study.supplied import Supplied" if supplied else None,
        f"from srengine.study.trial import {'Original' if pair else f'Original, {kind}'}",
        "",
        f"series = {study}[{project.series.index(series)}]",
        f"degradation = srengine.Degradation({settings})",
        f"trial = {make}(Original(series, {index}), degradation)",
        "results = {",
        *(f"    {entry.title!r}: {result(entry)}," for entry in entries),
        "}",
        f"scorer = scorer_for(trial, Convention.{display.convention.name}, {span})"
        if rescored
        else None,
        "for title, result in results.items():",
        f"    print(title, {score})",
    ]
    return "".join(f"{line}\n" for line in lines if line is not None)


def _changes(setting: Setting) -> dict[str, Any]:
    return setting.parameters.map_files(Path.absolute).changes(METHODS[setting.method].defaults)


def _assignments(setting: Setting) -> list[str]:
    return [f"{name}={_typed(value)}" for name, value in _changes(setting).items()]


def _typed(value: object) -> str:
    """With every digit, unlike a form."""
    return (
        "auto" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
    )


def _path(path: Path) -> str:
    samples = (f"SAMPLES[{name!r}]" for name, sample in SAMPLES.items() if sample == path)
    return next(samples, repr(str(path.absolute())))
