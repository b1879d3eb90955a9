"""Prepares the slice that is wanted, and then its neighbours, in a thread of its own."""

from collections.abc import Callable, Iterator, Sequence

from PySide6.QtCore import QObject

from srviewer.model.cache import Cache
from srviewer.model.slices import Request, Slice, prepare
from srviewer.model.worker import Job, Worker

CACHE_BYTES = 256 * 2**20
REACH = 2  # slices on each side that are reconstructed ahead of time


class Loader:
    def __init__(self, parent: QObject) -> None:
        self.worker = Worker(parent)
        self.ready = Cache[Slice](CACHE_BYTES, Slice.weight)
        self.loading: Request | None = None

    def load(
        self,
        request: Request,
        methods: Sequence[str],
        show: Callable[[Slice], None],
        refuse: Callable[[str], None],
    ) -> None:
        self.cancel()
        self.loading = request
        self.worker.submit("wanted", Job(lambda: [prepare(request, methods)], show, refuse))

    def load_ahead(self, requests: Sequence[Request]) -> None:
        missing = [request for request in requests if not self.ready.get(request)]

        def work() -> Iterator[Slice]:
            return map(prepare, missing)

        if missing:
            self.worker.submit("ahead", Job(work, self.keep, lambda _: None))

    def keep(self, prepared: Slice) -> None:
        if prepared.trial:  # a file that could not be read is tried again
            self.ready.put(prepared.request, prepared)

    def cancel(self) -> None:
        self.loading = None
        for job in ("wanted", "ahead"):
            self.worker.cancel(job)


def neighbours(shown: Slice) -> list[int]:
    """The nearest first, and no more than the cache holds."""
    series, number, _ = shown.request
    reach = min(REACH, (CACHE_BYTES // shown.weight() - 1) // 2)
    numbers = (number + way * far for far in range(1, reach + 1) for way in (1, -1))
    return [each for each in numbers if 0 <= each < len(series.pixels)]
