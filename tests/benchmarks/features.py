"""Each feature through Python, the command line and the window, on small and large inputs."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import chdir
from pathlib import Path

import numpy as np

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

from opening import save_series
from PIL import Image
from PySide6.QtCore import QEventLoop, QTimer
from skimage import data

import srengine
from srengine.display.maps import Map
from srengine.study.conventions import Convention
from srengine.study.rois import Kind, Roi
from srviewer import app
from srviewer.window.main_window import MainWindow

SLICES = 300


def report(title, work):
    began = time.perf_counter()
    remark = work()
    print(f"| {title} | {time.perf_counter() - began:.2f} s | {remark or ''} |", flush=True)


def in_python():
    colour = data.immunohistochemistry()
    grey = colour[..., 0]
    cases = {
        "×2": (grey, {"scale": 2, "noise": 0}),
        "×4": (grey, {"scale": 4, "noise": 0}),
        "×2, colour": (colour, {"scale": 2, "noise": 0}),
        "×2, noisy": (grey, {"scale": 2, "noise": 10}),
        "×2, k-space": (grey, {"scale": 2, "blur": "kspace"}),
        "×2 to 128²": (grey[:128, :128], {"scale": 2}),
    }
    for method in ("yang", "mca", "asds", "amdl", "lowrank"):
        times = []
        for image, settings in cases.values():
            degradation = srengine.Degradation(**settings)
            low = degradation.apply(image)
            srengine.reconstruct(low[:24, :24], method, degradation)
            began = time.perf_counter()
            srengine.reconstruct(low, method, degradation)
            times.append(f"{time.perf_counter() - began:.2f}")
        print(f"| {method}: {'; '.join(cases)} | {'; '.join(times)} s | |", flush=True)


def on_the_command_line():
    for command in (
        "info series",
        "upscale small.png a.png",
        "upscale series bicubic/ --method bicubic",
        "degrade series low.tif",
        "compare series --methods bicubic",
        "compare series --methods bicubic,amdl --slices every:10",
        "compare series --methods bicubic,amdl --slices every:10 --latex again.tex",
        "compare small.png --figure figure.pdf",
        "sweep small.png --vary nonlocal_weight=0:0.2:8 --vary last_threshold=1,2,4",
        "train large.png --method asds --out own.npz",
    ):
        arguments = [sys.executable, "-m", "srengine", *command.split()]
        report(
            f"`{command}`",
            lambda arguments=arguments: subprocess.run(
                arguments, check=True, capture_output=True
            ).stdout[:0],
        )


def in_the_window():
    _application, window = app.create_application(), MainWindow()
    window.resize(1366, 768)
    window.show()
    state, view, publishing = window.state, window.view, window.publishing
    workers = window.analysis.worker, window.exporter.worker

    def busy():
        return state.busy or publishing.busy or any(worker.busy for worker in workers)

    def step(title, act, waiting=busy):
        def work():
            loop, timer, ticks = QEventLoop(), QTimer(interval=2), [time.perf_counter()]
            timer.timeout.connect(
                lambda: (
                    ticks.append(time.perf_counter()),
                    waiting() or len(ticks) < 4 or loop.quit(),
                )
            )
            act()
            timer.start()
            loop.exec()
            assert not window.banner.isVisible(), window.banner.message.text()
            return f"longest stall {np.diff(ticks).max():.3f} s"

        report(title, work)

    for name in ("asds", "yang"):
        state.show_method(name, False)
    for name in ("small.png", "series", "large.png"):
        step(f"Open {name}", lambda name=name: window.open([Path(name)]), lambda: state.opening)
        step("… its results", lambda: None)
        for kind in list(Map)[::-1]:
            step(f"… {kind}", lambda kind=kind: view.map.set(kind))
        step("… window/level", lambda: view.levels.set(view.levels.level + 1, view.levels.width))
        step("… score the body", lambda: view.convention.set(Convention.BODY))
        step("… measure", lambda: window.rois.add(Roi(Kind.ELLIPSE, (9, 9), (200, 200))))
        window.rois.delete_selected()  # or opening the next would ask
        step("… figure", lambda: publishing.export_figure(Path("window.pdf")))
        step("… save project", lambda: publishing.projects.save_to(Path("work.srproj")))
        tuned = state.parameters["amdl"].replace(nonlocal_weight=0.1)
        step(
            "… preview",
            lambda p=tuned: window.tuner.slide("amdl", p),
            lambda: state.scheduler.awaiting_preview,
        )
        window.tuner.undo()
        view.convention.reset()
        publishing.projects.forget()
    window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        os.environ["SRENGINE_CACHE"] = folder
        Path("series").mkdir()
        save_series(Path("series"), SLICES)
        for number, file in enumerate(sorted(Path("series").iterdir())):
            with file.open("r+b") as stream:  # equal slices would share one stored score
                stream.seek(-250_000, os.SEEK_END)
                stream.write(number.to_bytes(2, "little"))
        Image.fromarray(data.moon()[:256, :256]).save("small.png")
        Image.fromarray(np.tile(data.immunohistochemistry(), (4, 4, 1))).save("large.png")
        print("| What | Time | |\n|---|---|---|")
        in_python()
        on_the_command_line()
        in_the_window()
