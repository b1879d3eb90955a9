"""Running the window with nobody at it."""

from pathlib import Path

from PySide6.QtCore import QCoreApplication, QEventLoop

from srengine.errors import InputError
from srengine.system.files import is_among
from srviewer.window.main_window import MainWindow


def screenshot(window: MainWindow, source: Path, target: Path) -> None:
    if is_among(target, [source]):
        raise InputError(f"{target.name} is the input; choose another name for the screenshot.")
    open_and_wait(window, source)
    if not window.screenshot().save(str(target)):
        raise InputError(f"Cannot write {target.name}: it needs a writable folder and a .png name.")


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
