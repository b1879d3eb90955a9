"""From a project to its file."""

from dataclasses import replace
from pathlib import Path

from srengine import __version__
from srengine.parameters import Parameters
from srengine.study.entries import Setting
from srengine.study.publishing.document import (
    FORMAT,
    Document,
    Drawing,
    Images,
    Pin,
    Place,
    Values,
    encode,
)
from srengine.study.publishing.numbers import mark_table, numbers, score_table
from srengine.study.publishing.project import Comparison, Project, Slice
from srengine.study.publishing.sources import checksum, checksums, refer, relative_path
from srengine.study.supplied import Supplied
from srengine.system.files import write_atomically


def with_numbers(project: Project, comparison: Comparison) -> Project:
    """`project` with the scores and the measurements of `comparison`, its shown slice."""
    marks = [
        mark._replace(numbers=numbers(mark_table(project, mark, comparison)))
        if mark.on == project.shown
        else mark
        for mark in project.marks
    ]
    return replace(project, scores=numbers(score_table(project, comparison)), marks=marks)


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

    def values(parameters: Parameters | str) -> Values:
        if isinstance(parameters, str):
            return {"protocol": parameters}
        relative = parameters.map_files(lambda file: relative_path(file, path))
        return {name: "auto" if v is None else v for name, v in relative.values().items()}

    def images(supplied: Supplied) -> Images:
        file = refer(supplied.path, path, checksums(supplied.path, [supplied.images]).values())
        return Images(
            title=supplied.title, file=file, first=place((supplied.subject, supplied.first))
        )

    document = Document(
        format=FORMAT,
        program=f"SRViewer {__version__}",
        mode="enhance" if project.enhancing else "evaluate",
        methods=tuple(project.methods),
        sources=tuple(
            refer(source, path, held.values())
            for source, held in zip(project.paths, sources, strict=True)
        ),
        shown=place(project.shown),
        evaluate=values(project.evaluate),
        enhance=values(project.enhance),
        parameters={
            method: values(project.parameters_of(method))
            for method in (*project.parameters, *project.methods)
        },
        dictionaries=tuple(refer(each, path, [checksum(each)]) for each in project.parameter_files),
        panels=tuple(
            Pin(title=entry.title, method=entry.method, parameters=values(entry.parameters))
            if isinstance(entry, Setting)
            else images(entry)
            for entry in project.extras
        ),
        pair=images(project.pair) if project.pair else None,
        display=project.display,
        view=project.view,
        figure=values(project.figure),
        scores=project.scores,
        measurements=tuple(
            Drawing(**figure._asdict(), on=place(on), selected=selected, numbers=obtained)
            for on, figure, selected, obtained in project.marks
        ),
    )
    write_atomically(path, encode(document))
