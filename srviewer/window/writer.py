"""Writing files while the window carries on."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from srviewer.model.worker import Job, Worker

if TYPE_CHECKING:
    from srviewer.window.main_window import MainWindow

MESSAGE_MILLISECONDS = 6000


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
        """Call `proceed` once all that is being written is safely on disk."""
        self._waiting.append(proceed)
        self._release()

    def say(self, message: str) -> None:
        self._window.status.showMessage(message, MESSAGE_MILLISECONDS)

    def _release(self) -> None:
        while self._waiting and not self.worker.busy:
            self._waiting.pop(0)()
