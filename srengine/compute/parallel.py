"""The one thread pool.

Work is cut into pieces by its size alone and the pieces are combined in order, so a result does
not depend on the number of threads. Kernels are serial and release the GIL: Numba's own parallel
loops can abort the process when two threads enter them.
"""

import operator
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from contextvars import copy_context
from functools import cache
from typing import Any, TypeVar, cast

import numpy as np

from srengine.arrays import Pixels
from srengine.monitor import check_cancelled

Piece = TypeVar("Piece")
Result = TypeVar("Result")


def thread_count() -> int:
    """SRENGINE_THREADS, or else every core that this process may use."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return int(os.environ.get("SRENGINE_THREADS") or cores or 1)


def widened(span: slice, margin: int, length: int) -> slice:
    return slice(max(span.start - margin, 0), min(span.stop + margin, length))


def spans(length: int, most: int) -> list[slice]:
    """Cut `length` items into nearly equal runs of at most `most`."""
    count = -(-length // most)
    return [slice(i * length // count, (i + 1) * length // count) for i in range(count)]


def spread(task: Callable[[Piece], Result], pieces: Iterable[Piece]) -> list[Result]:
    """Run `task` on every piece, on all cores.

    The caller works too, and waits only for pieces that others have begun. So small jobs do not
    wait for a thread to wake, and a task may itself call `spread`.
    """
    waiting = deque(enumerate(pieces))
    results: list[Any] = [None] * len(waiting)

    def work() -> None:
        try:
            while piece := _take(waiting):
                check_cancelled()
                results[piece[0]] = task(piece[1])
        finally:
            waiting.clear()  # after an error, the others stop too

    with serial_blas():
        spare = min(len(waiting), thread_count()) - 1
        helpers = [_pool().submit(copy_context().run, work) for _ in range(spare)]
        try:
            work()
        finally:
            errors = [helper.exception() for helper in helpers if not helper.cancel()]
    for error in filter(None, errors):
        raise error
    return results


def together(first: Callable[[], Piece], second: Callable[[], Result]) -> tuple[Piece, Result]:
    """Both at once, so that Python's lock holds up neither core. The longer should be `first`."""
    one, other = spread(operator.call, (first, second))
    return cast(Piece, one), cast(Result, other)


def _take(waiting: deque[Piece]) -> Piece | None:
    try:
        return waiting.popleft()
    except IndexError:
        return None


def by_rows(function: Callable[..., Pixels], *arrays: Pixels, rows: int = 4096) -> Pixels:
    """`function(*arrays)` for one that treats each row alone, in pieces that fit the cache."""
    empty = function(*(array[:0] for array in arrays))
    result = np.empty((len(arrays[0]), *empty.shape[1:]), empty.dtype)

    def fill(span: slice) -> None:
        result[span] = function(*(array[span] for array in arrays))

    spread(fill, spans(len(result), rows))
    return result


@cache
def serial_blas() -> "_SerialBlas":
    """A context that holds BLAS to one thread: its own threads fight the pool's, and they change
    the rounding. It lasts while any thread is inside."""
    return _SerialBlas()


class _SerialBlas:
    def __init__(self) -> None:
        import scipy.linalg  # noqa: F401  (the kernels' BLAS must be loaded to be found)
        from threadpoolctl import ThreadpoolController

        self._libraries = ThreadpoolController()
        self._lock, self._users, self._limit = threading.Lock(), 0, ExitStack()
        # threadpoolctl heeds only the thread that set the limit, so one thread does nothing else.
        self._keeper = ThreadPoolExecutor(1, thread_name_prefix="srengine-blas")

    def __enter__(self) -> None:
        with self._lock:
            self._users += 1
            if self._users == 1:
                self._keeper.submit(self._hold).result()

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._users -= 1
            if self._users == 0:
                self._keeper.submit(self._limit.close).result()

    def _hold(self) -> None:
        self._limit.enter_context(self._libraries.limit(limits=1, user_api="blas"))


@cache
def _pool() -> ThreadPoolExecutor:
    # Having freed a block this large, glibc keeps smaller ones for reuse. Otherwise it returns
    # them at once, and the threads queue up to fault the same pages in again.
    np.empty(31 * 2**20, np.uint8)
    return ThreadPoolExecutor(max(thread_count() - 1, 1), thread_name_prefix="srengine")


if hasattr(os, "register_at_fork"):  # a forked child inherits the pools but not their threads
    os.register_at_fork(after_in_child=_pool.cache_clear)
    os.register_at_fork(after_in_child=serial_blas.cache_clear)
