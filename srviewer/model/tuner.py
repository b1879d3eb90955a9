"""Changing parameters by hand: sliding with previews, and undo. No widgets."""

from itertools import groupby

from PySide6.QtCore import QObject, QPointF, QRectF, Signal

from srengine.parameters import Parameters
from srengine.study.choices import Choices
from srengine.study.previews import Box
from srviewer.model.state import State
from srviewer.model.view import View


class Tuner(QObject):
    """Undo covers degradations and parameters. One drag of a slider is one step."""

    history_changed = Signal()

    def __init__(self, state: State, view: View) -> None:
        super().__init__()
        self._state, self._view = state, view
        self.past: list[Choices] = []
        self.future: list[Choices] = []
        self._present, self._held = state.choices, False
        self._series = state.series
        self._slid: tuple[str, Parameters] | None = None  # and not yet passed on
        state.result_changed.connect(self._pass_on)
        state.choices_changed.connect(self._record_if_accepted)
        state.trial_changed.connect(self._record_if_accepted)
        state.study_changed.connect(self.forget)

    def hold(self, held: bool) -> None:
        if not held:
            self._pass_on(now=True)
        self._held = held
        self._record_if_accepted()

    def slide(self, method: str, parameters: Parameters) -> None:
        """The preview under way is shown first, or a moving slider would show none."""
        self._slid = method, parameters
        self._pass_on(now=not self._held)

    def undo(self) -> None:
        self._travel(self.past, self.future)

    def redo(self) -> None:
        self._travel(self.future, self.past)

    def forget(self) -> None:
        self.past, self.future, self._present = [], [], self._state.choices
        self.history_changed.emit()

    def _pass_on(self, name: str = "", now: bool = False) -> None:
        if self._slid and (now or self._slid[0] not in self._state.scheduler.awaiting_preview):
            (method, parameters), self._slid = self._slid, None
            self._state.set_parameters(method, parameters, self._sight())

    def _sight(self) -> Box:
        camera = self._view.camera
        corner = camera.place_at(QPointF())
        seen = QRectF(corner, camera.centre * 2 - corner).normalized()
        return Box((seen.left(), seen.top()), (seen.right(), seen.bottom()))

    def _record_if_accepted(self) -> None:
        """A degradation that the image is too small for is taken back, and is no step."""
        if self._state.arrived and not self._held:
            self._record()

    def _record(self) -> None:
        state = self._state
        if state.series is not self._series:  # undo must not bring another series' noise here
            self._series, self._present = state.series, state.choices
            for steps in (self.past, self.future):
                steps[:] = (state.choices.with_tuning_of(each.portable()) for each in steps)
                steps[:] = (each for each, _ in groupby(steps))
                if steps[-1:] == [state.choices]:
                    steps.pop()
        elif self._present.with_tuning_of(state.choices) != self._present:
            self.past.append(self._present)
            self.future.clear()
            self._present = state.choices
        self.history_changed.emit()

    def _travel(self, source: list[Choices], target: list[Choices]) -> None:
        self._record()
        if source and not self._held:
            target.append(self._present)
            self._present = source.pop()
            self._state.choose(self._state.choices.with_tuning_of(self._present))
            self.history_changed.emit()
