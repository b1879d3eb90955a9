"""Asking where a file is to go, and writing it while the window carries on."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from srviewer.model.worker import Job, Worker

if TYPE_CHECKING:
    from srviewer.window.main_window import MainWindow

MESSAGE_MILLISECONDS = 6000


def choose_target(
    parent: QWidget, heading: str, suggestion: Path, suffixes: Mapping[str, str]
) -> Path | None:
    """`suffixes` are by the text of their filter. A name without one gets the chosen filter's."""
    name, chosen = QFileDialog.getSaveFileName(
        parent, heading, str(suggestion), ";;".join(suffixes)
    )
    if not name or Path(name).suffix.lower() in suffixes.values():
        return Path(name) if name else None
    path = Path(name + suffixes.get(chosen, next(iter(suffixes.values()))))
    if path.exists():  # the file dialog asks only about the name as it was typed
        answer = QMessageBox.question(parent, heading, f"Replace {path.name}?")
        return path if answer == QMessageBox.StandardButton.Yes else None
    return path


class Writer:
    def __init__(self, window: "MainWindow") -> None:
        self._window, self.worker = window, Worker(window)
        self._waiting: list[Callable[[], object]] = []
        self.worker.job_ended.connect(self._release)

    def write(
        self,
        path: Path,
        work: Callable[[], None],
        then: Callable[[], object] = lambda: None,
        note: str = "",
    ) -> None:
        def written() -> Iterator[str]:
            work()
            yield f"Saved {path.name}{note}"

        def done(message: str) -> None:
            self.say(message)
            then()

        def failed(message: str) -> None:
            self._waiting.clear()  # so that the window stays, with its message
            self._window.status.clearMessage()
            self._window.state.failed.emit(message)

        self._window.status.showMessage(f"Saving {path.name}…")
        self.worker.submit(str(path), Job(written, done, failed))

    def afterwards(self, proceed: Callable[[], object]) -> None:
        """Once all that is being written is safely on disk."""
        self._waiting.append(proceed)
        self._release()

    def say(self, message: str) -> None:
        self._window.status.showMessage(message, MESSAGE_MILLISECONDS)

    def _release(self) -> None:
        while self._waiting and not self.worker.busy:
            self._waiting.pop(0)()
