"""A slider over the round values of a parameter."""

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QSlider

from srengine.parameters import Parameter

STOPS = 120


def stops(described: Parameter, default: float) -> list[float]:
    """Logarithmic if the default would otherwise be squeezed against the lower end."""
    assert described.bounds
    low, high = described.bounds
    values = np.linspace(low, high, STOPS)
    if default > 0 and low >= 0 and high >= 6 * default:
        values = np.geomspace(low or default / 30, high, STOPS)
    rounded = (round(v) if described.kind is int else float(f"{v:.2g}") for v in values)
    return sorted({low, high, default, *(v for v in rounded if low <= v <= high)})


class ParameterSlider(QSlider):
    slid = Signal(float)

    def __init__(self, described: Parameter, default: float) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.stops = stops(described, default)
        self.setRange(0, len(self.stops) - 1)
        self.setPageStep(max(len(self.stops) // 10, 1))
        self.setAccessibleName(f"{described.label} slider")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.valueChanged.connect(lambda stop: self.slid.emit(self.stops[stop]))

    def show_value(self, value: float) -> None:
        if not self.isSliderDown():
            self.blockSignals(True)
            self.setValue(int(np.argmin(np.abs(np.subtract(self.stops, value)))))
            self.blockSignals(False)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # it scrolls the form
