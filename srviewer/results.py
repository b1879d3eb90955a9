"""Runs the methods: on the slice that is shown first, then on its neighbours. No widgets."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from PySide6.QtCore import QObject, Signal

from srengine.errors import InputError
from srengine.parameters import Parameters
from srengine.study.supplied import Supplied
from srengine.study.trial import Enlargement, Outcome
from srviewer.cache import Cache
from srviewer.slices import Slice
from srviewer.worker import Job, Worker

PREVIEW_SECONDS = 0.03  # of a method's work between two estimates on screen
CACHE_BYTES = 512 * 2**20


class Tuning(NamedTuple):
    """A method with its parameters."""

    method: str
    parameters: Parameters
    edition: Hashable = None  # of its dictionary file, which may be trained again under one name

    @classmethod
    def of(cls, method: str, parameters: Parameters) -> "Tuning":
        if path := parameters.values().get("dictionary"):
            with suppress(OSError):  # the method will say so
                file = Path(path).stat()
                return cls(method, parameters, (file.st_ino, file.st_mtime_ns, file.st_size))
        return cls(method, parameters)


Maker: TypeAlias = Tuning | Supplied


class Run(NamedTuple):
    """Everything that a result depends on."""

    subject: Hashable  # the slice and the mode
    degradation: Hashable
    maker: Maker

    @classmethod
    def of(cls, ready: Slice, maker: Maker) -> "Run":
        series, number, setup = ready.request
        degradation = ready.trial and ready.trial.degradation
        return cls((series, number, setup.enhancing), (degradation, setup.pair), maker)


@dataclass(frozen=True, eq=False)
class Result:
    """What a method's panel has to show."""

    outcome: Outcome[Any] | None = None
    run: Run | None = None  # that gave the outcome
    pixel_size: float = 1
    outdated: bool = True  # the outcome belongs to earlier settings
    activity: str = ""
    activity_done: float = 0.0
    error: str = ""

    @property
    def final(self) -> bool:
        return not self.outdated and self.outcome is not None and self.outcome.progress == 1


class _Results(dict[str, Result]):
    def __missing__(self, name: str) -> Result:
        return Result()


class Solver(QObject):
    changed = Signal(str)

    def __init__(self, parent: QObject, names: Sequence[str]) -> None:
        super().__init__(parent)
        self.results = _Results.fromkeys(names, Result())
        self.cache = Cache[Outcome[Any]](CACHE_BYTES, _weight)
        self.worker = Worker(self)
        self._runs: dict[str, Run] = {}  # under way, or done

    def solve(self, shown: Slice | None, makers: Mapping[str, Maker], start: bool) -> None:
        """Bring `results` in line with these, disturbing no run that already is.

        Without `start`, only what is known already is shown.
        """
        self.worker.cancel("ahead")
        before = dict(self.results)
        for name in {**self.results, **makers}:
            if shown and shown.trial and name in makers:
                self._solve(name, shown, shown.trial, makers[name], start)
            else:
                self._stop(name)
                self.results[name] = Result()
        self._announce(before)

    def outdate(self) -> None:
        self.worker.cancel("ahead")
        before = dict(self.results)
        for name, result in before.items():
            self._stop(name)
            self.results[name] = _outdated(result)
        self._announce(before)

    def look_ahead(self, slices: Sequence[Slice], makers: Mapping[str, Maker]) -> None:
        missing = [
            (each.trial, Run.of(each, maker), maker)
            for each in slices
            for maker in makers.values()
            if each.trial and isinstance(maker, Tuning) and maker.method != "bicubic"
            if not self.cache.get(Run.of(each, maker))
        ]

        def work() -> Iterator[tuple[Run, Outcome[Any]]]:
            for trial, run, tuning in missing:
                with suppress(InputError):  # it is reported when that slice is shown
                    yield run, trial.result(tuning.method, tuning.parameters.values())

        self.worker.submit("ahead", Job(work, lambda done: self.cache.put(*done), lambda _: None))

    def _solve(
        self, name: str, shown: Slice, trial: Enlargement[Any], maker: Maker, start: bool
    ) -> None:
        run, result = Run.of(shown, maker), self.results[name]
        if run == self._runs.get(name) and (start or result.final):
            return
        self._stop(name)
        interpolation = isinstance(maker, Tuning) and maker.method == "bicubic"
        known = shown.bicubic if interpolation else self.cache.get(run)
        if known:
            self.results[name] = Result(known, run, trial.pixel_size, outdated=False)
        elif not result.run or result.run.subject != run.subject:
            self.results[name] = Result()  # another image's result is wrong, not just outdated
        elif result.run != run or start:
            self.results[name] = _outdated(result)
        if known or start:
            self._runs[name] = run
        if start and not known:
            self.worker.submit(name, self._job(name, trial, run))

    def _job(self, name: str, trial: Enlargement[Any], run: Run) -> Job:
        def publish(result: Result) -> None:
            self.results[name] = result
            self.changed.emit(name)

        def on_outcome(outcome: Outcome[Any]) -> None:
            if outcome.progress == 1:
                self.cache.put(run, outcome)
            publish(Result(outcome, run, trial.pixel_size, outdated=False))

        def on_activity(activity: str, done: float) -> None:
            publish(replace(self.results[name], activity=activity, activity_done=done))

        def work() -> Iterator[Outcome[Any]]:
            if isinstance(maker := run.maker, Supplied):
                yield maker.result(trial)
            else:
                yield from trial.run(maker.method, maker.parameters.values(), PREVIEW_SECONDS)

        return Job(work, on_outcome, lambda message: publish(Result(error=message)), on_activity)

    def _stop(self, name: str) -> None:
        self.worker.cancel(name)
        self._runs.pop(name, None)

    def _announce(self, before: Mapping[str, Result]) -> None:
        """Only once all results are in step."""
        for name, new in list(self.results.items()):
            old = before.get(name, Result())
            if new is not old and (new.outcome or old.outcome or old.error or old.activity):
                self.changed.emit(name)


def _outdated(result: Result) -> Result:
    return Result(result.outcome, result.run, result.pixel_size)


def _weight(outcome: Outcome[Any]) -> int:
    return sum(array.nbytes for array in (outcome.image, *outcome.products.values()))
