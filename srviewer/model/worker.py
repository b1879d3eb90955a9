"""The thread that does the engine's work."""

import queue
import threading
from collections.abc import Callable, Generator, Iterable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, QThread, Signal, Slot

from srengine.errors import Cancelled
from srengine.monitor import check_cancelled, watch
from srengine.system.program import explain

STACK_BYTES = 16 * 2**20  # macOS would give 512 KiB, and compiling for ARM takes nearly all that


@dataclass(frozen=True, eq=False)
class Job:
    """`work` runs in the worker. The other three are called in the window's thread."""

    work: Callable[[], Iterable[Any]]
    on_item: Callable[[Any], None]
    on_error: Callable[[str], None]
    on_activity: Callable[[str, float], None] = lambda activity, share_done: None
    context: Callable[[], AbstractContextManager[None]] = nullcontext  # around each of its turns
    stop: threading.Event = field(default_factory=threading.Event)

    def items(self) -> Generator[Any]:
        yield from self.work()


class Worker(QThread):
    """Advances its jobs in turn, one item each, so that all panels sharpen together.

    Each job has a name. A new job cancels the one that had the name, and whatever that one still
    sends is dropped.
    """

    job_ended = Signal()
    # It carries nothing: Qt copies a signal's arguments under a lock, copying Python objects needs
    # the GIL, and the window's thread may hold that while it waits for the lock.
    _sent = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._jobs: dict[str, Job] = {}
        self._turns: queue.SimpleQueue[tuple[Job, Generator[Any]] | None] = queue.SimpleQueue()
        self._mail: queue.SimpleQueue[tuple[Job, Callable[[], None]]] = queue.SimpleQueue()
        self._sent.connect(self._deliver)
        self.setStackSize(STACK_BYTES)
        self.start()

    @property
    def busy(self) -> bool:
        return bool(self._jobs)

    def submit(self, name: str, job: Job) -> None:
        self.cancel(name)
        self._jobs[name] = job
        self._turns.put((job, job.items()))

    def cancel(self, name: str) -> None:
        if job := self._jobs.pop(name, None):
            job.stop.set()

    def shut_down(self) -> None:
        for name in list(self._jobs):
            self.cancel(name)
        self._turns.put(None)
        self.wait()

    def run(self) -> None:
        while turn := self._turns.get():
            if self._advance(*turn):
                self._turns.put(turn)
            else:
                turn[1].close()
                self._send(turn[0], partial(self._forget, turn[0]))

    def _advance(self, job: Job, items: Generator[Any]) -> bool:
        """Produce one item, and say whether the job goes on."""

        def send(receiver: Callable[..., None], *arguments: Any) -> None:
            self._send(job, partial(receiver, *arguments))

        try:
            with watch(job.stop, partial(send, job.on_activity)), job.context():
                check_cancelled()
                send(job.on_item, next(items))
            return True
        except (StopIteration, Cancelled):
            pass
        except Exception as error:
            send(job.on_error, explain(error))
        return False

    def _forget(self, ended: Job) -> None:
        self._jobs = {name: job for name, job in self._jobs.items() if job is not ended}
        self.job_ended.emit()

    def _send(self, job: Job, call: Callable[[], None]) -> None:
        self._mail.put((job, call))
        self._sent.emit()

    @Slot()
    def _deliver(self) -> None:
        job, call = self._mail.get_nowait()
        if not job.stop.is_set():
            call()
