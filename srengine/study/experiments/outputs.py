"""Writing an experiment's files, and refusing bad ones before the work is done."""

import os
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryFile

from srengine.errors import InputError
from srengine.study.experiments.experiment import Experiment
from srengine.study.publishing.figure import format_of
from srengine.system.files import is_among, write_atomically
from srengine.tables.formats import FORMATS

NEVER_IMAGES = {".pdf", ".svg", ".txt", *(each.suffix for each in FORMATS.values())}


def check(experiment: Experiment, targets: Mapping[str, Path]) -> None:
    """`targets` has a path for any of `FORMATS` and for "figure"."""
    paths = [path for kind, path in targets.items() if kind != "figure"]
    if figure := targets.get("figure"):
        format_of(figure)
        paths += experiment.figures(figure)
    if len(set(map(os.path.realpath, paths))) < len(paths):
        raise InputError("Two outputs have the same path; give each its own.")
    for path in paths:
        try:
            if path.exists() and not path.is_file():
                raise InputError(f"Cannot write {path.name or path}: it is not a file.")
            if path.exists() and _is_input(path, experiment):
                raise InputError(f"Cannot write {path.name}: it is one of the inputs.")
            TemporaryFile(dir=path.parent).close()
        except OSError as error:
            raise InputError(f"Cannot write {path.name}: {str(error.strerror).lower()}.") from error


def write(experiment: Experiment, targets: Mapping[str, Path]) -> None:
    check(experiment, targets)
    report = experiment.report()
    for kind in FORMATS.keys() & targets.keys():
        write_atomically(targets[kind], FORMATS[kind].render(report).encode(errors="replace"))
    if "figure" in targets:
        experiment.write_figures(targets["figure"])


def _is_input(path: Path, experiment: Experiment) -> bool:
    """Whether `path` is an input, which includes an image that could not be read."""
    selection = experiment.selection
    given = [*selection.paths, *selection.others.values(), *filter(None, [selection.low])]
    among = any(path.resolve().is_relative_to(each.resolve()) for each in given)
    files = (*given, *experiment.images.files, *experiment.parameter_files)
    return (among and path.suffix.lower() not in NEVER_IMAGES) or is_among(path, files)
