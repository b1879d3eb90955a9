"""Ctrl-C that libraries cannot swallow."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType


@contextmanager
def interruptible() -> Iterator[None]:
    """End with KeyboardInterrupt if Ctrl-C was pressed, whatever became of the first one.

    Numba turns it into a SystemError within a kernel's call, and drops it in LLVM's callbacks.
    """
    handler, is_pressed = signal.getsignal(signal.SIGINT), False
    if threading.current_thread() is not threading.main_thread() or not callable(handler):
        yield
        return

    def note(number: int, frame: FrameType | None) -> None:
        nonlocal is_pressed
        try:
            handler(number, frame)
        except KeyboardInterrupt:
            is_pressed = True
            raise

    signal.signal(signal.SIGINT, note)
    try:
        yield
    except Exception:
        if not is_pressed:
            raise
    finally:
        if signal.getsignal(signal.SIGINT) is note:  # the window sets its own
            signal.signal(signal.SIGINT, handler)
    if is_pressed:
        raise KeyboardInterrupt
