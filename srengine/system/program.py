"""What the `srengine` and `srviewer` commands do around their work."""

import multiprocessing
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from io import StringIO, TextIOWrapper
from typing import Any

import click

from srengine.errors import InputError
from srengine.system.interrupts import interruptible


class Program(click.Command):
    """Whatever goes wrong ends in one sentence and a status of 1."""

    def main(self, *arguments: Any, **options: Any) -> Any:
        multiprocessing.freeze_support()  # frozen, a worker process starts as this program
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, TextIOWrapper):  # Windows redirects in a code page without σ
                stream.reconfigure(encoding="utf-8", errors=stream.errors)
        with _console_or_box(), redirect_stderr(sys.stderr or sys.stdout):
            return super().main(*arguments, **options)

    def invoke(self, context: click.Context) -> Any:
        try:
            with interruptible():
                return super().invoke(context)
        except (click.ClickException, click.Abort, click.exceptions.Exit, BrokenPipeError):
            raise
        except Exception as error:
            raise click.ClickException(explain(error)) from error


def explain(error: BaseException) -> str:
    """The sentence to show the user. An error that was not expected is logged too."""
    from srengine.system import log

    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, MemoryError):
        return "There is not enough memory for an image of this size."
    return log.record(error)


@contextmanager
def _console_or_box() -> Iterator[None]:
    """Show the output in a message box if there is no console, as in a windowed Windows program."""
    if sys.stdout:
        yield
        return
    said, remarks = StringIO(), StringIO()
    try:
        with redirect_stdout(said), redirect_stderr(remarks):
            yield
    except SystemExit as ending:
        if text := said.getvalue() + (remarks.getvalue() if ending.code else ""):
            _show_box(text)
        raise


def _show_box(text: str) -> None:
    if sys.platform == "win32":  # without Qt, which may be what failed
        import ctypes

        ctypes.windll.user32.MessageBoxW(None, text, "SRViewer", 0)
