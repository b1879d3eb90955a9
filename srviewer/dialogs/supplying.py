"""Bringing in images from elsewhere: another program's result, or a real low-resolution one."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from srengine.study.supplied import Supplied
from srviewer.model.state import State
from srviewer.model.worker import Job, Worker


class Supplier:
    def __init__(self, state: State, parent: QWidget) -> None:
        self._state, self._parent = state, parent
        self.worker = Worker(parent)

    def choose_results(self) -> None:
        for path in QFileDialog.getOpenFileNames(self._parent, "Results of another program")[0]:
            self.add_result(Path(path))

    def choose_result_folder(self) -> None:
        if path := QFileDialog.getExistingDirectory(self._parent, "A series of results"):
            self.add_result(Path(path))

    def choose_network(self) -> None:
        heading, kinds = "A network of your own", "Network (*.onnx)"
        if path := QFileDialog.getOpenFileName(self._parent, heading, filter=kinds)[0]:
            self._state.show_network(Path(path))

    def choose_pair(self) -> None:
        if path := QFileDialog.getOpenFileName(self._parent, "The low-resolution image")[0]:
            self.pair(Path(path))

    def add_result(self, path: Path) -> None:
        self._read(path, self._state.add_extra)

    def pair(self, path: Path) -> None:
        self._read(path, self._state.set_pair, check=lambda supplied: supplied.scale)

    def _read(
        self,
        path: Path,
        use: Callable[[Supplied], object],
        check: Callable[[Supplied], object] = lambda supplied: None,
    ) -> None:
        state = self._state
        if not state.shown:
            return
        series, number, _ = state.shown.request

        def work() -> list[Supplied]:
            check(supplied := Supplied.read(path.absolute(), series, number))
            return [supplied]

        def arrive(supplied: Supplied) -> None:
            if series in state.study.series:  # another study may have been opened meanwhile
                use(supplied)

        self.worker.submit(str(path), Job(work, arrive, state.failed.emit))
