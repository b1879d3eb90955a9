"""How soon the window and the command answer, beside importing the libraries that they need."""

import os
import subprocess
import sys
import tempfile
import time

import numpy as np

WINDOW = """
import os
from srviewer.window import main_window as window
from srviewer import app

class Watched(window.MainWindow):
    def paintEvent(self, event):
        if STAGE == "window":
            os._exit(0)

    def populate(self):
        super().populate()
        signal = self.state.trial_changed if STAGE == "image" else self.state.settled
        signal.connect(lambda: self.state.trial and (self.repaint(), os._exit(0)))

window.MainWindow = Watched
app.main([])
"""
EVERY_METHOD = """
import numpy, srengine.methods
for name in srengine.methods.METHODS:
    srengine.reconstruct(numpy.random.rand(48, 48), name, srengine.Degradation())
"""


def seconds(*arguments, repeat=7):
    times = []
    for _ in range(1 + repeat):
        began = time.perf_counter()
        subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
        times.append(time.perf_counter() - began)
    return np.median(times[1:])


def report(title, taken, baseline):
    print(f"{title}: {taken:.2f} s, {taken / baseline:.2f} times the baseline of {baseline:.3f} s")


if __name__ == "__main__":
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    report("srengine --help", seconds("-m", "srengine", "--help"), seconds("-c", "import click"))
    qt = seconds("-c", "import os, PySide6.QtWidgets, pyqtgraph; os._exit(0)")
    with tempfile.TemporaryDirectory() as os.environ["XDG_CONFIG_HOME"]:
        for stage in ("window", "image", "results"):
            report(f"Until the {stage}", seconds("-c", f"STAGE = {stage!r}{WINDOW}"), qt)
    with tempfile.TemporaryDirectory() as os.environ["NUMBA_CACHE_DIR"]:
        for taken in ("first", "second"):
            began = time.perf_counter()
            subprocess.run([sys.executable, "-c", EVERY_METHOD], check=True)
            print(f"Every method, the {taken} time: {time.perf_counter() - began:.1f} s")
