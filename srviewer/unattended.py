"""Running the window with nobody at it: the screenshot and the self-test."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QCoreApplication, QEventLoop

from srengine.errors import InputError
from srengine.io import SAMPLES, check_decoders
from srengine.methods import METHODS
from srviewer.window import MainWindow


def screenshot(window: MainWindow, source: Path, target: Path) -> None:
    if target.exists() and source.exists() and target.samefile(source):
        raise InputError(f"{target.name} is the input; choose another name for the screenshot.")
    _open_and_wait(window, source)
    if not window.screenshot().save(str(target)):
        raise InputError(f"Cannot write {target.name}: it needs a writable folder and a .png name.")


def self_test(window: MainWindow, report: Callable[[str], None]) -> None:
    """On every sample, every method must beat bicubic and its panel must show a picture."""
    report(f"Decoders: {', '.join(check_decoders())}")
    window.view.annotated.set(False)  # text would pass for a picture
    for name in METHODS:
        window.state.show_method(name, True)
    for sample, path in SAMPLES.items():
        _open_and_wait(window, path)
        scores: dict[str, float] = {}
        for name, result in window.state.results.items():
            if not result.outcome:
                raise InputError(f"{name} failed on {sample}: {result.error}")
            scores[name] = result.outcome.score.psnr
            if name != "bicubic" and not scores[name] > scores["bicubic"]:
                raise InputError(f"{name} is no better than bicubic on {sample}.")
            picture = window.grid.panels[name].canvas.grab().toImage()
            if len({picture.pixel(x, picture.height() // 2) for x in range(picture.width())}) < 3:
                raise InputError(f"The panel of {name} is blank on {sample}.")
        report(f"{sample}: " + ", ".join(f"{name} {psnr:.2f} dB" for name, psnr in scores.items()))
    report("The self-test passed.")


def _open_and_wait(window: MainWindow, path: Path) -> None:
    window.show()
    window.open([path])
    while window.state.busy or window.publishing.busy or window.analysis.worker.busy:
        QCoreApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    if window.banner.isVisible():
        raise InputError(window.banner.message.text())
