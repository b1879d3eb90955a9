"""What `compare` and `sweep` share: their options, and how they run and report."""

import sys
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from srengine.cli.options import (
    SIMULATED,
    degradation_options,
    parse_field,
    preset_option,
    set_option,
    slice_axis_option,
)
from srengine.degradation import TRIAL_DEFAULT, Degradation
from srengine.errors import InputError
from srengine.system.interrupts import interruptible

if TYPE_CHECKING:
    from srengine.study.experiments.conditions import Conditions
    from srengine.study.experiments.experiment import Experiment
    from srengine.study.experiments.selection import Selection

TABLES = {"csv": "CSV", "json": "JSON", "markdown": "Markdown", "latex": "LaTeX"}
INTERRUPTED = 130  # the status that shells give to Ctrl-C
OPTIONS = (
    click.argument("paths", metavar="PATH...", type=Path, nargs=-1, required=True),
    preset_option,
    set_option,
    click.option("--series", type=int, help="Only this one, as `srengine info` numbers them."),
    slice_axis_option,
    click.option(
        "--slices", default="all", help="Of each series: all, middle, every:5 or 3,10-20."
    ),
    click.option(
        "--low",
        type=Path,
        help="Real low-resolution images to start from, matched by file name. Their blur and noise "
        "are estimated, unless they are given.",
    ),
    click.option(
        "--protocol",
        metavar="NAME",
        default="",
        help='A paper\'s degradation, such as "Yang and MCA papers" or "Proposed paper, noisy".',
    ),
    degradation_options(TRIAL_DEFAULT, SIMULATED),
    click.option(
        "--assume",
        metavar="told|estimated|NAME=VALUE",
        multiple=True,
        help="What the methods take the degradation to be: the truth, an estimate from each image, "
        "or either with another value, such as sigma=1.2. By default, told.",
    ),
    click.option(
        "--score",
        metavar="papers|body|LOW:HIGH",
        default="papers",
        help="Score as the papers do (the default), on the body only, or within a window.",
    ),
    *(
        click.option(f"--{kind}", metavar="FILE", type=Path, help=f"Write the results as {title}.")
        for kind, title in TABLES.items()
    ),
    click.option("--figure", metavar="FILE", type=Path, help="Draw them, as .png, .pdf or .svg."),
    click.option(
        "--jobs",
        metavar="N",
        type=click.IntRange(1, 1024),
        help="Processes that share the cores. By default, one for each core if the run is long.",
    ),
    click.option("--scheduler", metavar="ADDRESS", default="", help="Run on this Dask cluster."),
    click.option("--fresh", is_flag=True, help="Compute again what an earlier run finished."),
)


def experiment_options(command: Any) -> Any:
    for option in reversed(OPTIONS):
        command = option(command)
    return command


def selection_from(options: Mapping[str, Any], others: Mapping[str, Path]) -> "Selection":
    from srengine.study.experiments.selection import Selection

    return Selection(
        options["paths"],
        options["series"],
        options["slices"],
        options["low"],
        others,
        slice_axis=options["slice_axis"],
    )


def conditions_from(options: Mapping[str, Any]) -> "Conditions":
    from srengine.study.assumption import ASSUMABLE, Assumption, Basis
    from srengine.study.experiments.conditions import Conditions, Scoring
    from srengine.study.setups import SAMPLING

    stated, protocol = options["stated"], options["protocol"]
    if protocol and (clashing := [name for name in stated if name not in SAMPLING]):
        option = clashing[0].replace("_", "-")
        raise InputError(f"--protocol sets the degradation, so leave out --{option}.")
    assumed = Assumption.parse(map(_with_blur_file_read, options["assume"]))
    if options["low"] and protocol:
        assumed = assumed._replace(basis=assumed.basis or Basis.TOLD)
    elif options["low"] and assumed.basis != Basis.TOLD:  # nothing is simulated
        known = {name: value for name, value in stated.items() if name in ASSUMABLE}
        assumed = assumed.updated(known | dict(assumed.changes))
    scoring = Scoring.parse(options["score"])
    return Conditions(TRIAL_DEFAULT.replace(**stated), protocol, scoring, assumed=assumed)


def _with_blur_file_read(word: str) -> str:
    name, _, text = word.partition("=")
    if name != "blur":
        return word
    return f"blur={Degradation.find(name).format(parse_field(name, text))}"


def conduct(experiment: "Experiment", options: Mapping[str, Any]) -> None:
    """The tables go to standard output, and all else to standard error."""
    from srengine.study.experiments import outputs
    from srengine.tables.formats import as_plain_text

    targets = {kind: options[kind] for kind in (*TABLES, "figure") if options[kind]}
    outputs.check(experiment, targets)
    for problem in experiment.images.problems:
        click.echo(problem, err=True)
    try:
        with interruptible():
            _run(experiment, options)
    except KeyboardInterrupt:
        progress = f"{experiment.done} of {experiment.size} runs"
        click.echo(f"Stopped after {progress}. The same command continues from there.", err=True)
        sys.exit(INTERRUPTED)
    report = experiment.report()
    # The files come first, since a closed pipe ends the program.
    outputs.write(experiment, {kind: targets[kind] for kind in TABLES if kind in targets})
    click.echo(as_plain_text(report), nl=False)
    for problem in report.problems:
        if problem not in experiment.images.problems:
            click.echo(problem, err=True)
    if figure := targets.get("figure"):
        outputs.write(experiment, {"figure": figure})
        if len(experiment.figures(figure)) > 1:
            click.echo(f"The other images' figures are beside {figure.name}.", err=True)
    if not experiment.counted():
        raise InputError("No image was scored in every run, so there are no means.")


def _run(experiment: "Experiment", options: Mapping[str, Any]) -> None:
    from srengine.study.experiments.running import run

    size = experiment.size
    arriving = run(experiment, options["jobs"] or 0, options["scheduler"], options["fresh"])
    logged = not sys.stderr.isatty()  # a log gets a line for each tenth instead of a bar
    bar = click.progressbar(arriving, size, "Running", logged, show_pos=True, file=sys.stderr)
    with closing(arriving), bar:
        for scored in bar:
            experiment.record(scored)
            if logged and size >= 10 and experiment.done * 10 % size < 10:
                click.echo(f"{experiment.done} of {size} runs", err=True)
