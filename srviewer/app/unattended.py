"""Running the window with nobody at it."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QCoreApplication, QEventLoop

from srengine.errors import InputError
from srengine.system.files import is_among
from srviewer.window.main_window import MainWindow


def screenshot(window: MainWindow, sources: Sequence[Path], target: Path) -> None:
    """Only the first of `sources` is shown, but none is replaced, nor any image within them."""
    if target.exists():
        within = [each for each in sources if target.resolve().is_relative_to(each.resolve())]
        if within or is_among(target, sources):
            raise InputError(f"{target.name} is the input; choose another name for the screenshot.")
    open_and_wait(window, sources[0])
    window.write_picture(window.screenshot(), target)


def open_and_wait(window: MainWindow, path: Path) -> None:
    window.show()
    window.open([path])
    wait(window)


def wait(window: MainWindow) -> None:
    """Until all work is done. What the window would complain of is raised."""
    while window.state.busy or window.publishing.busy or window.analysis.worker.busy:
        QCoreApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    if window.banner.isVisible():
        raise InputError(window.banner.message.text())
