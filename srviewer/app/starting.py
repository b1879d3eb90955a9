"""The window appears in its old place at once, and is populated when the engine has loaded."""

import os
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from typing import NoReturn

from PySide6.QtCore import QByteArray, QEventLoop, QSettings, QTimer
from PySide6.QtWidgets import QMessageBox

from srviewer.window.main_window import MainWindow


def user_settings() -> QSettings:
    return QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "SRViewer", "SRViewer")


def show_in_place(window: MainWindow, settings: QSettings) -> None:
    geometry = settings.value("geometry")
    if isinstance(geometry, QByteArray) and window.restoreGeometry(geometry):
        window.show()
    else:
        window.showMaximized()


def load_engine() -> None:
    """Import the engine in another thread, so that the window answers even if the disk is slow."""
    loop, ticker = QEventLoop(), QTimer(interval=5)
    loop.processEvents()  # the first paint should not have to share the interpreter
    with ThreadPoolExecutor(1) as thread:
        loading = thread.submit(import_module, "srengine.study.entries")
        ticker.timeout.connect(lambda: loop.quit() if loading.done() else None)
        ticker.start()
        loop.exec()
        ticker.stop()
    loading.result()


def give_up(window: MainWindow, message: str) -> NoReturn:
    QMessageBox.critical(window, "SRViewer", f"SRViewer cannot start. {message}")
    os._exit(1)  # a half-populated window cannot stop its threads
