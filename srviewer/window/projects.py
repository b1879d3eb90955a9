"""The project that is open: its name, whether it has changed, and opening and saving it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import starmap
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox

from srengine.errors import InputError
from srengine.io import Series
from srengine.study.publishing.document import SUFFIX, is_project
from srengine.study.publishing.project import Project
from srengine.study.publishing.saving import save, with_numbers
from srengine.study.publishing.sources import Moved, checksums
from srviewer.model.worker import Job, Worker
from srviewer.widgets.files import choose_target
from srviewer.window.snapshot import Loaded, Snapshots, load
from srviewer.window.writer import Writer

if TYPE_CHECKING:
    from srviewer.window.main_window import MainWindow

FILTER = f"SRViewer projects (*{SUFFIX})"


class Projects:
    def __init__(self, window: "MainWindow", snapshots: Snapshots, writer: Writer) -> None:
        self._window, self._snapshots, self._writer = window, snapshots, writer
        self._state, view = window.state, window.view
        self.path: Path | None = None
        self._saved: Project | None = None  # without its numbers
        self._on_disk: dict[Path, bytes] = {}  # each project as it was read or written here
        self.opener, self.summer = Worker(window), Worker(window)
        self._state.study_changed.connect(self._sum_sources)
        self._state.choices_changed.connect(self._sum_supplied)
        self._state.study_changed.connect(self.forget)
        self._state.opening_changed.connect(self._follow_opening)
        for signal in (
            *(shown.changed for shown in view.sources.values()),
            view.map.changed,
            view.convention.changed,
            view.wiping.changed,
            view.divider.changed,
            view.maximised.changed,
            view.camera.changed,
            view.levels.changed,
            self._state.choices_changed,
            self._state.trial_changed,
            snapshots.figure.changed,
            window.rois.changed,
            window.grid.wipe.chosen,
        ):
            signal.connect(self._show_modified)

    @property
    def modified(self) -> bool:
        return bool(self.path and self._state.shown and self._snapshots.take() != self._saved)

    @property
    def unsaved(self) -> bool:
        """Whether closing would lose something: a project's changes, or measurements."""
        return self.modified if self.path else bool(self._window.rois.annotations)

    def forget(self) -> None:
        """What is open stays, but is no longer a named project."""
        self._name(None, None)

    def choose(self) -> None:
        folder = str(self._folder())
        if path := QFileDialog.getOpenFileName(self._window, "Open a project", folder, FILTER)[0]:
            self._window.open([Path(path)])

    def open(self, path: Path, moved: Mapping[str, Path] | None = None) -> None:
        """Whatever is open stays so until the project has proved usable."""
        state, known = self._state, moved or {}

        def work() -> Iterator[Loaded | Moved]:
            try:
                before = _contents(path)
                loaded = load(path, known)
                self._on_disk[path.resolve()] = before
                yield loaded
            except Moved as error:
                yield error

        def refused(message: str) -> None:
            state.failed.emit(message)
            state.cancel_opening()

        def arrived(found: Loaded | Moved) -> None:
            if isinstance(found, Moved):
                refused(str(found))
                self._offer_to_locate(path, known, found)
            else:
                self._show(path, found, relocated=bool(known))
                state.cancel_opening()

        if state.opening:
            state.cancel_opening()
        state.opening = True
        state.opening_changed.emit()
        self.opener.submit("open", Job(work, arrived, refused))

    def save(self, then: Callable[[], object] = lambda: None) -> None:
        if self.path:
            self.save_to(self.path, then)
        else:
            self.save_as(then)

    def save_as(self, then: Callable[[], object] = lambda: None) -> None:
        suggestion = self.path or self._folder() / f"comparison{SUFFIX}"
        if path := choose_target(
            self._window, "Save the project", suggestion, {SUFFIX: "SRViewer projects"}
        ):
            self._on_disk.pop(path.resolve(), None)  # the user has agreed to replace it
            self.save_to(path, then)

    def save_to(self, path: Path, then: Callable[[], object] = lambda: None) -> None:
        """Save the project with the numbers of the results that are finished."""
        state = self._state
        if not is_project(path):
            state.failed.emit(f"A project's name must end in {SUFFIX}, unlike {path.name}.")
            return
        project, comparison, study = self._snapshots.take(), state.finished(), state.study
        lacking = not comparison or len(comparison.results) < len(state.entries)

        def write() -> None:
            now = _contents(path)
            if now and now != self._on_disk.get(path.resolve(), now):
                raise InputError(
                    f"{path.name} was changed by another window or program; use Save Project As "
                    "to keep both or to replace it."
                )
            save(with_numbers(project, comparison) if comparison else project, path)
            self._on_disk[path.resolve()] = _contents(path)

        def saved() -> None:
            self._window.remember([path.absolute(), *self._window.recent.value])
            if state.study is study:
                self._snapshots.saved_camera = project.view.camera
                self._name(path, project)
            then()

        note = ", without the scores of unfinished results" if lacking else ""
        self._writer.write(path, write, saved, note)

    def guard(self, proceed: Callable[[], object]) -> None:
        """Go on at once, or after asking what is to become of unsaved changes."""
        if not self.unsaved:
            proceed()
            return
        buttons = QMessageBox.StandardButton
        what = f"the changes to {self.path.name}" if self.path else "the measurements in a project"
        box = self._ask(f"Save {what}?")
        box.addButton(buttons.Save).clicked.connect(lambda: self.save(proceed))
        box.addButton(buttons.Discard).clicked.connect(lambda: proceed())
        box.setDefaultButton(buttons.Save)
        box.open()

    def offer_to_save(self, reason: str, then: Callable[[], object]) -> None:
        box = self._ask(f"{reason} Save it now?")
        box.addButton(QMessageBox.StandardButton.Save).clicked.connect(lambda: self.save(then))
        box.open()

    def _ask(self, question: str) -> QMessageBox:
        box = QMessageBox(QMessageBox.Icon.Question, "SRViewer", question, parent=self._window)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.addButton(QMessageBox.StandardButton.Cancel)
        return box

    def _offer_to_locate(self, path: Path, known: Mapping[str, Path], missing: Moved) -> None:
        window, where = self._window, (f"Locate {Path(missing.path).name}", str(path.parent))

        def located(chosen: str) -> None:
            if chosen:
                self.open(path, {**known, missing.path: Path(chosen)})

        box, role = self._ask(f"{missing} Where is it now?"), QMessageBox.ButtonRole.AcceptRole
        box.addButton("Locate File…", role).clicked.connect(
            lambda: located(QFileDialog.getOpenFileName(window, *where)[0])
        )
        box.addButton("Locate Folder…", role).clicked.connect(
            lambda: located(QFileDialog.getExistingDirectory(window, *where))
        )
        box.open()

    def _show(self, path: Path, loaded: Loaded, relocated: bool) -> None:
        (project, change, note), earlier = loaded.reopened, self._window.recent.value
        self._snapshots.restore(project, loaded.first)
        self._window.remember([path.absolute(), *earlier])  # in place of its sources
        # The new places of moved files are a change to be saved.
        self._name(path, None if relocated else self._snapshots.take())
        if change:
            self._state.failed.emit(f"{change} The results may differ. {note}".strip())
        elif note:
            self._writer.say(note)

    def _sum_sources(self) -> None:
        study = self._state.study
        self._sum("sources", [(path, study.series) for path in study.paths])

    def _sum_supplied(self) -> None:
        if supplied := self._state.choices.supplied():
            self._sum("supplied", [(each.path, [each.images]) for each in supplied])

    def _sum(self, name: str, sources: Sequence[tuple[Path, Sequence[Series]]]) -> None:
        """Take the checksums ahead of time, since the files may change or go before a save."""
        job = Job(lambda: starmap(checksums, sources), lambda _: None, lambda _: None)
        self.summer.submit(name, job)

    def _follow_opening(self) -> None:
        if not self._state.opening:
            self.opener.cancel("open")

    def _name(self, path: Path | None, saved: Project | None) -> None:
        self.path, self._saved = path.absolute() if path else None, saved
        self._window.setWindowModified(False)
        self._window.setWindowTitle(f"{path.stem}[*] – SRViewer" if path else "SRViewer")
        self._show_modified()

    def _show_modified(self) -> None:
        self._window.setWindowModified(self.modified)

    def _folder(self) -> Path:
        recent = self._window.recent.value
        return recent[0].parent if recent else Path()


def _contents(path: Path) -> bytes:
    try:
        return path.read_bytes() if path.is_file() else b""
    except OSError:
        return b""
