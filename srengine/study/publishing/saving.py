"""From a project to its file."""

from dataclasses import replace
from pathlib import Path

import msgspec

from srengine.io.volume import chosen_axis
from srengine.study.entries import Setting
from srengine.study.publishing.document import (
    FORMAT,
    PROGRAM,
    Document,
    Drawing,
    Images,
    Pin,
    Place,
    encode,
)
from srengine.study.publishing.numbers import annotation_table, numbers, score_table
from srengine.study.publishing.project import Comparison, Project, Slice
from srengine.study.publishing.sources import UNKNOWN, checksum, checksums, refer, relative_path
from srengine.study.supplied import Supplied
from srengine.system.files import write_atomically


def with_numbers(project: Project, comparison: Comparison) -> Project:
    """`project` with the scores and the measurements of `comparison`, its shown slice."""
    annotations = [
        annotation._replace(numbers=numbers(annotation_table(project, annotation, comparison)))
        if annotation.on == project.shown
        else annotation
        for annotation in project.annotations
    ]
    return replace(
        project, scores=numbers(score_table(project, comparison)), annotations=annotations
    )


def save(project: Project, path: Path) -> None:
    path = Path(path)
    project.spare_inputs(path)
    sources = [checksums(source, project.series) for source in project.paths]

    def place(on: Slice) -> Place:
        series, index = on
        source = next(number for number, held in enumerate(sources) if series in held)
        return Place(
            source=source + 1, series=list(sources[source]).index(series) + 1, slice=index + 1
        )

    def images(supplied: Supplied) -> Images:
        file = refer(supplied.path, path, checksums(supplied.path, [supplied.images]).values())
        return Images(
            title=supplied.title, file=file, first=place((supplied.subject, supplied.first))
        )

    choices = project.choices.map_files(lambda file: relative_path(file, path))
    document = Document(
        format=FORMAT,
        program=PROGRAM,
        **choices.tables(),
        sources=tuple(
            msgspec.structs.replace(
                refer(source, path, held.values()), slice_axis=chosen_axis(held)
            )
            for source, held in zip(project.paths, sources, strict=True)
        ),
        shown=place(project.shown),
        files=tuple(
            refer(each, path, [checksum(each) if each.exists() else UNKNOWN])
            for each in project.choices.files()
        ),
        panels=tuple(
            Pin(title=entry.title, method=entry.method, parameters=entry.parameters.plain())
            if isinstance(entry, Setting)
            else images(entry)
            for entry in choices.extras.values()
        ),
        pair=images(choices.evaluate.pair) if choices.evaluate.pair else None,
        display=project.display,
        view=project.view,
        figure=project.figure.plain(),
        scores=project.scores,
        measurements=tuple(
            Drawing(**roi._asdict(), on=place(on), selected=selected, numbers=obtained)
            for on, roi, selected, obtained in project.annotations
        ),
    )
    write_atomically(path, encode(document))
