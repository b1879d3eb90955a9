"""What a pan, a zoom, a change of window and a change of slice cost the window's thread, with six
panels of 512² pixels and a reconstruction running. Each should take under 16 ms.

    uv run python tests/benchmarks/interaction.py [WIDTH HEIGHT]

A step lasts from the input event until all panels are painted. The thread's time leaves out
waiting for a core, for Python's lock or for a slice to be read; the clock's does not.
"""

import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

from PySide6.QtCore import QEventLoop, QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest

from srengine import Degradation, read
from srengine.io import SAMPLES
from srviewer import app
from srviewer.window.main_window import MainWindow

STEPS = 60
BUTTONS, KEYS = Qt.MouseButton, Qt.KeyboardModifier


def wait_for(signal):
    loop = QEventLoop()
    signal.connect(loop.quit)
    loop.exec()
    signal.disconnect(loop.quit)


def pause(milliseconds):
    timer = QTimer(singleShot=True)
    timer.start(milliseconds)
    wait_for(timer.timeout)


def main(scratch, width=1366, height=768):
    [sample] = read(SAMPLES["Abdomen CT"])
    path = Path(scratch, "stack.npy")
    np.save(path, np.stack([np.roll(sample.pixels[0], shift, 1) for shift in range(STEPS)]))

    application = app.create_application()
    window = MainWindow()
    window.resize(width, height)
    window.show()
    state = window.state
    state.set_degradation(Degradation(scale=2, blur="bicubic", noise=0))
    state.open(path)
    wait_for(state.settled)
    while not state.idle:
        pause(50)
    state.set_parameters("amdl", state.parameters["amdl"].replace(iterations=5000, tolerance=0))
    viewport, middle = window.grid.panels["bicubic"].canvas.viewport(), QPoint(150, 150)

    def drag(step):
        QTest.mouseMove(viewport, middle + QPoint(1, 1) * (1 + abs(step % 20 - 10)))

    def turn(notches, keys):
        at, phase = QPointF(middle), Qt.ScrollPhase.NoScrollPhase
        angle = QPoint(0, 120 * notches)
        event = QWheelEvent(at, at, QPoint(), angle, BUTTONS.NoButton, keys, phase, False)
        application.sendEvent(viewport, event)

    def scroll(notches):
        before = state.shown
        turn(notches, KEYS.NoModifier)
        if state.shown is before:
            wait_for(state.trial_changed)

    def to_and_fro(step):
        return 1 if step % 4 < 2 else -1

    actions = {
        "pan": (BUTTONS.MiddleButton, drag),
        "zoom": (None, lambda step: turn(to_and_fro(step), KEYS.ControlModifier)),
        "window/level": (BUTTONS.LeftButton, drag),
        "slice, cached": (None, lambda step: scroll(to_and_fro(step))),
        "slice, new": (None, lambda step: scroll(1 if step < STEPS // 2 - 1 else -1)),
    }
    for name, (button, act) in actions.items():
        if button:
            QTest.mousePress(viewport, button, KEYS.NoModifier, middle)
        times = []
        for step in range(STEPS):
            pause(20)
            assert state.busy
            began = np.array([time.thread_time(), time.perf_counter()])
            act(step)
            for _ in range(2):  # the scene asks for a repaint in one turn, and gets it in the next
                application.processEvents()
            times.append(1000 * ([time.thread_time(), time.perf_counter()] - began))
        if button:
            QTest.mouseRelease(viewport, button, KEYS.NoModifier, middle)
        (thread, clock), (slow, _) = np.percentile(times, [50, 95], axis=0)
        print(
            f"{name:14} thread: median {thread:4.1f} ms, 95% {slow:4.1f} ms; clock: {clock:4.1f} ms"
        )
    window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(folder, *map(int, sys.argv[1:]))
