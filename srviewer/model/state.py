"""What is open, what is chosen, and the results that follow from the two. No widgets."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from srengine.degradation import Degradation
from srengine.io import Series
from srengine.methods import METHODS
from srengine.parameters import Parameters
from srengine.study.entries import Entry, Setting, distinct, own_title, shown_entries
from srengine.study.previews import Box
from srengine.study.protocols import DEFAULT_PROTOCOL
from srengine.study.setups import Setup
from srengine.study.supplied import Supplied
from srengine.study.trial import Enlargement
from srviewer.model.loader import Loader, neighbours
from srviewer.model.results import Maker, Tuning
from srviewer.model.scheduler import Solver
from srviewer.model.slices import Request, Slice, Study, open_study
from srviewer.model.worker import Job, Worker

FIRST_METHODS = ("bicubic", "asds", "yang", "amdl")
FIRST_ACQUISITION = Degradation(scale=2)
FIRST_DEGRADATIONS: dict[bool, Degradation | str] = {
    False: DEFAULT_PROTOCOL,
    True: FIRST_ACQUISITION,
}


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
        self.enhancing = False
        self.degradations = dict(FIRST_DEGRADATIONS)  # by `enhancing`
        self.methods = list(FIRST_METHODS)
        self.extras: dict[str, Entry] = {}  # pinned settings and supplied images, by panel
        self.pair: Supplied | None = None  # stands in for the degraded slices that it covers
        self._tunings = {name: Tuning(name, method.defaults) for name, method in METHODS.items()}
        self._series: Series | None = None  # that is wanted
        self._numbers: dict[Series, int] = {}  # the slice that is wanted in each
        self._opener, self._loader = Worker(self), Loader(self)
        self.solver = Solver(self, list(METHODS))
        self.results = self.solver.results
        self.solver.changed.connect(self.result_changed)
        self.solver.changed.connect(self._check_settled)
        self._loader.worker.job_ended.connect(self._look_ahead)

    @property
    def trial(self) -> Enlargement[Any] | None:
        return self.shown.trial if self.shown else None

    @property
    def series(self) -> Series | None:
        return self.shown.request.series if self.shown else None

    @property
    def protocol(self) -> str | None:
        chosen = self.degradations[self.enhancing]
        return chosen if isinstance(chosen, str) else None

    @property
    def degradation(self) -> Degradation:
        """What is applied in Evaluate mode, and what is assumed in Enhance mode."""
        value_range = self.trial.original.value_range if self.trial else (0, 255)
        return self._setup().degradation_at(value_range)

    @property
    def paired(self) -> bool:
        return self._setup().pair is not None

    @property
    def parameters(self) -> dict[str, Parameters]:
        return {name: tuning.parameters for name, tuning in self._tunings.items()}

    @property
    def entries(self) -> dict[str, Entry]:
        """What each panel of results is to show on this slice."""
        on = self.shown.request[:2] if self.shown else None
        return shown_entries(
            {m: self._tunings[m].parameters for m in self.methods}, self.extras, on
        )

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
        return not (self.busy or self._loader.worker.busy or self.solver.worker.busy)

    def open(self, *paths: Path) -> None:
        """Whatever is open stays so until the new files have proved usable."""
        setup, methods = self._setup()._replace(pair=None), self.methods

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
        job = Job(lambda: [open_study(paths, setup, methods)], loaded, refused)
        self._opener.submit("open", job)

    def cancel_opening(self) -> None:
        self._opener.cancel("open")
        self.opening = False
        self.opening_changed.emit()
        self._check_settled()

    def close(self) -> None:
        self.show_study(Study(), None)
        self.cancel_opening()

    def show_study(self, study: Study, first: Slice | None) -> None:
        """Pinned settings stay, and the images that were supplied for the old study go."""
        self._loader.ready.clear()
        self.solver.forget()
        self.study, self._series = study, first.request.series if first else None
        self._numbers = {first.request.series: first.request.number} if first else {}
        self.extras = {name: e for name, e in self.extras.items() if isinstance(e, Setting)}
        self.pair = first.request.setup.pair if first else None
        self._show(first)
        self.study_changed.emit()

    def set_series(self, series: Series) -> None:
        self._series = series
        self._numbers.setdefault(series, len(series.pixels) // 2)
        self._prepare()

    def set_slice(self, number: int) -> None:
        if series := self._series:
            self._numbers[series] = min(max(number, 0), len(series.pixels) - 1)
            self._prepare()

    def step_slice(self, steps: int) -> None:
        if self._series:
            self.set_slice(self._numbers[self._series] + steps)

    def set_enhancing(self, enhancing: bool) -> None:
        if enhancing != self.enhancing:
            self.enhancing = enhancing
            self.choices_changed.emit()
            self._prepare()

    def set_degradation(self, degradation: Degradation | str) -> None:
        """Takes the name of a protocol as well."""
        if degradation not in (self.degradation, self.protocol):
            self.set_degradations({**self.degradations, self.enhancing: degradation})

    def set_degradations(self, degradations: Mapping[bool, Degradation | str]) -> None:
        self.degradations = dict(degradations)
        self.choices_changed.emit()
        self._prepare()

    def set_parameters(self, method: str, parameters: Parameters, sight: Box | None = None) -> None:
        """With `sight`, a preview of that comes before the result."""
        if (tuning := Tuning.of(method, parameters)) != self._tunings[method]:
            self._tunings[method] = tuning
            self._solve(sight)
            self.choices_changed.emit()

    def show_method(self, method: str, shown: bool) -> None:
        if shown != (method in self.methods):
            chosen = set(self.methods) ^ {method}
            self.methods = [name for name in METHODS if name in chosen]
            self._solve()
            self.choices_changed.emit()

    def set_tracing(self, tracing: bool) -> None:
        self.solver.tracing = tracing
        self._solve()

    def add_extra(self, entry: Entry) -> str:
        """Returns the name of its panel."""
        title = own_title(entry.title, (each.title for each in self.extras.values()))
        name = distinct("extra", self.extras)  # a removed one's panel is used again
        self.extras[name] = replace(entry, title=title)
        self._solve()
        self.choices_changed.emit()
        return name

    def pin(self, method: str) -> str:
        return self.add_extra(Setting.described(method, self._tunings[method].parameters))

    def remove_extra(self, name: str) -> None:
        del self.extras[name]
        self._solve()
        self.choices_changed.emit()

    def set_pair(self, pair: Supplied | None) -> None:
        self.pair = pair
        self.choices_changed.emit()
        self._prepare()

    def shut_down(self) -> None:
        for worker in (self.solver.worker, self._loader.worker, self._opener):
            worker.shut_down()

    def _setup(self, number: int | None = None) -> Setup:
        """For a slice of the wanted series; by default, the wanted one."""
        pair, series = self.pair, self._series
        number = self._numbers[series] if series and number is None else number
        paired = pair and series and pair.covers(series, number or 0)
        chosen = self.degradations[self.enhancing]
        return Setup(self.enhancing, chosen, pair if paired and not self.enhancing else None)

    def _wanted(self) -> Request | None:
        series = self._series
        return Request(series, self._numbers[series], self._setup()) if series else None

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
            self._loader.load(wanted, self.methods, self._show, self._refuse)
            self.outdated = wanted.setup != shown.request.setup
            self._solve()
            if self.outdated:
                self.trial_changed.emit()

    def _refuse(self, message: str) -> None:
        """Go back to what is on screen."""
        assert self.shown
        self._series, number, (self.enhancing, degradation, pair) = self.shown.request
        self._numbers[self._series], self.degradations[self.enhancing] = number, degradation
        if self._setup().pair is not pair:
            self.pair = pair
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
        if degradation != self.degradation or (self.pair and ready is not before):
            self.choices_changed.emit()
        self._prepare()

    def _solve(self, sight: Box | None = None) -> None:
        if self.outdated:
            self.solver.outdate()
        else:
            self.solver.solve(self.shown, self._chosen(), self.arrived, sight)
        self._check_settled()

    def _neighbours(self) -> list[Request]:
        if not (self.shown and self.arrived):
            return []
        series = self.shown.request.series
        return [Request(series, number, self._setup(number)) for number in neighbours(self.shown)]

    def _look_ahead(self) -> None:
        if not (self.busy or self._loader.worker.busy):
            ready = filter(None, map(self._loader.ready.get, self._neighbours()))
            self.solver.look_ahead(list(ready), self._chosen())

    def _check_settled(self) -> None:
        if not self.busy:
            self._look_ahead()
            self.settled.emit()
