"""Runs the methods: on the slice that is shown first, then on its neighbours. No widgets."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, Signal

from srengine.errors import InputError
from srengine.reuse import Stages, reusing
from srengine.study.previews import Box, previews
from srengine.study.supplied import Supplied
from srengine.study.trial import Enlargement, Outcome
from srviewer.model.cache import Cache
from srviewer.model.results import Maker, Result, Run, Tuning
from srviewer.model.slices import Slice
from srviewer.model.worker import Job, Worker

ESTIMATE_SECONDS = 0.03  # of a method's work between two estimates on screen
CACHE_BYTES = 512 * 2**20


class _Results(dict[str, Result]):
    def __missing__(self, name: str) -> Result:
        return Result()


class Scheduler(QObject):
    changed = Signal(str)

    def __init__(self, parent: QObject, names: Sequence[str]) -> None:
        super().__init__(parent)
        self.results = _Results.fromkeys(names, Result())
        self.cache = Cache[Outcome[Any]](CACHE_BYTES, _weight)
        self.worker = Worker(self)
        self.tracing = False  # every iteration is scored
        self.awaiting_preview: set[str] = set()
        self._runs: dict[str, tuple[Run, bool]] = {}  # under way or done, and whether traced
        self._finished: dict[str, Result] = {}  # the last final one, from which previews start
        self._stages = Stages()

    def solve(
        self, shown: Slice | None, makers: Mapping[str, Maker], start: bool, sight: Box | None
    ) -> None:
        """Bring `results` in line with these, disturbing no run that already is.

        Without `start`, only what is known already is shown. With `sight`, a new run begins with a
        preview of that.
        """
        self.worker.cancel("ahead")
        before = dict(self.results)
        for name in {**self.results, **makers}:
            if shown and shown.trial and name in makers:
                self._solve(name, shown, shown.trial, makers[name], start, sight)
            else:
                self._stop(name)
                self._put(name, Result())
        self._announce(before)

    def outdate(self) -> None:
        self.worker.cancel("ahead")
        before = dict(self.results)
        for name, result in before.items():
            self._stop(name)
            self._put(name, _outdated(result))
        self._announce(before)

    def forget(self) -> None:
        self.cache.clear()
        self._stages = Stages()  # the worker may still be using the old ones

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
        self,
        name: str,
        shown: Slice,
        trial: Enlargement[Any],
        maker: Maker,
        start: bool,
        sight: Box | None,
    ) -> None:
        run, result = Run.of(shown, maker), self.results[name]
        traced = self.tracing and isinstance(maker, Tuning)
        if self._runs.get(name) in ((run, traced), (run, True)) and (start or result.final):
            return
        self._stop(name)
        interpolation = isinstance(maker, Tuning) and maker.method == "bicubic"
        known = self.cache.get(run) or (shown.bicubic if interpolation else None)
        if known and traced and not known.history and start:
            known = None
        if known:
            self._put(name, Result(known, run, trial.pixel_size, outdated=False))
            self._runs[name] = run, bool(known.history)
        elif not result.run or result.run.subject != run.subject:
            self._put(name, Result())  # another image's result is wrong, not just outdated
        elif result.run != run or start:
            self._put(name, _outdated(result))
        if start and not known:
            self._runs[name] = run, traced
            self._submit(name, trial, run, traced, sight)

    def _earlier(self, name: str, run: Run) -> Outcome[Any] | None:
        """A result that differs from that of `run` by its parameters alone."""
        found = self._finished.get(name)
        return found.outcome if found and found.run and found.run[:2] == run[:2] else None

    def _submit(
        self, name: str, trial: Enlargement[Any], run: Run, traced: bool, sight: Box | None
    ) -> None:
        maker, stages = run.maker, self._stages
        earlier = self._earlier(name, run) if sight else None

        def results() -> Iterator[Result]:
            fresh = Result(None, run, trial.pixel_size, outdated=False)
            if isinstance(maker, Supplied):
                yield replace(fresh, outcome=maker.result(trial))
                return
            method, parameters, _ = maker
            rough, box = None, None
            if earlier and sight:
                unscored = earlier._replace(progress=0, history=())
                with suppress(InputError):  # a part may diverge where the whole does not
                    for rough, box in previews(sight, trial, method, parameters, earlier.image):
                        yield replace(fresh, outcome=unscored._replace(image=rough), preview=box)
            for outcome in trial.run(method, parameters.values(), ESTIMATE_SECONDS, traced):
                if rough is not None and outcome.progress < 1:  # it is nearer than early estimates
                    yield replace(fresh, outcome=outcome._replace(image=rough), preview=box)
                else:
                    yield replace(fresh, outcome=outcome)

        def publish(result: Result) -> None:
            if result.outcome and result.final:
                self.cache.put(run, result.outcome)
            self.awaiting_preview.discard(name)
            self._put(name, result)
            self.changed.emit(name)

        def on_activity(activity: str, done: float) -> None:
            publish(replace(self.results[name], activity=activity, activity_done=done))

        if earlier:  # it stays bright meanwhile, or dragging a slider would flicker
            self.awaiting_preview.add(name)
            held = self.results[name].outcome or earlier
            box = self.results[name].preview or sight
            self._put(
                name, Result(held._replace(progress=0), run, trial.pixel_size, False, preview=box)
            )
        job = Job(
            results, publish, lambda message: publish(Result(error=message)), on_activity,
            context=lambda: reusing(stages, whole_runs=not traced),
        )  # fmt: skip
        self.worker.submit(name, job)

    def _put(self, name: str, result: Result) -> None:
        self.results[name] = result
        if result.final:
            self._finished[name] = result
        elif not (result.outcome or result.error):
            self._finished.pop(name, None)

    def _stop(self, name: str) -> None:
        self.worker.cancel(name)
        self._runs.pop(name, None)
        self.awaiting_preview.discard(name)

    def _announce(self, before: Mapping[str, Result]) -> None:
        """Signal each result that has changed, now that all are up to date."""
        for name, new in list(self.results.items()):
            old = before.get(name, Result())
            if new is not old and (new.outcome or old.outcome or old.error or old.activity):
                self.changed.emit(name)


def _outdated(result: Result) -> Result:
    return Result(result.outcome, result.run, result.pixel_size, preview=result.preview)


def _weight(outcome: Outcome[Any]) -> int:
    return sum(array.nbytes for array in (outcome.image, *outcome.products.values()))
