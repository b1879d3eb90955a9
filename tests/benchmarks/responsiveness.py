"""How long the window stalls, and how soon outdated work ends.

    uv run python tests/benchmarks/responsiveness.py

Kernels are compiled afresh, so the first figures are those of a first start.
"""

import os
import tempfile
import time
from pathlib import Path

import numpy as np


def main(scratch):
    os.environ["NUMBA_CACHE_DIR"] = scratch
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    from PIL import Image
    from PySide6.QtCore import QEventLoop, QTimer

    from srengine.io import SAMPLES
    from srviewer import app
    from srviewer.model.worker import Job
    from srviewer.window.main_window import MainWindow

    _application = app.create_application()
    window = MainWindow()
    window.resize(1366, 768)
    window.show()
    state = window.state

    def run_until(done):
        """The times of the event loop's turns."""
        loop, timer, ticks = QEventLoop(), QTimer(interval=2), [time.perf_counter()]
        timer.timeout.connect(lambda: (ticks.append(time.perf_counter()), done() and loop.quit()))
        timer.start()
        loop.exec()
        return np.array(ticks) - ticks[0]

    def time_to_cancel(method, after):
        state.show_method(method, True)
        began = time.perf_counter()
        run_until(lambda: time.perf_counter() - began > after)
        state.show_method(method, False)
        free = []  # the worker reaches this job once the cancelled one has ended
        state.scheduler.worker.submit("probe", Job(lambda: [True], free.append, print))
        return run_until(lambda: free)[-1]

    for title, path in (("first start", SAMPLES["Head MR"]), ("512² CT", SAMPLES["Abdomen CT"])):
        state.open(path)
        ticks = run_until(lambda: not state.busy)
        print(
            f"{title}: results after {ticks[-1]:.1f} s, longest stall {np.diff(ticks).max():.3f} s"
        )

    methods = state.choices.methods[1:]
    for method in methods:
        state.show_method(method, False)
    for tiles in (1, 4):
        photograph = np.asarray(Image.open(SAMPLES["Photograph"]).convert("L"))
        path = Path(scratch, f"{tiles}.png")
        Image.fromarray(np.tile(photograph, (tiles, tiles))).save(path)
        state.open(path)
        run_until(lambda: not state.busy)
        moments = np.linspace(0.02, 0.3, 6) * tiles**1.5
        worst = max(time_to_cancel(method, after) for method in methods for after in moments)
        print(f"{512 * tiles}²: outdated work ends within {worst:.3f} s")
    window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(folder)
