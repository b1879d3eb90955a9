"""Taking the assumed blur from a line across an edge, or from a file."""

from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFileDialog, QWidget

from srengine.degradation import ESTIMATES
from srengine.io.blur_file import read_blur
from srengine.study.estimation import blur_from_edge
from srengine.study.rois import Kind
from srviewer.model.annotations import Rois
from srviewer.model.state import State
from srviewer.model.view import View
from srviewer.model.worker import Job, Worker


class BlurChooser(QObject):
    prompted = Signal(str)  # what the user is to do, or nothing once that is over

    def __init__(self, state: State, view: View, rois: Rois, parent: QWidget) -> None:
        super().__init__(parent)
        self._state, self._tool, self._rois, self._parent = state, view.tool, rois, parent
        self._awaiting_line = False
        self.worker = Worker(self)
        rois.drawn.connect(self._measure_if_awaited)
        view.tool.changed.connect(self._stop_waiting)

    def from_edge(self) -> None:
        """Use the selected line, or else the next one that is drawn."""
        if not (trial := self._state.trial):
            return
        if not (line := self._rois.selected) or line.kind != Kind.LINE:
            self._tool.set(Kind.LINE)
            self._awaiting_line = True
            self.prompted.emit("Draw a line across a sharp edge.")
            return
        ends = np.divide([line.start, line.end], trial.layer(trial.low).pixel_size)
        (start, end), assumed = map(tuple, ends.tolist()), self._state.assumption

        def work() -> list[dict[str, Any]]:
            measured = blur_from_edge(trial.low, start, end, assumed)
            return [{name: getattr(measured, name) for name in ESTIMATES["blur"]}]

        self.worker.submit("blur", Job(work, self._state.assume, self._state.failed.emit))

    def from_file(self) -> None:
        if name := QFileDialog.getOpenFileName(self._parent, "A kernel or an MTF")[0]:
            job = Job(
                lambda: [{"blur": read_blur(Path(name))}],
                self._state.assume,
                self._state.failed.emit,
            )
            self.worker.submit("blur", job)

    def _measure_if_awaited(self) -> None:
        if self._awaiting_line:
            self._stop_waiting()
            self.from_edge()

    def _stop_waiting(self) -> None:
        if self._awaiting_line:
            self._awaiting_line = False
            self.prompted.emit("")
