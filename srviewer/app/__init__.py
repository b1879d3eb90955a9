"""The `srviewer` command."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from srengine import __version__
from srengine.errors import InputError
from srengine.system.files import SAMPLES
from srengine.system.program import Program, explain

if TYPE_CHECKING:
    from srviewer.app.application import Application
    from srviewer.window.main_window import MainWindow

FIRST_SAMPLE = SAMPLES["Head MR"]


def create_application() -> "Application":
    from srviewer.app.application import Application

    return Application()


@click.command(cls=Program, context_settings={"help_option_names": ["-h", "--help"]})
@click.argument("paths", metavar="[PATH]...", type=Path, nargs=-1)
@click.option(
    "--screenshot",
    metavar="OUT.png",
    type=Path,
    help="Wait for the results, save a picture of the window and exit.",
)
@click.option("--self-test", is_flag=True, help="Check this installation, and exit.")
@click.version_option(__version__, prog_name="srviewer")
def main(paths: tuple[Path, ...], screenshot: Path | None, self_test: bool) -> None:
    """Compare super-resolution methods on scans, folders or images, or else on a sample."""
    from srviewer.window.main_window import MainWindow

    application = create_application()
    application.catch_errors()
    window = MainWindow(bare=not (self_test or screenshot))
    try:
        if self_test:
            _test(application, window)
        elif screenshot:
            _photograph(application, window, paths or [FIRST_SAMPLE], screenshot)
        else:
            _run(application, window, paths)
    finally:
        window.close()


def _run(application: "Application", window: "MainWindow", paths: Sequence[Path]) -> None:
    from srviewer.app import starting

    settings = starting.user_settings()
    starting.show_in_place(window, settings)
    try:
        starting.load_engine()
        if not window.isVisible():
            return
        from srviewer.window import memory

        window.populate()
        memory.restore(window, settings)
    except Exception as error:  # there is no banner yet, and perhaps no terminal
        starting.give_up(window, explain(error))
    application.failed.connect(window.banner.say)
    application.open_with(window.open, paths, FIRST_SAMPLE)
    application.exec()
    memory.save(window, settings)


def _photograph(
    application: "Application", window: "MainWindow", paths: Sequence[Path], target: Path
) -> None:
    from srviewer.app.unattended import screenshot

    screenshot(window, paths, target)
    _raise_failure(application)


def _test(application: "Application", window: "MainWindow") -> None:
    from srviewer.app.selftest import self_test

    for passed in self_test(window):
        _raise_failure(application)
        click.echo(passed)


def _raise_failure(application: "Application") -> None:
    if application.failure:
        raise InputError(application.failure)
