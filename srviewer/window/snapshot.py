"""From the window to a project, and back."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QPointF

from srengine.errors import InputError
from srengine.study.entries import REFERENCE_TITLES
from srengine.study.measuring import sources
from srengine.study.publishing.display import Display, Window
from srengine.study.publishing.document import Camera, View, Wipe
from srengine.study.publishing.opening import Reopened, reopen
from srengine.study.publishing.options import FigureOptions
from srengine.study.publishing.project import Project
from srviewer.model.slices import Request, Slice, Study, prepare
from srviewer.model.view import Option

if TYPE_CHECKING:
    from srviewer.window.main_window import MainWindow


class Loaded(NamedTuple):
    reopened: Reopened
    first: Slice


def load(path: Path, moved: Mapping[str, Path]) -> Loaded:
    """Read a project and prepare its slice in a worker, before anything open is touched."""
    reopened = reopen(path, moved)
    shown, choices = reopened.project.shown, reopened.project.choices
    first = prepare(Request(*shown, choices.setup.on(*shown)), choices.methods)
    if not first.trial:
        raise InputError(first.damage)
    return Loaded(reopened, first)


class Snapshots:
    def __init__(self, window: "MainWindow") -> None:
        self._window = window
        self.figure = Option(FigureOptions())
        # As it was saved. Until it moves, the size of the window must not change the figure.
        self.saved_camera: Camera | None = None

    def take(self) -> Project:
        window = self._window
        state, view = window.state, window.view
        if not state.shown:
            raise InputError("Nothing is open.")
        levels, titles = view.levels, self._titles()
        left, right = (titles.get(side.currentData(), "") for side in window.grid.wipe.choices)
        return Project(
            paths=list(state.study.paths),
            series=list(state.study.series),
            shown=(state.shown.request.series, state.shown.request.number),
            choices=state.choices,
            display=Display(
                window=None if levels.curve else Window(level=levels.level, width=levels.width),
                inverted=levels.inverted.value,
                flip_horizontally=view.camera.flips[0].value,
                flip_vertically=view.camera.flips[1].value,
                map=view.map.value,
                convention=view.convention.value,
                hidden=tuple(name for name in ("original", "low") if not view.sources[name].value),
            ),
            view=View(
                camera=self._camera(),
                wipe=Wipe(left=left, right=right, divider=view.divider.value)
                if view.wiping.value
                else None,
                maximised=titles.get(view.maximised.value or ""),
            ),
            annotations=window.rois.annotations,
            figure=self.figure.value,
        )

    def restore(self, project: Project, first: Slice) -> None:
        self._window.state.show_study(Study(project.paths, project.series), first, project.choices)
        self._restore_display(project.display)
        self._restore_view(project.view)
        self._window.rois.restore(project.annotations)
        self.figure.set(project.figure)

    def _restore_display(self, display: Display) -> None:
        view = self._window.view
        view.reset()
        if display.window:
            view.levels.set(display.window.level, display.window.width)
        view.levels.inverted.set(display.inverted)
        view.camera.flips[0].set(display.flip_horizontally)
        view.camera.flips[1].set(display.flip_vertically)
        view.map.set(display.map)
        view.convention.set(display.convention)
        for name, shown in view.sources.items():
            shown.set(name not in display.hidden)

    def _restore_view(self, saved: View) -> None:
        view, wipe = self._window.view, self._window.grid.wipe
        self.saved_camera = saved.camera
        if saved.camera:
            view.camera.look_at(QPointF(*saved.camera.centre), saved.camera.zoom)
        names = {title: name for name, title in self._titles().items()}
        titles = dict.fromkeys(REFERENCE_TITLES, self._titles().get("original", ""))
        names |= dict.fromkeys(titles, "original")  # format 1 knew no processed input
        view.maximised.set(names.get(saved.maximised or ""))
        if saved.wipe:
            view.wiping.set(True)
            view.move_divider(saved.wipe.divider)
            for side, title in zip(wipe.choices, (saved.wipe.left, saved.wipe.right), strict=True):
                side.setCurrentText(titles.get(title, title))
            wipe.chosen.emit()

    def _titles(self) -> dict[str, str]:
        state = self._window.state
        given = sources(state.trial) if state.trial else {}
        results = {name: entry.title for name, entry in state.entries.items()}
        return {name: title for name, (title, _) in given.items()} | results

    def _camera(self) -> Camera | None:
        camera, saved = self._window.view.camera, self.saved_camera
        centre, seen = (camera.centre.x(), camera.centre.y()), camera.visible
        if camera.fitted:
            return None
        if saved and (saved.centre, saved.zoom) == (centre, camera.zoom):
            return saved
        corners = ((seen.left(), seen.top()), (seen.right(), seen.bottom())) if seen else None
        return Camera(centre=centre, zoom=camera.zoom, visible=corners)
