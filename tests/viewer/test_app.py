"""The `srviewer` command, in a process of its own."""

import os
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from srengine.io import SAMPLES
from srengine.methods import METHODS


def run(*arguments, folder):
    command = [sys.executable, *arguments]
    env = os.environ | {"XDG_CONFIG_HOME": str(folder), "SRENGINE_CACHE": str(folder)}
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, encoding="utf-8")


def run_window(subclass, *arguments, folder):
    """`subclass` defines `Window`, which takes the main window's place."""
    program = f"""
import sys
from PySide6.QtCore import QSettings, QTimer
from PySide6.QtWidgets import QApplication
from srviewer.window import main_window as window
from srviewer import app

QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "settings")
{subclass}
window.MainWindow = Window
app.main()
"""
    return run("-c", program, *arguments, folder=folder)


def test_screenshot(tmp_path):
    result = run("-m", "srviewer", SAMPLES["Head MR"], "--screenshot", "out.png", folder=tmp_path)
    assert result.returncode == 0, result.stderr
    assert np.mean(np.asarray(Image.open(tmp_path / "out.png").convert("L")) > 100) > 0.05
    assert not list(tmp_path.rglob("*.ini"))


def test_screenshot_of_a_missing_file_fails_with_its_name(tmp_path):
    result = run("-m", "srviewer", "missing.dcm", "--screenshot", "out.png", folder=tmp_path)
    assert result.returncode == 1
    assert "missing.dcm" in result.stderr
    assert "Traceback" not in result.stderr


def test_self_test(tmp_path):
    """On the smallest sample. CI runs all of it on what it builds."""
    program = """
from srengine.system import files

files.SAMPLES = {"Head MR": files.SAMPLES["Head MR"]}
from srviewer import app

app.main(["--self-test"])
"""
    result = run("-c", program, folder=tmp_path)
    assert result.returncode == 0, result.stderr
    assert all(name in result.stdout for name in METHODS)
    assert "JPEG 2000" in result.stdout


def test_closing_in_the_middle_of_a_run_exits_cleanly(tmp_path):
    program = """
class Window(window.MainWindow):
    def populate(self):
        super().populate()
        endless = self.state.parameters["amdl"].replace(iterations=5000, tolerance=0)
        self.state.set_parameters("amdl", endless)
        self.state.result_changed.connect(self.close_if_running)

    def close_if_running(self):
        if self.state.results["amdl"].outcome:
            print("closed while busy:", self.state.busy)
            self.close()
"""
    result = run_window(program, folder=tmp_path)
    assert (result.returncode, result.stdout) == (0, "closed while busy: True\n"), result.stderr
    assert "5000" in (tmp_path / "settings/SRViewer/SRViewer.ini").read_text()


def test_the_window_appears_before_anything_slow_is_imported_and_may_be_closed_then(tmp_path):
    program = """
class Window(window.MainWindow):
    def showEvent(self, event):
        print({"numpy", "numba", "pyqtgraph"} & sys.modules.keys())
        QTimer.singleShot(20, self.close)
"""
    result = run_window(program, folder=tmp_path)
    assert (result.returncode, result.stdout) == (0, "set()\n"), result.stderr


@pytest.mark.parametrize("given", [[], ["a.dcm"]])
def test_files_from_finder_open_together_also_during_the_start(tmp_path, given):
    program = """
import os
from PySide6.QtGui import QFileOpenEvent

def send(*names):
    for name in names:
        QApplication.sendEvent(QApplication.instance(), QFileOpenEvent(os.path.abspath(name)))

class Window(window.MainWindow):
    def showEvent(self, event):
        QTimer.singleShot(0, lambda: send("a.dcm", "b.dcm"))

    def open(self, paths):
        print(*(path.name for path in paths))
        QTimer.singleShot(0, self.close if len(paths) == 3 else lambda: send("c", "d", "e"))
"""
    result = run_window(program, *given, folder=tmp_path)
    assert (result.returncode, result.stdout) == (0, "a.dcm b.dcm\nc d e\n"), result.stderr


@pytest.mark.parametrize(
    "start",
    [
        "QTimer.singleShot(0, fail)",
        "threading.Thread(target=fail).start()",
        "self.exporter.worker.submit('', Job(fail, print, self.banner.say))",
    ],
)
def test_an_unexpected_error_is_logged_and_shown_with_the_log(tmp_path, start):
    program = f"""
import threading
from srviewer.model.worker import Job

def fail():
    raise KeyError("Doe^Jane")

class Window(window.MainWindow):
    def open(self, paths):
        {start}
        self.startTimer(10)

    def timerEvent(self, event):
        if self.banner.isVisible():
            print(self.banner.message.text())
            self.close()
"""
    result = run_window(program, folder=tmp_path)
    assert str(tmp_path / "errors.log") in result.stdout, result.stderr
    logged = (tmp_path / "errors.log").read_text("utf-8")
    assert "in fail" in logged
    assert "Doe" not in logged + result.stdout + result.stderr


def test_a_failure_to_start_is_shown(tmp_path):
    program = """
from PySide6.QtWidgets import QMessageBox

QMessageBox.critical = lambda parent, title, text: print(text, flush=True)
sys.modules["numba"] = None
Window = window.MainWindow
"""
    result = run_window(program, folder=tmp_path)
    assert result.returncode == 1
    assert all(part in result.stdout for part in ("cannot start", "numba", "errors.log"))


def test_without_a_console_a_failure_is_shown_in_a_box(tmp_path):
    program = """
import sys
from srengine.system import program
from srviewer import app

program._show_box = sys.stdout.write
sys.stdout = sys.stderr = None
app.main(["--self-tset"])
"""
    result = run("-c", program, folder=tmp_path)
    assert result.returncode == 2
    assert "--self-tset" in result.stdout


def test_help_imports_nothing_slow(tmp_path):
    imported = run("-X", "importtime", "-m", "srengine", "--help", folder=tmp_path).stderr
    assert "click" in imported
    assert "numpy" not in imported
