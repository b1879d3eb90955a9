"""The dock that sweeps a method's parameters, and applies the point that is clicked."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from PySide6.QtWidgets import (
    QComboBox,
    QHBoxLayout,
    QLineEdit,
    QPushButton,
    QStackedWidget,
    QTabBar,
    QWidget,
)

from srengine.methods import METHODS
from srengine.parameters import Parameter
from srengine.study.experiments import axes
from srengine.study.experiments.command import sweep_command
from srengine.study.experiments.comparison import SCORES
from srengine.study.experiments.experiment import METRICS
from srengine.study.experiments.sweep import Sweep
from srengine.study.setups import Mode, Setup
from srengine.tables.report import Report
from srviewer.docks.experiments.base import ExperimentDock, Plan
from srviewer.docks.experiments.plot import SweepPlot
from srviewer.docks.experiments.source import Scope, Source
from srviewer.model.state import State
from srviewer.model.view import View
from srviewer.widgets.table import TableView
from srviewer.widgets.theme import Line, tip

FIRST_METHOD, FIRST_PARAMETER = "amdl", "nonlocal_weight"


class AxisRow(QWidget):
    """A parameter and its values. Choosing one fills in values worth trying."""

    def __init__(self, name: str, suggest: Callable[[Parameter], str], optional: bool) -> None:
        super().__init__()
        self._suggest, self._optional = suggest, optional
        self._known: dict[str, Parameter] = {}
        self.parameter, self.values = QComboBox(maxVisibleItems=40), QLineEdit()
        self.parameter.setAccessibleName(f"{name} parameter")
        self.parameter.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.values.setAccessibleName(f"Values of the {name.lower()} parameter")
        self.parameter.currentIndexChanged.connect(self._fill)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(4)
        row.addWidget(self.parameter, stretch=6)
        row.addWidget(self.values, stretch=5)

    def offer(self, known: dict[str, Parameter]) -> None:
        chosen, self._known = self.parameter.currentData(), known
        self.parameter.clear()
        if self._optional:
            self.parameter.addItem("nothing else", None)
        for name, described in known.items():
            self.parameter.addItem(described.title, name)
        self.choose(chosen if chosen in known or self._optional else FIRST_PARAMETER)
        self.parameter.view().setMinimumWidth(self.parameter.view().sizeHintForColumn(0) + 24)

    def choose(self, name: str | None, values: str = "") -> None:
        self.parameter.setCurrentIndex(max(self.parameter.findData(name), 0))
        if values:
            self.values.setText(values)

    def text(self) -> str:
        """The parameter and its values, as `--vary` takes them."""
        name = self.parameter.currentData()
        return f"{name}={self.values.text().strip()}" if name else ""

    def _fill(self) -> None:
        described = self._known.get(self.parameter.currentData())
        self.values.setEnabled(bool(described))
        self.values.setText(self._suggest(described) if described else "")
        self.parameter.setToolTip(tip(described.help) if described else "")
        self.values.setToolTip(
            tip(f"Takes {axes.SYNTAX}.\nEach is {described.allowed}.") if described else ""
        )


class SweepDock(ExperimentDock):
    experiment: Sweep | None

    def __init__(self, state: State, view: View) -> None:
        super().__init__(state, view, Source(state, Scope.IMAGE, takes_results=False), "sweep")
        self.method, self.score = QComboBox(), QComboBox()
        for name, method in METHODS.items():
            self.method.addItem(method.title, name)
        self.method.setCurrentIndex(self.method.findData(FIRST_METHOD))
        for metric in SCORES:
            self.score.addItem(METRICS[metric].name, metric)
        self.score.setAccessibleName("Score to plot")
        self.first = AxisRow("First", self._suggest, optional=False)
        self.second = AxisRow("Second", self._suggest, optional=True)
        for label, field in (("Method", self.method), ("Vary", self.first), ("and", self.second)):
            self.form.addRow(label, field)
        self.best_button = QPushButton("Apply best")
        self.best_button.setEnabled(False)
        self.buttons.insertWidget(1, self.best_button)

        self.plot, self.table, self.reading = SweepPlot(), TableView("Points"), Line()
        self.pages, stack = QTabBar(drawBase=False), QStackedWidget()
        self.pages.setAccessibleName("Plot or table")
        for name, page in (("Plot", self.plot), ("Table", self.table)):
            self.pages.addTab(name)
            stack.addWidget(page)
        heading = QHBoxLayout()
        heading.addWidget(self.pages)
        heading.addStretch()
        heading.addWidget(self.score)
        self.body.addLayout(heading)
        self.body.addWidget(stack, stretch=1)
        self.body.addWidget(self.reading)

        self.pages.currentChanged.connect(stack.setCurrentIndex)
        self.method.currentIndexChanged.connect(self._offer)
        self.score.currentIndexChanged.connect(self._refresh)
        self.best_button.clicked.connect(self.apply_best)
        self.plot.picked.connect(self.apply)
        self.plot.pointed.connect(self._read)
        for signal in (self.table.clicked, self.table.activated):
            signal.connect(lambda index: self.apply(index.row()))
        for row in (self.first, self.second):
            row.values.returnPressed.connect(self.start)
        state.choices_changed.connect(self._follow_choices)
        self._in_use: int | None = None
        self._pointed = -1
        self._offer()
        self.say("Run scores each value. Then click a point to see it in the panels.")

    def plan(self) -> Plan:
        choices = (
            self.source.selection(),
            self._state.choices.setting(self.method.currentData()),
            [text for row in (self.first, self.second) if (text := row.text())],
            self.conditions(),
        )
        metric = self.score.currentData
        return Plan(partial(Sweep, *choices, metric()), lambda: sweep_command(*choices, metric()))

    def apply(self, point: int) -> None:
        """Choose a point, with the other parameters as in the sweep, so that the scores agree."""
        assert self.experiment
        state, (_, setting, changes) = self._state, self.experiment.variants[point]
        assert setting
        if changes:
            state.choose(state.choices.with_mode(Mode.EVALUATE).with_setup(self._setup_at(changes)))
        state.set_parameters(setting.method, setting.parameters)
        state.show_method(setting.method, True)

    def apply_best(self) -> None:
        if self.experiment and (best := self.experiment.best()) is not None:
            self.apply(best)

    def draw(self, report: Report) -> None:
        assert self.experiment
        self._in_use = self._find_in_use()
        self.plot.show_sweep(self.experiment, self._in_use)
        self.table.show_table(report.tables[0])
        self.best_button.setEnabled(self.experiment.best() is not None)
        self._read(self._pointed)

    def _refresh(self) -> None:
        if self.experiment:
            self.experiment.metric = self.score.currentData()
        super()._refresh()

    def _offer(self) -> None:
        for row in (self.first, self.second):
            row.offer(axes.variables(METHODS[self.method.currentData()].defaults))

    def _suggest(self, described: Parameter) -> str:
        state = self._state
        values = state.degradation.values() | state.parameters[self.method.currentData()].values()
        low, high = state.value_range
        return axes.suggestion(
            described, values[described.name.removeprefix(axes.ASSUMED)], high - low
        )

    def _setup_at(self, changes: Mapping[str, Any]) -> Setup:
        assert self.experiment
        state, real = self._state, bool(self.experiment.images.low)
        return axes.at_point(state.choices.evaluate, changes, state.value_range, real)

    def _find_in_use(self) -> int | None:
        assert self.experiment
        parameters = self._state.parameters[self.experiment.setting.method]
        span, setup = self._state.value_range, self._state.choices.evaluate
        now = setup.degradation_at(span), setup.assumption(span)
        for point, (_, setting, changes) in enumerate(self.experiment.variants):
            if setting and setting.parameters == parameters:
                there = self._setup_at(changes)
                if (there.degradation_at(span), there.assumption(span)) == now:
                    return point
        return None

    def _follow_choices(self) -> None:
        if self.experiment and self._find_in_use() != self._in_use:
            self._refresh()

    def _read(self, point: int) -> None:
        """The line under the plot tells of the point under the pointer, or else of the best."""
        self._pointed = point
        if not (sweep := self.experiment):
            return
        best = sweep.best()
        shown = point if 0 <= point < len(sweep.variants) else best
        text = ""
        if shown is not None:
            column = METRICS[sweep.metric]
            score = column.format(sweep.grid(sweep.metric).flat[shown])
            text = f"{score} {column.unit}".strip() if score else "No score yet"
            text = f"{text} at {sweep.variants[shown].title}"
            text = f"Best: {text}" if shown == best else text
        self.reading.setText(text)
        self.reading.set_tone("working" if shown == best else "")
