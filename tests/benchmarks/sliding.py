"""From a slider's move until the panel shows what it does, on a 512² image."""

import os
import time

import numpy as np

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

from PySide6.QtCore import QEventLoop
from srengine.methods.scheduler import SolverParameters

from srengine.io import SAMPLES
from srviewer import app
from srviewer.window.main_window import MainWindow

RETRAINS = {"patch_size"}


def main():
    application, window = app.create_application(), MainWindow()
    window.resize(1366, 768)
    window.show()
    state = window.state

    def until(done):
        while not done():
            application.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)

    def move(method, name, stops):
        slider = window.settings.forms[method].sliders[name]
        stop = slider.value() + (stops if slider.value() + stops <= slider.maximum() else -1)
        item = window.grid.panels[method].canvas.item
        before, began = item.picture.layer.image, time.perf_counter()
        slider.setValue(stop)
        until(lambda: item.picture.layer.image is not before)
        window.grid.panels[method].canvas.viewport().repaint()
        first = time.perf_counter() - began
        until(lambda: not state.busy)
        last = time.perf_counter() - began
        window.tuner.undo()
        until(lambda: not state.busy)
        return first, last

    state.show_method("lowrank", True)
    names = [p.name for p in SolverParameters.describe() if p.bounds and p.name not in RETRAINS]
    for sample in ("Abdomen CT", "Photograph"):
        state.open(SAMPLES[sample])
        until(lambda: not state.busy)
        for method in ("asds", "amdl", "lowrank"):
            first, last = np.transpose([move(method, name, 1) for name in names])
            print(
                f"{sample}, {method}: first view after {np.median(first):.3f} s "
                f"(worst {first.max():.3f} s, {names[first.argmax()]}), "
                f"result after {np.median(last):.2f} s"
            )
    window.close()


if __name__ == "__main__":
    main()
