"""A comparison as a figure for a paper. See docs/publishing.md."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from srengine.errors import InputError
from srengine.study.publishing.composition import compose
from srengine.study.publishing.display import Display
from srengine.study.publishing.options import FigureOptions
from srengine.study.publishing.sources import refuse_overwriting
from srengine.study.rois import Roi
from srengine.study.trial import Enlargement, Outcome
from srengine.system.files import write_atomically

FORMATS = ("png", "pdf", "svg")


def format_of(path: Path) -> str:
    """Call it before long work, to refuse a wrong name early."""
    if (kind := path.suffix[1:].lower()) not in FORMATS:
        raise InputError(f"A figure's name must end in .png, .pdf or .svg, unlike {path.name}.")
    return kind


def draw_comparison(
    kind: str,
    trial: Enlargement[Any],
    results: Mapping[str, Outcome[Any]],
    *,
    region: Roi | None = None,
    display: Display | None = None,
    options: FigureOptions | None = None,
) -> bytes:
    """The contents of the file that `write_comparison` writes."""
    from srengine.study.publishing.layout import draw  # matplotlib is slow to import

    options = options or FigureOptions()
    marked = None if options.insets == "none" else region
    return draw(compose(trial, results, marked, display or Display()), options, kind)


def write_comparison(
    path: Path,
    trial: Enlargement[Any],
    results: Mapping[str, Outcome[Any]],
    *,
    region: Roi | None = None,
    display: Display | None = None,
    options: FigureOptions | None = None,
) -> None:
    """A panel for the reference, the low-resolution image and each of `results`, by title.

    `region` is enlarged in the insets; by default it is where the reference has the most detail.
    """
    path = Path(path)
    refuse_overwriting(path, trial.original.series.files)
    kind = format_of(path)
    contents = draw_comparison(
        kind, trial, results, region=region, display=display, options=options
    )
    write_atomically(path, contents)
