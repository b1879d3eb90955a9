"""Figures, project files, and the command or script that gives the window's numbers."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMenu

from srengine.errors import InputError
from srengine.study.experiments.command import project_command, replay_command
from srengine.study.publishing.document import is_project
from srengine.study.publishing.script import as_python
from srviewer.dialogs.figure import FigureDialog
from srviewer.model.worker import Worker
from srviewer.window.actions import Actions
from srviewer.window.projects import Projects
from srviewer.window.snapshot import Snapshots
from srviewer.window.writer import Writer

if TYPE_CHECKING:
    from srviewer.window.main_window import MainWindow


class Publishing:
    def __init__(self, window: "MainWindow") -> None:
        self._window, self._state = window, window.state
        self.snapshots, self._writer = Snapshots(window), Writer(window)
        self.projects = Projects(window, self.snapshots, self._writer)
        self._previewer = Worker(window)
        self._workers = self.projects.opener, self._writer.worker, self._previewer
        self._leaving = False  # the user has had a say about unsaved changes

    @property
    def busy(self) -> bool:
        return any(worker.busy for worker in self._workers)

    def add_actions(self, menu: QMenu, actions: Actions) -> None:
        state, projects = self._state, self.projects
        actions.add(menu, "Open Pro&ject…", projects.choose, "Ctrl+Alt+O")
        add = partial(actions.add, menu, when=lambda: state.trial and not state.outdated)
        add("Sa&ve Project", projects.save, "Ctrl+S")
        add("Save Project &As…", projects.save_as, "Ctrl+Alt+S")
        menu.addSeparator()
        add("Export Fi&gure…", self.ask_for_figure, "Ctrl+Shift+E")
        add("Copy as Co&mmand", self.copy_command, "Ctrl+Shift+C")
        add("Copy as P&ython", self.copy_python)
        menu.addSeparator()

    def open(self, paths: Sequence[Path]) -> None:
        if not any(map(is_project, paths)):
            self._guard(partial(self._open_images, paths))
        elif len(paths) == 1:
            self._guard(partial(self.projects.open, paths[0]))
        else:
            self._state.failed.emit("A project is opened alone, without other files.")

    def close(self) -> None:
        self._guard(self._state.close)

    def ask_for_figure(self) -> None:
        dialog = FigureDialog(
            self._state, self.snapshots.figure, self.snapshots.take, self._previewer, self._window
        )
        dialog.chosen.connect(self.export_figure)
        dialog.open()

    def export_figure(self, path: Path) -> None:
        try:
            write = partial(self.snapshots.take().write_figure, path, self._state.complete())
        except InputError as error:
            self._state.failed.emit(str(error))
        else:
            self._writer.write(path, write)

    def copy_command(self) -> None:
        """What `srengine compare` cannot express is saved as a project, to be replayed."""
        projects, trial = self.projects, self._state.trial
        if projects.path and not projects.modified:
            self._copy(replay_command(projects.path), "command")
        elif command := trial and project_command(self.snapshots.take(), trial.original):
            self._copy(command, "command")
        else:
            projects.offer_to_save("Only a saved project gives these numbers.", self.copy_command)

    def copy_python(self) -> None:
        if trial := self._state.trial:
            self._copy(as_python(self.snapshots.take(), trial), "script")

    def may_close(self) -> bool:
        """Whether the window may close now. If not, it closes once files and user are ready."""
        if self._leaving or not (self._writer.worker.busy or self.projects.unsaved):
            return True
        self._guard(self._leave)
        return False

    def shut_down(self) -> None:
        self._leaving = True
        for worker in (*self._workers, self.projects.summer):
            worker.shut_down()

    def _guard(self, proceed: Callable[[], object]) -> None:
        self._writer.afterwards(
            partial(self.projects.guard, partial(self._writer.afterwards, proceed))
        )

    def _leave(self) -> None:
        self._leaving = True
        self._leaving = self._window.close()

    def _open_images(self, paths: Sequence[Path]) -> None:
        self.projects.opener.cancel("open")
        self._state.open(*paths)

    def _copy(self, text: str, kind: str) -> None:
        QGuiApplication.clipboard().setText(text)
        self._writer.say(f"Copied the {kind}")
