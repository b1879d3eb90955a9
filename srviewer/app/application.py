"""The Qt application: what reaches the program as a whole, and not one of its widgets."""

import gc
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QEvent, Qt, QTimer, Signal, Slot
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

from srengine.system.program import explain
from srviewer.widgets import theme

GATHERING_MILLISECONDS = 100  # Finder sends the files of one selection one by one


class Application(QApplication):
    failed = Signal(str)  # with an error that nothing caught, in any thread
    _caught = Signal()  # carries nothing, for the reason given at `Worker._sent`

    def __init__(self) -> None:
        self._requested: list[Path] = []
        self._gathering: QTimer | None = None
        super().__init__(["srviewer"])
        self.setDesktopFileName("srviewer")
        theme.apply(self)
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # Qt's loop would swallow Ctrl-C
        # Compiling is mostly Python, and a repaint needs the interpreter dozens of times.
        sys.setswitchinterval(0.0005)
        # Qt's objects must not be destroyed by a collection that happens to start in a worker.
        gc.disable()
        collector = QTimer(self, interval=500)
        collector.timeout.connect(lambda: gc.collect(2 if gc.get_count()[2] > 120 else 1))
        collector.start()

        self.failure = ""  # the latest
        self._caught.connect(self._tell, Qt.ConnectionType.QueuedConnection)  # not in mid-paint

    def catch_errors(self) -> None:
        sys.excepthook = lambda kind, error, trace: self._catch(error)
        threading.excepthook = lambda raised: self._catch(raised.exc_value or raised.exc_type())

    def open_with(
        self, receiver: Callable[[Sequence[Path]], None], given: Sequence[Path], otherwise: Path
    ) -> None:
        """Open what was asked for until now, and from now on whatever Finder sends."""

        def hand_over() -> None:
            # macOS repeats the command line's paths as events.
            paths, self._requested = {each.absolute(): each for each in self._requested}, []
            receiver(list(paths.values()))

        self._gathering = QTimer(self, singleShot=True, interval=GATHERING_MILLISECONDS)
        self._gathering.timeout.connect(hand_over)
        self._requested = [*given, *self._requested] or [otherwise]
        hand_over()

    def event(self, event: QEvent) -> bool:
        if not (isinstance(event, QFileOpenEvent) and event.file()):
            return super().event(event)
        self._requested.append(Path(event.file()))
        if self._gathering:
            self._gathering.start()
        return True

    def _catch(self, error: BaseException) -> None:
        self.failure = explain(error)
        self._caught.emit()

    @Slot()
    def _tell(self) -> None:
        self.failed.emit(self.failure)
