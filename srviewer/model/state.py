"""What is open, what is chosen, and the results that follow from the two. No widgets."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from srengine.degradation import TRIAL_DEFAULT, Degradation
from srengine.errors import InputError
from srengine.io import Series
from srengine.methods import METHODS, own
from srengine.parameters import Parameters
from srengine.study.assumption import Assumption
from srengine.study.choices import Choices
from srengine.study.entries import Entry, Setting
from srengine.study.previews import Box
from srengine.study.publishing.project import Comparison
from srengine.study.setups import EIGHT_BITS, Mode, Setup
from srengine.study.supplied import Supplied
from srengine.study.trial import Enlargement
from srviewer.model.loader import Loader, neighbours
from srviewer.model.results import Maker, Tuning
from srviewer.model.scheduler import Scheduler
from srviewer.model.slices import Request, Slice, Study, open_study
from srviewer.model.worker import Job, Worker


class State(QObject):
    """Every change cancels the work that it outdates and starts only that again.

    `shown` and `results` always belong together. They stay until the slice that is wanted is ready.
    """

    study_changed = Signal()
    trial_changed = Signal()  # `shown`, or whether it is `outdated`
    choices_changed = Signal()
    result_changed = Signal(str)
    failed = Signal(str)
    opening_changed = Signal()
    settled = Signal()  # nothing is left to compute for this slice

    def __init__(self) -> None:
        super().__init__()
        self.study = Study()
        self.shown: Slice | None = None
        self.opening = False
        self.outdated = False  # `shown` belongs to an earlier setup
        self.choices = Choices()
        self._left: dict[Series, Choices] = {}  # as they were when each series was left
        self._series: Series | None = None  # that is wanted
        self._numbers: dict[Series, int] = {}  # the slice that is wanted in each
        self._opener, self._loader = Worker(self), Loader(self)
        self.scheduler = Scheduler(self, list(METHODS))
        self.results = self.scheduler.results
        self.scheduler.changed.connect(self.result_changed)
        self.scheduler.changed.connect(self._check_settled)
        self._loader.worker.job_ended.connect(self._look_ahead)

    @property
    def trial(self) -> Enlargement[Any] | None:
        return self.shown.trial if self.shown else None

    @property
    def series(self) -> Series | None:
        return self.shown.request.series if self.shown else None

    @property
    def enhancing(self) -> bool:
        return self.choices.mode == Mode.ENHANCE

    @property
    def setup(self) -> Setup:
        """The setup of the slice that is wanted."""
        setup, series = self.choices.setup, self._series
        return setup.on(series, self._numbers[series]) if series else setup

    @property
    def value_range(self) -> tuple[float, float]:
        return self.trial.original.value_range if self.trial else EIGHT_BITS

    @property
    def degradation(self) -> Degradation:
        """What is simulated in Evaluate mode, and what is known of the scan in Enhance mode."""
        return self.setup.degradation_at(self.value_range)

    @property
    def assumption(self) -> Degradation:
        """What the methods are told. The trial's own has the estimates filled in."""
        return self.setup.assumption(self.value_range)

    @property
    def parameters(self) -> Mapping[str, Parameters]:
        return self.choices.parameters

    @property
    def entries(self) -> dict[str, Entry]:
        """What each panel of results is to show on this slice."""
        return self.choices.entries(self.shown.request[:2] if self.shown else None)

    @property
    def arrived(self) -> bool:
        """What is shown is what is wanted."""
        return not self.shown or self.shown.request == self._wanted()

    @property
    def busy(self) -> bool:
        running = (not (self.results[m].final or self.results[m].error) for m in self.entries)
        return self.opening or not self.arrived or (self.trial is not None and any(running))

    @property
    def idle(self) -> bool:
        """Not even the neighbouring slices are being worked on."""
        return not (self.busy or self._loader.worker.busy or self.scheduler.worker.busy)

    def open(self, *paths: Path) -> None:
        """Whatever is open stays so until the new files have proved usable."""
        choices = self._for_another_study()

        def loaded(found: tuple[Study, Slice]) -> None:
            self.show_study(*found)
            if self.study.problem:
                self.failed.emit(self.study.problem)
            self.cancel_opening()

        def refused(message: str) -> None:
            self.failed.emit(message)
            self.cancel_opening()

        self.opening = True
        self.opening_changed.emit()
        job = Job(lambda: [open_study(paths, choices.setup, choices.methods)], loaded, refused)
        self._opener.submit("open", job)

    def cancel_opening(self) -> None:
        self._opener.cancel("open")
        self.opening = False
        self.opening_changed.emit()
        self._check_settled()

    def close(self) -> None:
        self.show_study(Study(), None)
        self.cancel_opening()

    def show_study(self, study: Study, first: Slice | None, choices: Choices | None = None) -> None:
        """Replace the study. Without `choices`, those stay that did not belong to the old one."""
        self._loader.ready.clear()
        self.scheduler.forget()
        self.choices, self._left = choices or self._for_another_study(), {}
        self.study, self._series = study, first.request.series if first else None
        self._numbers = {first.request.series: first.request.number} if first else {}
        self._show(first)
        self.choices_changed.emit()
        self.study_changed.emit()

    def set_series(self, series: Series) -> None:
        """A level of noise stays with its series, and comes back unless more has changed."""
        before = self.choices
        if self._series and series is not self._series:
            self._left[self._series], self.choices = before, before.portable()
            for setup in (left.evaluate, left.enhance) if (left := self._left.get(series)) else ():
                if setup.portable() in (self.choices.evaluate, self.choices.enhance):
                    self.choices = self.choices.with_setup(setup)
        self._series = series
        self._numbers.setdefault(series, len(series.pixels) // 2)
        if self.choices != before:
            self.choices_changed.emit()
        self._prepare()

    def set_slice(self, number: int) -> None:
        if series := self._series:
            self._numbers[series] = min(max(number, 0), len(series.pixels) - 1)
            self._prepare()

    def step_slice(self, steps: int) -> None:
        if self._series:
            self.set_slice(self._numbers[self._series] + steps)

    def choose(self, choices: Choices, sight: Box | None = None) -> None:
        """Adopt `choices`. With `sight`, new parameters are previewed there first."""
        if choices == self.choices:
            return
        setup, self.choices = self.setup, choices
        if self.setup == setup:
            self._solve(sight)
        self.choices_changed.emit()
        self._prepare()

    def set_mode(self, mode: Mode) -> None:
        self.choose(self.choices.with_mode(mode))

    def set_degradation(self, degradation: Degradation) -> None:
        if degradation != self.degradation:
            self.set_setup(replace(self.choices.setup, degradation=degradation, protocol=""))

    def set_protocol(self, protocol: str) -> None:
        self.set_setup(replace(self.choices.evaluate, degradation=TRIAL_DEFAULT, protocol=protocol))

    def assume(self, changes: Mapping[str, Any]) -> None:
        self.set_setup(self.choices.setup.assuming(changes))

    def set_pair(self, pair: Supplied | None) -> None:
        """What was assumed of other images says nothing of these."""
        self.set_setup(replace(self.choices.evaluate, pair=pair, assumed=Assumption()))

    def set_setup(self, setup: Setup) -> None:
        self.choose(self.choices.with_setup(setup))

    def set_parameters(self, method: str, parameters: Parameters, sight: Box | None = None) -> None:
        self.choose(self.choices.with_parameters(method, parameters), sight)

    def show_method(self, method: str, shown: bool) -> None:
        others = tuple(name for name in self.choices.methods if name != method)
        self.choose(replace(self.choices, methods=(*others, method) if shown else others))

    def show_network(self, path: Path) -> None:
        """Give the user's own network a panel. Another that is on show stays, as a pin."""
        name, choices, file = own.METHOD.name, self.choices, str(path.absolute())
        before = choices.parameters[name]
        if name in choices.methods and before.values()["file"] not in ("", file):
            choices = choices.with_extra(Setting(before.files()["file"].name, name, before))
        choices = choices.with_parameters(name, before.replace(file=file))
        self.choose(replace(choices, methods=(*choices.methods, name)))

    def set_tracing(self, tracing: bool) -> None:
        self.scheduler.tracing = tracing
        self._solve()

    def add_extra(self, entry: Entry) -> None:
        self.choose(self.choices.with_extra(entry))

    def pin(self, method: str) -> None:
        self.add_extra(Setting.described(method, self.parameters[method]))

    def remove_extra(self, name: str) -> None:
        extras = {other: entry for other, entry in self.choices.extras.items() if other != name}
        self.choose(replace(self.choices, extras=extras))

    def finished(self) -> Comparison | None:
        """The results that are final, unless even the slice belongs to earlier settings."""
        if not self.trial or self.outdated:
            return None
        results = {entry.title: self.results[name] for name, entry in self.entries.items()}
        final = {title: r.outcome for title, r in results.items() if r.final and r.outcome}
        return Comparison(self.trial, final)

    def complete(self) -> Comparison:
        """Every panel's final result. Raises `InputError` if one is missing."""
        for name, entry in self.entries.items():
            if error := self.results[name].error:
                raise InputError(f"{entry.title} has no result: {error}")
        comparison = self.finished()
        if self.busy or not comparison or len(comparison.results) < len(self.entries):
            raise InputError("The results are not finished yet.")
        return comparison

    def shut_down(self) -> None:
        for worker in (self.scheduler.worker, self._loader.worker, self._opener):
            worker.shut_down()

    def _for_another_study(self) -> Choices:
        return self.choices.without_images().portable() if self._series else self.choices

    def _wanted(self) -> Request | None:
        series = self._series
        return Request(series, self._numbers[series], self.setup) if series else None

    def _chosen(self) -> dict[str, Maker]:
        return {
            name: Tuning.of(entry.method, entry.parameters) if isinstance(entry, Setting) else entry
            for name, entry in self.entries.items()
        }

    def _prepare(self) -> None:
        if not (wanted := self._wanted()) or not (shown := self.shown):
            return
        loading = self._loader.loading
        if wanted == shown.request and not loading:
            return
        if ready := shown if wanted == shown.request else self._loader.ready.get(wanted):
            self._show(ready)
        # While scrolling, the slice under way is shown first, or a fast wheel would show none.
        elif not (loading and loading._replace(number=wanted.number) == wanted):
            self._loader.load(wanted, self.choices.methods, self._show, self._refuse)
            self.outdated = wanted.setup != shown.request.setup
            self._solve()
            if self.outdated:
                self.trial_changed.emit()

    def _refuse(self, message: str) -> None:
        """Go back to what is on screen."""
        assert self.shown
        series, number, setup = self.shown.request
        if series is not self._series:
            self.choices = self.choices.portable()
        self._series, self._numbers[series] = series, number
        elsewhere = self.choices.evaluate.pair  # a pair for other slices stays
        if setup.mode == Mode.EVALUATE and elsewhere and not elsewhere.covers(series, number):
            setup = replace(setup, pair=setup.pair or elsewhere)
        self.choices = self.choices.with_setup(setup).with_mode(setup.mode)
        self._show(self.shown)
        self.choices_changed.emit()
        self.failed.emit(message)

    def _show(self, ready: Slice | None) -> None:
        self._loader.cancel()
        degradation, before = self.degradation, self.shown
        self.shown, self.outdated = ready, False
        if ready:
            self._loader.keep(ready)
        self._loader.load_ahead(self._neighbours())
        self._solve()
        self.trial_changed.emit()
        if degradation != self.degradation or (self.choices.evaluate.pair and ready is not before):
            self.choices_changed.emit()
        self._prepare()

    def _solve(self, sight: Box | None = None) -> None:
        if self.outdated:
            self.scheduler.outdate()
        else:
            self.scheduler.solve(self.shown, self._chosen(), self.arrived, sight)
        self._check_settled()

    def _neighbours(self) -> list[Request]:
        if not (self.shown and self.arrived):
            return []
        series = self.shown.request.series
        return [
            Request(series, number, self.choices.setup.on(series, number))
            for number in neighbours(self.shown)
        ]

    def _look_ahead(self) -> None:
        if not (self.busy or self._loader.worker.busy):
            ready = filter(None, map(self._loader.ready.get, self._neighbours()))
            self.scheduler.look_ahead(list(ready), self._chosen())

    def _check_settled(self) -> None:
        if not self.busy:
            self._look_ahead()
            self.settled.emit()
