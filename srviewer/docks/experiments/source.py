"""The row that chooses an experiment's images."""

from enum import StrEnum
from pathlib import Path

from PySide6.QtWidgets import QComboBox, QFileDialog, QGridLayout, QLineEdit, QMenu, QWidget

from srengine.errors import InputError
from srengine.io.volume import chosen_axis
from srengine.study.entries import distinct
from srengine.study.experiments.selection import Selection
from srengine.study.supplied import Supplied
from srviewer.model.state import State
from srviewer.widgets.theme import Line, QuietButton, tip


class Scope(StrEnum):
    IMAGE = "This image"
    SERIES = "This series"
    OPEN = "All that is open"
    CHOSEN = "Chosen set"


class Source(QWidget):
    """Gives paths rather than what is open, so that the command line gets the very same."""

    def __init__(self, state: State, scope: Scope, takes_results: bool) -> None:
        super().__init__()
        self._state, self._takes_results = state, takes_results
        self._paths: list[Path] = []
        self._low: Path | None = None
        self._others: dict[str, Path] = {}
        self.scope = QComboBox()
        self.scope.setAccessibleName("Images")
        self.scope.addItems(list(Scope))
        self.scope.setCurrentText(scope)
        self.slices = QLineEdit(placeholderText="all slices")
        self.slices.setAccessibleName("Slices")
        self.slices.setToolTip(tip("Of each series: all, middle, every:5 or 3,10-20"))
        self.summary, self.choose = Line(tone="muted"), QuietButton("Choose…")
        menu = QMenu(self)
        menu.addAction("Folder of Originals…", self._choose_folder)
        menu.addAction("Files of Originals…", self._choose_files)
        menu.addSeparator()
        menu.addAction("Their Real Low-Resolution Images…", self._choose_low)
        if takes_results:
            menu.addAction("Another Program's Results…", self._choose_results)
        menu.addAction("Forget Low-Resolution Images and Results", self._forget_others)
        self.choose.clicked.connect(
            lambda: menu.popup(self.choose.mapToGlobal(self.choose.rect().bottomLeft()))
        )
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(4)
        for column, widget in enumerate((self.scope, self.slices, self.choose)):
            grid.addWidget(widget, 0, column)
        grid.addWidget(self.summary, 1, 0, 1, 3)
        self.scope.currentIndexChanged.connect(self._show)
        self.scope.activated.connect(self._ask_if_empty)
        self._show()

    def set_paths(self, paths: list[Path]) -> None:
        self._paths = paths
        self.scope.setCurrentText(Scope.CHOSEN)
        self._show()

    def set_low(self, path: Path | None) -> None:
        self._low = path
        self._show()

    def add_results(self, path: Path) -> None:
        self._others[distinct(path.stem, self._others)] = path
        self._show()

    def selection(self) -> Selection:
        state, scope = self._state, self.scope.currentText()
        slices = self.slices.text().strip() or "all"
        if scope == Scope.CHOSEN:
            if not self._paths:
                raise InputError("Choose a folder or files first.")
            return Selection(self._paths, None, slices, self._low, dict(self._others))
        if not state.shown:
            raise InputError("Open an image first, or choose a set.")
        (series, number, _), study = state.shown.request, state.study
        count, alone = len(series.pixels), len(study.series) == 1 and not series.parts
        if scope == Scope.IMAGE:
            slices = str(number + 1) if count > 1 else "all"

        def serves(supplied: Supplied) -> bool:
            wanted = [number] if scope == Scope.IMAGE else [0, count - 1]
            return (alone or scope != Scope.OPEN) and all(
                supplied.covers(series, n) for n in wanted
            )

        others = {
            entry.title: entry.path
            for entry in state.choices.extras.values()
            if self._takes_results and isinstance(entry, Supplied) and serves(entry)
        }
        pair = state.choices.evaluate.pair
        low = self._low or (pair.path if pair and serves(pair) else None)
        place = None if alone or scope == Scope.OPEN else study.series.index(series) + 1
        axis = chosen_axis(study.series)
        return Selection(study.paths, place, slices, low, others | self._others, slice_axis=axis)

    def _show(self) -> None:
        scope = self.scope.currentText()
        self.slices.setEnabled(scope != Scope.IMAGE)
        parts = [", ".join(path.name for path in self._paths)] if scope == Scope.CHOSEN else []
        parts += [f"starting from {self._low.name}"] if self._low else []
        parts += (f"with {title}" for title in self._others)
        self.summary.setText("; ".join(filter(None, parts)))
        self.summary.setVisible(bool(self.summary.text()))

    def _ask_if_empty(self) -> None:
        if self.scope.currentText() == Scope.CHOSEN and not self._paths:
            self._choose_folder()

    def _folder(self, purpose: str) -> Path | None:
        chosen = QFileDialog.getExistingDirectory(self, purpose)
        return Path(chosen) if chosen else None

    def _choose_folder(self) -> None:
        if folder := self._folder("A folder of originals"):
            self.set_paths([folder])

    def _choose_files(self) -> None:
        if files := QFileDialog.getOpenFileNames(self, "Originals")[0]:
            self.set_paths([Path(file) for file in files])

    def _choose_low(self) -> None:
        if folder := self._folder("Low-resolution images, named like the originals"):
            self.set_low(folder)

    def _choose_results(self) -> None:
        if folder := self._folder("Another program's results, named like the originals"):
            self.add_results(folder)

    def _forget_others(self) -> None:
        self._others.clear()
        self.set_low(None)
