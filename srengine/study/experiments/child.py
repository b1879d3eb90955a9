"""How a worker process starts. It imports nothing heavy, so that this happens at once."""

import os
import signal
import threading
from contextlib import suppress
from multiprocessing.connection import Connection


def start(lifeline: Connection, threads: int) -> None:
    """The process ends when the parent lets go of `lifeline`, which a killed parent does too."""

    def end_with_parent() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to answer
    os.environ.update(SRENGINE_THREADS=str(threads), OPENBLAS_NUM_THREADS="1")
    threading.Thread(target=end_with_parent, daemon=True).start()
