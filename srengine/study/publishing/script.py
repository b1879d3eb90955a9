"""The Python script that gives a project's scores."""

from pathlib import Path
from typing import Any

from srengine.degradation import Degradation
from srengine.io import SAMPLES
from srengine.io.volume import chosen_axis
from srengine.study.conventions import Convention
from srengine.study.entries import Entry
from srengine.study.publishing.project import Project
from srengine.study.setups import Mode
from srengine.study.supplied import Supplied
from srengine.study.trial import Enlargement


def as_python(project: Project, trial: Enlargement[Any]) -> str:
    """A script that prints the scores, and leaves `trial` and `results` for further work."""
    (series, index), display = project.shown, project.display
    choices = project.choices.map_files(Path.absolute)
    setup, entries = choices.setup.on(series, index), choices.entries(project.shown).values()
    kind, pair, simulated = type(trial).__name__, setup.pair, trial.simulated
    assumed = setup.assumption(trial.original.value_range)
    apart = simulated and not trial.told
    rescored = setup.mode == Mode.EVALUATE and display.convention != Convention.PAPERS
    supplied = pair or any(isinstance(entry, Supplied) for entry in entries)
    cut = f", slice_axis={axis!r}" if (axis := chosen_axis(project.series)) else ""
    reads = [f"srengine.read({_path(path)}{cut})" for path in project.paths]
    study = reads[0] if len(reads) == 1 else f"join([*{', *'.join(reads)}])"
    score = "scorer(result.image)" if rescored else "result.score"
    span = display.window_on(trial.original).span

    def reading(images: Supplied) -> str:
        return f"Supplied.read(Path({_path(images.path)}), series, {index})"

    def result(entry: Entry) -> str:
        if isinstance(entry, Supplied):
            return f"{reading(entry)}.result(trial)"
        return f"trial.result({entry.method!r}, {entry.changes()!r})"

    arguments = "degradation, assumed=assumed" if apart else "degradation"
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
        f"degradation = {_degradation(simulated or assumed)}",
        f"assumed = {_degradation(assumed)}" if apart else None,
        f"trial = {make}(Original(series, {index}), {arguments})",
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


def _degradation(degradation: Degradation) -> str:
    stated = {"scale": degradation.scale, **degradation.changes(Degradation())}
    if degradation.applies("sigma"):
        stated["sigma"] = degradation.sigma
    if any(not isinstance(blur.profile, str) for blur in degradation.blurs):
        blur = degradation.blur
        stated["blur"] = tuple(map(str, blur)) if isinstance(blur, tuple) else str(blur)
    return f"srengine.Degradation({', '.join(f'{k}={value!r}' for k, value in stated.items())})"


def _path(path: Path) -> str:
    samples = (f"SAMPLES[{name!r}]" for name, sample in SAMPLES.items() if sample == path)
    return next(samples, repr(str(path.absolute())))
