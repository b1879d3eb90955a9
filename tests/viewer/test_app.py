"""The `srviewer` command, in a process of its own."""

import os
import subprocess
import sys

import numpy as np
from PIL import Image

from srengine.io import SAMPLES
from srengine.methods import METHODS


def run(*arguments, folder):
    command, env = [sys.executable, *arguments], os.environ | {"XDG_CONFIG_HOME": str(folder)}
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)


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
    """On the smallest sample. CI runs all of it on the built wheel."""
    program = """
from srengine import files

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
from PySide6.QtCore import QSettings
from srviewer import app, window

QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "settings")

class ClosesMidRun(window.MainWindow):
    def furnish(self):
        super().furnish()
        endless = self.state.parameters["amdl"].replace(iterations=5000, tolerance=0)
        self.state.set_parameters("amdl", endless)
        self.state.result_changed.connect(self.close_if_running)

    def close_if_running(self):
        if self.state.results["amdl"].outcome:
            print("closed while busy:", self.state.busy)
            self.close()

window.MainWindow = ClosesMidRun
app.main([])
"""
    result = run("-c", program, folder=tmp_path)
    assert (result.returncode, result.stdout) == (0, "closed while busy: True\n"), result.stderr
    assert "5000" in (tmp_path / "settings/SRViewer/SRViewer.ini").read_text()


def test_the_window_appears_before_anything_slow_is_imported_and_may_be_closed_then(tmp_path):
    program = """
import sys
from PySide6.QtCore import QTimer
from srviewer import app, window

class Impatient(window.MainWindow):
    def showEvent(self, event):
        print({"numpy", "numba", "pyqtgraph"} & sys.modules.keys())
        QTimer.singleShot(20, self.close)

window.MainWindow = Impatient
app.main([])
"""
    result = run("-c", program, folder=tmp_path)
    assert (result.returncode, result.stdout) == (0, "set()\n"), result.stderr


def test_help_imports_nothing_slow(tmp_path):
    imported = run("-X", "importtime", "-m", "srengine", "--help", folder=tmp_path).stderr
    assert "click" in imported
    assert "numpy" not in imported
