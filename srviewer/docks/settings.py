"""The side bar: the degradation, the methods and their parameters."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFrame,
    QGridLayout,
    QHBoxLayout,
    QScrollArea,
    QStackedWidget,
    QVBoxLayout,
    QWidget,
)

from srengine.methods import WITH_OWN
from srengine.study.choices import Choices
from srengine.study.setups import Setup
from srviewer.docks.acquisition import AcquisitionSettings
from srviewer.docks.extras import Extras
from srviewer.docks.presets import PresetList
from srviewer.model.state import State
from srviewer.model.tuner import Tuner
from srviewer.widgets.form import ParameterForm
from srviewer.widgets.theme import Label, QuietButton

MARGIN = 10  # at the right it holds the scroll bar


class Settings(QWidget):
    tuned_changed = Signal()

    def __init__(self, state: State, tuner: Tuner) -> None:
        super().__init__()
        self._state, self._tuner = state, tuner
        self.setMinimumWidth(37 * self.fontMetrics().horizontalAdvance("0"))
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(MARGIN, 0, 0, 0)
        self._column.setSpacing(4)
        self._add_degradation()
        self._add_methods()
        self._add_parameters()
        for form in self.forms.values():
            form.rejected.connect(state.failed)
        self.preset.rejected.connect(state.failed, Qt.ConnectionType.QueuedConnection)
        state.choices_changed.connect(self._refresh)
        self.tune("amdl")

    @property
    def method(self) -> str:
        """The one whose parameters are shown."""
        return str(self.tuned.currentData())

    def pin(self) -> None:
        self._state.pin(self.method)

    def tune(self, method: str) -> None:
        """Show the parameters of `method`, if it has any."""
        if method in self.forms:
            self.tuned.setCurrentIndex(self.tuned.findData(method))
            self._refresh()

    def _add_degradation(self) -> None:
        state, self._heading = self._state, Label(tone="title")
        self.reset_degradation = self._add_heading(
            self._heading, lambda: state.set_setup(self._first_setup())
        )
        self.reset_degradation.setAccessibleName("Reset Degradation")
        self.acquisition = AcquisitionSettings(state, self._tuner)
        self._add(self.acquisition)

    def _first_setup(self) -> Setup:
        choices = self._state.choices
        return replace(Choices(mode=choices.mode).setup, pair=choices.setup.pair)

    def _add_methods(self) -> None:
        self._add_heading(Label("Methods", "title"))
        self.switches = {name: QCheckBox(method.title) for name, method in WITH_OWN.items()}
        holder = QWidget()
        grid = QGridLayout(holder)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(3)
        for place, (name, switch) in enumerate(self.switches.items()):
            switch.setToolTip(f"{WITH_OWN[name].summary}\n{WITH_OWN[name].citation}".strip())
            switch.toggled.connect(partial(self._state.show_method, name))
            grid.addWidget(switch, *divmod(place, 3))
        self.extras = Extras(self._state)
        self._add(holder)
        self._add(self.extras)

    def _add_parameters(self) -> None:
        self.pin_button = QuietButton("Pin")
        self.pin_button.setToolTip("Keep these parameters in a panel of their own.")
        self.pin_button.clicked.connect(self.pin)
        self.reset_parameters = self._add_heading(
            Label("Parameters", "title"),
            lambda: self._state.set_parameters(self.method, WITH_OWN[self.method].defaults),
            self.pin_button,
        )
        self.tuned = QComboBox()
        self.tuned.setAccessibleName("Method to tune")
        self.forms = {
            n: ParameterForm(m.defaults, sliders=m.defaults.values())
            for n, m in WITH_OWN.items()
            if m.defaults.values()
        }
        pages = QStackedWidget()
        pages.setMinimumHeight(1)  # it scrolls, so it gives way on a low screen
        for name, form in self.forms.items():
            form.edited.connect(partial(self._state.set_parameters, name))
            form.slid.connect(partial(self._tuner.slide, name))
            form.held.connect(self._tuner.hold)
            form.setContentsMargins(0, 0, 2, MARGIN)
            page = QScrollArea(widgetResizable=True)
            page.setFrameShape(QFrame.Shape.NoFrame)
            page.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
            page.setWidget(form)
            pages.addWidget(page)
            self.tuned.addItem(WITH_OWN[name].title, name)
        self.tuned.currentIndexChanged.connect(pages.setCurrentIndex)
        self.tuned.activated.connect(self._refresh)
        self.tuned.currentIndexChanged.connect(self.tuned_changed)
        self.preset = PresetList()
        self.preset.chosen.connect(lambda p: self._state.set_parameters(self.method, p))
        self._add(self.tuned, self.preset)
        self._column.addWidget(pages, stretch=1)

    def _add_heading(
        self, title: Label, reset: Callable[[], None] | None = None, *others: QuietButton
    ) -> QuietButton:
        button = QuietButton("Reset")
        button.setAccessibleName(f"Reset {title.text()}")
        heading = QWidget()
        row = QHBoxLayout(heading)
        row.setContentsMargins(0, 4 if self._column.isEmpty() else 12, 0, 0)
        row.addWidget(title, stretch=1)
        for other in others:
            row.addWidget(other)
        if reset:
            button.clicked.connect(lambda: reset())
            row.addWidget(button)
        self._add(heading)
        return button

    def _add(self, *widgets: QWidget) -> None:
        row = QHBoxLayout()
        row.setContentsMargins(0, 0, MARGIN, 0)
        for widget in widgets:
            row.addWidget(widget, stretch=1)
        self._column.addLayout(row)

    def _refresh(self) -> None:
        state, tuned = self._state, self.method
        heading = "Assumed acquisition" if state.setup.pair else "Degradation"
        self._heading.setText("Enhancement" if state.enhancing else heading)
        for name, switch in self.switches.items():
            switch.setChecked(name in state.choices.methods)
        for name, form in self.forms.items():
            form.show_values(state.parameters[name])
        self.preset.show_for(tuned, state.parameters[tuned])
        self.reset_degradation.setEnabled(state.choices.setup != self._first_setup())
        self.reset_parameters.setEnabled(state.parameters[tuned] != WITH_OWN[tuned].defaults)
