"""Where tasks are performed: in this process, in several, or on a Dask cluster."""

import logging
import multiprocessing
import tempfile
import warnings
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from cachetools.func import ttl_cache

from srengine.compute.parallel import thread_count
from srengine.errors import InputError
from srengine.monitor import announce
from srengine.study.experiments import child
from srengine.study.experiments.fingerprint import fingerprint
from srengine.study.experiments.task import Mark, Task

CONNECT_SECONDS = 3
MOST_PROCESSES = 61  # that Windows can wait for
RESUME = "what was finished is kept, so run it again to continue"


class Pool(NamedTuple):
    submit: Callable[[Task], Future[Mark]]
    room: Callable[[], int]  # for tasks under way; the rest are not even read yet
    collect: Callable[[Future[Mark]], Mark] = Future.result


@contextmanager
def in_this_process() -> Iterator[Pool]:
    def submit(task: Task) -> Future[Mark]:
        future = Future[Mark]()
        future.set_result(task.perform())
        return future

    yield Pool(submit, lambda: 1)


@contextmanager
def in_processes(count: int) -> Iterator[Pool]:
    """A pool of processes. They are spawned on every system, since forking with threads is unsafe.

    A frozen program must begin with `multiprocessing.freeze_support()`.
    """
    count, context = min(count, MOST_PROCESSES), multiprocessing.get_context("spawn")
    lifeline, held = context.Pipe(duplex=False)
    threads = max(thread_count() // count, 1)
    executor = ProcessPoolExecutor(count, context, child.start, (lifeline, threads))

    def submit(task: Task) -> Future[Mark]:
        task.rehearse()  # so that one process compiles and trains for all
        return executor.submit(_perform_elsewhere, task)

    try:
        yield Pool(submit, lambda: 2 * count)
    except BrokenExecutor as error:
        raise InputError(f"A worker process died, perhaps for lack of memory; {RESUME}.") from error
    finally:
        held.close()
        executor.shutdown(cancel_futures=True)
        lifeline.close()


@contextmanager
def on_cluster(address: str) -> Iterator[Pool]:
    """The scheduler gives the tasks of a lost worker to the others."""
    try:
        import distributed
    except ImportError as error:
        raise InputError(
            "A cluster needs Dask: install SRViewer with its extra `cluster`."
        ) from error
    dask: Any = distributed  # it has few annotations
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    warnings.filterwarnings("ignore", "Sending large graph")  # each image is sent only when due
    try:
        client = dask.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise InputError(f"No Dask scheduler answers at {address}.") from error
    executor = client.get_executor(pure=False)
    lost = InputError(f"The scheduler at {address} was lost; {RESUME}.")

    def submit(task: Task) -> Future[Mark]:
        files = task.files()  # their paths mean nothing there, and may name someone
        task = replace(task, parameters={**task.parameters, **dict.fromkeys(files, "")})
        try:
            future: Future[Mark] = executor.submit(partial(_perform_elsewhere, task, files))
        except Exception as error:
            raise lost from error
        return future

    @ttl_cache(ttl=1)
    def room() -> int:
        try:
            threads: int = sum(client.nthreads(callback_timeout=30).values())
        except Exception as error:
            raise lost from error
        if not threads:
            announce("Waiting for workers to join the cluster")
        return 2 * threads + 1

    def collect(future: Future[Mark]) -> Mark:
        try:
            return future.result()
        except InputError:
            raise
        except dask.KilledWorker:
            return Mark(fault="Every worker that tried it died, perhaps for lack of memory.")
        except Exception as error:
            if future.cancelled() or client.status != "running":
                raise lost from error
            raise InputError(f"A worker cannot run SRViewer: {error!r}.") from error

    try:
        yield Pool(submit, room, collect)
    finally:
        client.close()


_own_fingerprint = cache(fingerprint)


def _perform_elsewhere(task: Task, files: Mapping[str, tuple[str, bytes]] | None = None) -> Mark:
    if _own_fingerprint(task.method).code != task.fingerprint.code:
        raise InputError(f"A worker has other code for {task.method} than this program has.")
    if not files:
        return task.perform()
    with tempfile.TemporaryDirectory() as folder:
        parameters = dict(task.parameters)
        for name, (suffix, contents) in files.items():
            (path := Path(folder, name + suffix)).write_bytes(contents)
            parameters[name] = str(path)
        return replace(task, parameters=parameters).perform()
