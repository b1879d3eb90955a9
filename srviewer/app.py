"""The `srviewer` command."""

import gc
import multiprocessing
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from srengine import __version__
from srengine.errors import InputError
from srengine.files import SAMPLES

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

    from srviewer.window import MainWindow


def create_application() -> "QApplication":
    from PySide6.QtCore import QTimer
    from PySide6.QtWidgets import QApplication

    from srviewer import theme

    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Qt's loop would swallow Ctrl-C
    # Compiling is mostly Python, and a repaint needs the interpreter dozens of times.
    sys.setswitchinterval(0.0005)
    application = QApplication(["srviewer"])
    theme.apply(application)
    # Qt's objects must not be destroyed by a collection that happens to start in a worker.
    gc.disable()
    collector = QTimer(application, interval=500)
    collector.timeout.connect(lambda: gc.collect(2 if gc.get_count()[2] > 120 else 1))
    collector.start()
    return application


class _Command(click.Command):
    def main(self, *arguments: Any, **options: Any) -> Any:
        multiprocessing.freeze_support()  # frozen, a worker process starts as this program
        return super().main(*arguments, **options)


@click.command(cls=_Command, context_settings={"help_option_names": ["-h", "--help"]})
@click.argument("paths", metavar="[PATH]...", type=Path, nargs=-1)
@click.option(
    "--screenshot",
    metavar="OUT.png",
    type=Path,
    help="Wait for the results, save a picture of the window and exit.",
)
@click.option("--self-test", is_flag=True, help="Check every method and the window, and exit.")
@click.version_option(__version__, prog_name="srviewer")
def main(paths: tuple[Path, ...], screenshot: Path | None, self_test: bool) -> None:
    """Compare super-resolution methods on scans, folders or images, or else on a sample."""
    from srviewer.window import MainWindow

    application = create_application()
    window = MainWindow(bare=not (self_test or screenshot))
    paths = paths or (SAMPLES["Head MR"],)
    try:
        if window.furnished:
            _run_unattended(window, paths[0], screenshot if not self_test else None)
        else:
            _run(application, window, paths)
    except InputError as error:
        raise click.ClickException(str(error)) from error
    finally:
        window.close()


def _run(application: "QApplication", window: "MainWindow", paths: Sequence[Path]) -> None:
    from srviewer import starting

    settings = starting.user_settings()
    starting.show_in_place(window, settings)
    starting.load_engine()
    if window.isVisible():
        from srviewer import memory

        window.furnish()
        memory.restore(window, settings)
        window.open(paths)
        application.exec()
        memory.save(window, settings)


def _run_unattended(window: "MainWindow", path: Path, screenshot: Path | None) -> None:
    from srviewer import unattended

    if screenshot:
        unattended.screenshot(window, path, screenshot)
    else:
        unattended.self_test(window, click.echo)
