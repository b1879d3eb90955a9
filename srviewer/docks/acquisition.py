"""The top of the side bar: what is simulated, what the methods assume, and what was estimated."""

from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QVBoxLayout, QWidget
from superqt import QCollapsible

from srengine.degradation import ESTIMATES, TRIAL_DEFAULT, Degradation
from srengine.study.assumption import Assumption, Basis
from srengine.study.protocols import PROTOCOLS
from srengine.study.trial import as_simulated
from srviewer.model.state import State
from srviewer.model.tuner import Tuner
from srviewer.widgets.form import ParameterForm
from srviewer.widgets.theme import Label, QuietButton, tip

ASSUMED = (*ESTIMATES["blur"], *ESTIMATES["noise"])
CONTROLS = ("sharpness", "denoising")
TRUTH, ESTIMATE, OTHER = "the truth", "an estimate", "other values"


class AcquisitionSettings(QWidget):
    """Shows only the fields that apply to the mode and to the values that are chosen."""

    edge_wanted = Signal()
    blur_file_wanted = Signal()

    def __init__(self, state: State, tuner: Tuner) -> None:
        super().__init__()
        self._state = state
        self.protocol = QComboBox(placeholderText="Custom")
        self.protocol.setAccessibleName("Protocol")
        self.protocol.addItems(list(PROTOCOLS))
        self.protocol.setToolTip("The degradations under which the papers report their results.")
        self.protocol.textActivated.connect(state.set_protocol)
        self.simulated = ParameterForm(
            TRIAL_DEFAULT, names=("scale", *ASSUMED, "seed", "same_noise")
        )
        self.controls = ParameterForm(Degradation(), CONTROLS, ("scale", *CONTROLS))
        for signal in (self.simulated.edited, self.controls.edited, self.controls.slid):
            signal.connect(state.set_degradation)
        self.controls.held.connect(tuner.hold)
        self.estimate = Label(tone="muted")
        self.estimate.setWordWrap(True)
        self._basis_row, self.overrides = self._make_basis_row(), self._make_overrides()

        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(3)
        for part in (
            self.protocol,
            self.simulated,
            self.controls,
            self._basis_row,
            self.estimate,
            self.overrides,
        ):
            column.addWidget(part)
        for form in (self.simulated, self.controls, self.assumed):
            form.rejected.connect(state.failed)
        for signal in (state.choices_changed, state.trial_changed):
            signal.connect(self._refresh)
        self._refresh()

    def _make_basis_row(self) -> QWidget:
        self.basis = QComboBox()
        self.basis.setAccessibleName("What the methods assume")
        self.basis.setToolTip(tip("A real scan comes without its blur. See what a guess costs."))
        self.basis.addItems([TRUTH, ESTIMATE, OTHER])
        self.basis.setFixedWidth(self.simulated.editors["blur"].width())
        self.basis.textActivated.connect(self._choose_basis)
        row = QHBoxLayout(holder := QWidget())
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(Label("Methods assume", "muted"), stretch=1)
        row.addWidget(self.basis)
        return holder

    def _make_overrides(self) -> QCollapsible:
        self.assumed = ParameterForm(Degradation(), names=ASSUMED)
        self.assumed.edited.connect(self._override)
        self.edge, self.blur_file = QuietButton("Blur from an edge"), QuietButton("From a file…")
        self.edge.setToolTip(tip("Measure the blur on a line that you draw across a sharp edge."))
        self.blur_file.setToolTip(tip("A kernel's weights, or an MTF's cycles/mm and values."))
        self.edge.clicked.connect(self.edge_wanted)
        self.blur_file.clicked.connect(self.blur_file_wanted)
        row = QHBoxLayout(buttons := QWidget())
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(self.edge)
        row.addStretch()
        row.addWidget(self.blur_file)
        overrides = QCollapsible("Set blur and noise", expandedIcon="▾", collapsedIcon="▸")
        overrides.setDuration(0)
        overrides.content().hide()  # or Tab would stop at what is folded away
        overrides.toggleButton().toggled.connect(overrides.content().setVisible)
        for holder in (overrides, overrides.content()):
            layout = holder.layout()
            assert layout
            layout.setContentsMargins(0, 0, 0, 0)
            layout.setSpacing(3)
        for part in (self.assumed, buttons):
            overrides.addWidget(part)
        return overrides

    def _choose_basis(self, text: str) -> None:
        state, assumed = self._state, Assumption(Basis.ESTIMATED if text == ESTIMATE else None)
        if text == OTHER:  # the truth, for a start
            truth = as_simulated(state.degradation)
            assumed = assumed.updated({"blur": truth.blur, "sigma": truth.sigma})
            self.overrides.toggleButton().setChecked(True)
        state.set_setup(replace(state.choices.evaluate, assumed=assumed))

    def _override(self, edited: Degradation) -> None:
        state = self._state
        changes = edited.changes(state.assumption)
        if state.trial and changes == {"blur": "gaussian"}:  # start from the estimate
            changes |= {
                name: getattr(state.trial.degradation, name) for name in ("sigma", "bandwidth")
            }
        state.assume(changes)

    def _refresh(self) -> None:
        state, setup = self._state, self._state.setup
        simulating = not (state.enhancing or setup.pair)
        basis = TRUTH if setup.basis() == Basis.TOLD else ESTIMATE
        self.basis.setCurrentText(OTHER if setup.assumed.changes else basis)
        self.protocol.setCurrentIndex(self.protocol.findText(setup.protocol))
        for part in (self.protocol, self.simulated, self._basis_row):
            part.setVisible(simulating)
        self.controls.setVisible(state.enhancing)
        told = simulating and self.basis.currentText() == TRUTH
        self.overrides.setVisible(not told)
        estimating = not (simulating and state.assumption.complete)
        self.estimate.setVisible(bool(state.trial) and estimating and not told)

        true = as_simulated(state.degradation)
        rare = [name for name in ("bandwidth", "same_noise") if not getattr(true, name)]
        self.simulated.show_values(true, [*_idle(true), *rare])
        self.controls.show_values(state.degradation)
        self.assumed.show_values(state.assumption, _idle(state.assumption))
        if state.trial:
            self.estimate.setText(state.trial.assumption_in_words())
            self.estimate.set_tone("faint" if state.outdated else "muted")


def _idle(degradation: Degradation) -> list[str]:
    """The fields that have no effect, given the others."""
    idle = [name for name in ASSUMED if not degradation.applies(name)]
    return idle if degradation.noise else [*idle, "noise_kind", "seed", "same_noise"]
