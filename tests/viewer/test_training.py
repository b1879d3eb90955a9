import shutil

import pytest
from PySide6.QtCore import Qt, QThread
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog

from srengine.io import SAMPLES
from srviewer.dialogs.training import TrainingDialog


@pytest.fixture
def dialog(window, tmp_path, monkeypatch):
    (tmp_path / "mine").mkdir()
    shutil.copy(SAMPLES["Head MR"], tmp_path / "mine")
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path / "mine"))
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "mine.npz"), ""))
    dialog = TrainingDialog(window.state, window)
    dialog.open()
    yield dialog
    assert not any(thread.isRunning() for thread in dialog.findChildren(QThread))


def test_the_trained_dictionary_is_put_to_use(dialog, window, qtbot, settle, tmp_path):
    dialog.method.setCurrentText("ASDS")
    with qtbot.waitSignal(dialog.accepted, timeout=120_000):
        QTest.mouseClick(dialog.start, Qt.MouseButton.LeftButton)
    settle(window)
    assert window.state.parameters["asds"].dictionary == str(tmp_path / "mine.npz")
    assert window.state.results["asds"].final


def test_escape_cancels_once_progress_shows(dialog, window, qtbot, tmp_path):
    dialog.method.setCurrentText("Yang")
    QTest.mouseClick(dialog.start, Qt.MouseButton.LeftButton)
    qtbot.waitUntil(lambda: dialog.progress.value() > 0, timeout=120_000)
    QTest.keyClick(dialog, Qt.Key.Key_Escape)
    assert not (tmp_path / "mine.npz").exists()
    assert not window.state.parameters["yang"].dictionary
