"""A project's scores and measurements: obtaining them, and holding them against the saved ones."""

import csv
import io
import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from srengine.study.entries import PROCESSED, REFERENCE_TITLES
from srengine.study.measuring import decimals, measure, sources
from srengine.study.publishing.composition import describe
from srengine.study.publishing.document import Numbers
from srengine.study.publishing.project import Annotation, Comparison, Project
from srengine.study.redaction import name_of
from srengine.tables.table import Column, Table, as_text


class Finding(NamedTuple):
    table: Table
    saved: Numbers

    def differences(self) -> Iterator[str]:
        """Name each number that differs in its printed digits. Processors differ in later ones."""
        now = numbers(self.table)
        digits = {column.name: column.decimals or 0 for column in self.table.columns}
        for panel, row in self.saved.items():
            if panel in REFERENCE_TITLES and PROCESSED in now:  # format 1 called it otherwise
                panel = PROCESSED
            if panel not in now:
                yield f"{self.table.title}: {panel} has saved numbers, but no result."
                continue
            for name, saved in row.items():
                value, places = now[panel].get(name, math.nan), digits.get(name, 2)
                if not math.isclose(value, saved, abs_tol=0.5 * 10**-places):
                    yield (
                        f"{self.table.title}: {name} of {panel} is {value:.{places + 1}f}, "
                        f"and was {saved:.{places + 1}f}."
                    )


def numbers(table: Table) -> Numbers:
    return {
        panel: {
            column.name: float(value)
            for column, value in zip(table.columns[1:], row, strict=True)
            if not math.isnan(value)
        }
        for panel, *row in table.rows
    }


def score_table(project: Project, comparison: Comparison) -> Table:
    trial, results = comparison
    original, scorer = trial.original, project.display.scorer(trial)
    columns = [Column("PSNR", "dB", 2), Column("SSIM", "", 4)]
    if not scorer:
        digits = decimals(original.value_range) + 1
        columns = [Column(name, original.series.units, digits) for name in ("Misfit", "Bias")]
    rows = {title: scorer(each.image) if scorer else each.score for title, each in results.items()}
    remarks = filter(None, [trial.remark, *(each.remark for each in results.values())])
    title = f"Scores; {name_of(original.series)}, slice {original.index + 1}"
    return Table.of_panels(title, columns, rows, " ".join([describe(trial, scorer), *remarks]))


def annotation_table(project: Project, annotation: Annotation, comparison: Comparison) -> Table:
    """The display window belongs to the series that is shown; others have their own."""
    trial, results = comparison
    display = project.display
    if annotation.on[0] is not project.shown[0]:
        display = replace(display, window=None)
    layers = {title: trial.layer(each.image) for title, each in results.items()}
    given = dict(sources(trial).values())
    return measure(annotation.roi, trial, given, layers, display.scorer(trial)).table


def findings(project: Project, comparison: Comparison) -> Iterator[Finding]:
    """The scores of `comparison`, which is of the shown slice, then every slice's measurements."""
    yield Finding(score_table(project, comparison), project.scores)
    for on in dict.fromkeys(annotation.on for annotation in project.annotations):
        there = comparison if on == project.shown else project.run(on)
        for annotation in project.annotations:
            if annotation.on == on:
                yield Finding(annotation_table(project, annotation, there), annotation.numbers)


def as_csv(tables: Iterable[Table]) -> bytes:
    """One number a line. The byte order mark tells Excel that it is UTF-8."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["table", "panel", "quantity", "value", "unit", "protocol"])
    for table in tables:
        units = {column.name: as_text(column.unit) for column in table.columns}
        title, note = as_text(table.title), as_text(table.note)
        for panel, row in numbers(table).items():
            writer.writerows([title, as_text(panel), n, row[n], units[n], note] for n in row)
    return text.getvalue().encode("utf-8-sig", "replace")
