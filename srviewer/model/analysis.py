"""Scores, maps and measurements of the results, worked out in a thread of their own. No widgets."""

from collections.abc import Callable, Hashable
from functools import cache, partial
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, Signal

from srengine.display.layers import Layer
from srengine.display.maps import Map
from srengine.metrics import Score, Scorer
from srengine.study.conventions import AGREEMENT, Convention, scorer_for
from srengine.study.maps import draw_map
from srengine.study.measuring import Measurement, measure, sources
from srengine.study.trial import Agreement, Enlargement, Trial
from srviewer.model.annotations import Rois
from srviewer.model.results import Result
from srviewer.model.state import State
from srviewer.model.view import View
from srviewer.model.worker import Job, Worker


class Question(NamedTuple):
    trial: Enlargement[Any] | None
    convention: Convention
    window: tuple[float, float]
    map: Map


class Appraisal(NamedTuple):
    question: Question
    result: Result
    score: Score | Agreement
    basis: str  # how the score was computed
    map: Layer | None = None


class Analysis(QObject):
    appraised = Signal()
    measured = Signal()

    def __init__(self, state: State, view: View, rois: Rois) -> None:
        super().__init__()
        self._state, self._view, self._rois = state, view, rois
        self.measurement: Measurement | None = None
        self.measuring = False  # `measurement` is about to be replaced
        self.worker = Worker(self)
        self._appraisals: dict[str, Appraisal] = {}
        self._asked: dict[str, Hashable] = {}  # by the name of the job
        self._question = Question(None, Convention.PAPERS, (0, 1), Map.NONE)
        self._scorer: Callable[[], Scorer | None] = lambda: None
        for signal in (
            state.trial_changed,
            state.result_changed,
            state.choices_changed,
            view.convention.changed,
            view.levels.changed,
            view.map.changed,
            rois.changed,
        ):
            signal.connect(self._update)

    def appraisal(self, name: str) -> Appraisal | None:
        """The latest one of this slice. It may lag behind the result: see `is_current`."""
        found, run = self._appraisals.get(name), self._state.results[name].run
        same = found and found.result.run and run and found.result.run.subject == run.subject
        return found if same else None

    def is_current(self, name: str) -> bool:
        found, result = self.appraisal(name), self._state.results[name]
        if not found or result.outdated:
            return False
        return found.question == self._question and found.result.outcome is result.outcome

    def _update(self) -> None:
        trial, view = self._state.trial, self._view
        convention = view.convention.value if isinstance(trial, Trial) else Convention.PAPERS
        window = view.levels.window if convention == Convention.WINDOW else (0, 1)
        question = Question(trial, convention, window, view.map.value)
        changed = question != self._question
        if trial is not self._question.trial:
            self.measurement = None
        if changed:
            self._question = question
            self._scorer = cache(  # built by the first job that needs it
                lambda: scorer_for(trial, convention, window) if isinstance(trial, Trial) else None
            )
        for name, result in self._state.results.items():
            if self._is_new(name, (question, result)):
                changed = True
                self._appraise(name, question, result)
        if changed:
            self.appraised.emit()
        self._measure()

    def _is_new(self, job: str, asked: Hashable) -> bool:
        if asked == self._asked.get(job):
            return False
        self._asked[job] = asked
        self.worker.cancel(job)
        return True

    def _appraise(self, name: str, question: Question, result: Result) -> None:
        trial, outcome, scorer_once = question.trial, result.outcome, self._scorer
        if not (trial and outcome):
            self._appraisals.pop(name, None)
            return
        if result.outdated:
            return

        def appraise() -> Appraisal:
            scorer = scorer_once()
            rescored = scorer and question.convention != Convention.PAPERS
            return Appraisal(
                question,
                result,
                scorer(outcome.image) if scorer and rescored else outcome.score,
                str(scorer or AGREEMENT),
                draw_map(question.map, trial, outcome.image, scorer),
            )

        def done(appraisal: Appraisal) -> None:
            self._appraisals[name] = appraisal
            self.appraised.emit()

        if (question.convention, question.map) == (Convention.PAPERS, Map.NONE):
            self._appraisals[name] = appraise()  # nothing has to be computed
        else:
            self.worker.submit(name, Job(lambda: [appraise()], done, self._state.failed.emit))

    def _measure(self) -> None:
        """Only finished results are measured, so that a table never holds a passing value."""
        state, trial, roi = self._state, self._state.trial, self._rois.selected
        final = {name: state.results[name] for name in state.entries if state.results[name].final}
        if not self._is_new("measure", roi and (roi, self._question, *final.values())):
            return
        if not (trial and roi):
            self._measured(None)
            return
        given, scorer_once = dict(sources(trial).values()), self._scorer
        results = {
            state.entries[name].title: Layer(result.outcome.image, result.pixel_size)
            for name, result in final.items()
            if result.outcome
        }
        self.measuring = True
        self.measured.emit()
        work = partial(measure, roi, trial, given, results)
        job = Job(lambda: [work(scorer_once())], self._measured, state.failed.emit)
        self.worker.submit("measure", job)

    def _measured(self, measurement: Measurement | None) -> None:
        self.measurement, self.measuring = measurement, False
        self.measured.emit()
