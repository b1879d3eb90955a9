"""`srviewer --self-test`: the engine's checks, and then the window's."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from srengine.cli.selftest import FIGURES, check_engine, check_figure, run
from srengine.errors import InputError
from srengine.methods import METHODS
from srengine.system.files import SAMPLES
from srviewer.app.unattended import open_and_wait, wait
from srviewer.window.main_window import MainWindow


def self_test(window: MainWindow) -> Iterator[str]:
    """Yields what has passed, and raises at the first failure."""
    window.view.annotated.set(False)  # text would pass for a picture
    for name in METHODS:
        window.state.show_method(name, True)
    with tempfile.TemporaryDirectory(prefix="srviewer-é-") as scratch:
        yield from check_engine(Path(scratch))
        for sample in reversed(SAMPLES):  # the smallest stays open
            yield _reconstruct(window, sample)
        yield from _publish(window, Path(scratch))
    yield "The self-test passed."


def _reconstruct(window: MainWindow, sample: str) -> str:
    """Every method must beat bicubic, and its panel must show a picture."""
    open_and_wait(window, SAMPLES[sample])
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
    return f"{sample}: " + ", ".join(f"{name} {psnr:.2f} dB" for name, psnr in scores.items())


def _publish(window: MainWindow, folder: Path) -> Iterator[str]:
    if window.windowIcon().pixmap(32).isNull():
        raise InputError("The window's icon cannot be drawn.")
    for suffix in FIGURES:
        window.publishing.export_figure(figure := folder / f"figure{suffix}")
        wait(window)
        check_figure(figure)
    yield f"Figures: {', '.join(FIGURES)}"
    window.publishing.projects.save_to(project := folder / "project.srproj")
    wait(window)
    window.publishing.projects.forget()  # or closing might ask about changes
    yield f"Project: {run('replay', project).splitlines()[-1]}"
