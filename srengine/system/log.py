"""The log of unexpected errors.

An exception's message may quote a header or a path, and either may name a patient. So the log says
only what kind of error it was, and where in the code.
"""

import logging
import os
import platform
import sys
import traceback
from collections.abc import Iterator
from datetime import datetime
from logging.handlers import RotatingFileHandler
from pathlib import Path

import platformdirs

from srengine import __version__

MOST_BYTES = 2**20  # then the log is set aside, in place of the one before


def location() -> Path:
    folder = os.environ.get("SRENGINE_CACHE") or platformdirs.user_log_dir("SRViewer", False)
    return Path(folder, "errors.log")


def record(error: BaseException) -> str:
    """Log it, and return what to tell the user."""
    if os.environ.get("SRENGINE_DEBUG"):
        traceback.print_exception(error)
    system = f"{platform.platform()}, Python {platform.python_version()}"
    heading = f"{datetime.now():%Y-%m-%d %H:%M:%S} SRViewer {__version__} on {system}"
    what = f"Something unexpected went wrong ({_kind(error)})."
    try:
        _append("\n".join([heading, *_describe(error), ""]))
    except OSError:
        return f"{what} The log {location()} cannot be written."
    return f"{what} It is logged in {location()}"


def _describe(error: BaseException | None) -> Iterator[str]:
    seen: list[BaseException] = []
    while error is not None and error not in seen:
        yield f"Caused by {_kind(error)}" if seen else _kind(error)
        for frame, line in traceback.walk_tb(error.__traceback__):
            yield f"  {frame.f_globals.get('__name__')}:{line} in {frame.f_code.co_qualname}"
        seen.append(error)
        error = error.__cause__ or error.__context__


def _kind(error: BaseException) -> str:
    kind = type(error).__name__
    if isinstance(error, ImportError):  # it speaks of the installation alone
        return f"{kind}: {error}"
    if isinstance(error, OSError) and isinstance(error.errno, int):
        return f"{kind}: {os.strerror(error.errno)}"
    return kind


class _Log(RotatingFileHandler):
    def handleError(self, record: logging.LogRecord) -> None:
        raise OSError from sys.exception()


def _append(entry: str) -> None:
    """Add to the log and close it again, since several processes share it."""
    location().parent.mkdir(parents=True, exist_ok=True)
    log = _Log(location(), maxBytes=MOST_BYTES, backupCount=1, encoding="utf-8")
    try:
        log.emit(logging.makeLogRecord({"msg": entry}))
    finally:
        log.close()
