"""A sweep as a curve or a heat map, on which every point can be clicked."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QGraphicsRectItem

from srengine.study.experiments.experiment import METRICS
from srengine.study.experiments.sweep import Sweep
from srviewer.widgets import theme

BEST = "#f0703c"  # stands out against every colour of the heat map
MOST_TICKS = 7
MOST_NUMBERS = 7, 14  # columns and rows of a heat map whose cells have room for their scores


class SweepPlot(pg.PlotWidget):  # type: ignore[misc]
    """The best point has an orange mark, and the one in use a white one."""

    picked = Signal(int)
    pointed = Signal(int)  # −1 for none

    def __init__(self) -> None:
        super().__init__(background=theme.BACKGROUND, enableMenu=False)
        self.setAccessibleName("Scores of the sweep")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setMinimumHeight(160)
        self.setMouseEnabled(False, False)
        self.hideButtons()
        self._places = np.empty((0, 2))  # of each point, in the plot's coordinates
        self._cells = False
        for side in ("left", "bottom"):
            axis = self.getAxis(side)
            axis.setPen(theme.FAINT)
            axis.setTextPen(theme.MUTED)
            axis.setStyle(maxTickLevel=1)
            axis.enableAutoSIPrefix(False)
            axis.hide()

    def show_sweep(self, sweep: Sweep, in_use: int | None) -> None:
        self.clear()
        self._cells = len(sweep.axes) == 2
        (self._draw_heat_map if self._cells else self._draw_curve)(sweep)
        for point, colour, size in ((sweep.best(), BEST, 1), (in_use, "white", 0.75)):
            if point is not None and np.isfinite(self._places[point]).all():
                self.addItem(self._mark(point, pg.mkPen(theme.BACKGROUND, width=4), size))
                self.addItem(self._mark(point, pg.mkPen(colour, width=2), size))

    def position(self, point: int) -> QPointF:
        """Where a point is drawn in the widget."""
        return QPointF(self.mapFromScene(self.getViewBox().mapViewToScene(self._at(point))))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = self._nearest(event.position())
        if point >= 0 and event.button() == Qt.MouseButton.LeftButton:
            self.picked.emit(point)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = self._nearest(event.position())
        shape = Qt.CursorShape.PointingHandCursor if point >= 0 else Qt.CursorShape.ArrowCursor
        self.viewport().setCursor(shape)
        self.pointed.emit(point)

    def leaveEvent(self, event: QEvent) -> None:
        self.pointed.emit(-1)

    def _at(self, point: int) -> QPointF:
        return QPointF(*self._places[point])

    def _nearest(self, position: QPointF) -> int:
        """On a curve, only the distance across counts, so that it takes no aim."""
        box, scene = self.getViewBox(), self.mapToScene(position.toPoint())
        if not (len(self._places) and box.sceneBoundingRect().contains(scene)):
            return -1
        offsets = self._places - box.mapSceneToView(scene).toTuple()
        return int(np.abs(offsets[:, : 1 + self._cells]).sum(axis=1).argmin())

    def _draw_curve(self, sweep: Sweep) -> None:
        [axis], scores = sweep.axes, sweep.grid(sweep.metric)
        across = np.array(axis.values if axis.numeric else range(len(scores)), float)
        across = np.log(across) if axis.logarithmic else across
        self._places = np.column_stack([across, scores])
        known = self._places[np.isfinite(scores)]
        self.plot(
            *known[known[:, 0].argsort()].T,
            pen=pg.mkPen(theme.ACCENT, width=1.5) if axis.numeric else None,
            symbol="o",
            symbolSize=6,
            symbolPen=None,
            symbolBrush=theme.ACCENT,
            antialias=True,
        )
        self._label("bottom", axis.title, [(across[n], text) for n, text in axis.ticks(MOST_TICKS)])
        self._label("left", str(METRICS[sweep.metric]), None)
        self.setXRange(across.min(), across.max(), padding=0.08 if axis.numeric else 0.3)
        heights = known[:, 1] if len(known) else np.array([0, 1])
        digits = METRICS[sweep.metric].decimals or 0
        least = 2 * 10.0**-digits  # so that rounding errors look flat
        self.setYRange(heights.min() - least, heights.max() + least, padding=0.1)

    def _draw_heat_map(self, sweep: Sweep) -> None:
        scores = sweep.grid(sweep.metric)
        self._places = np.array(list(np.ndindex(scores.shape)), float)
        known = np.isfinite(scores)
        shares = np.zeros(scores.shape)
        if known.any():
            shares[known] = (scores[known] - scores[known].min()) / (np.ptp(scores[known]) or 1)
        colours = pg.colormap.get("viridis").map(shares)
        colours[~known] = pg.mkColor(theme.FIELD).getRgb()
        image = pg.ImageItem(colours, axisOrder="col-major", levels=(0, 255))
        image.setRect(QRectF(-0.5, -0.5, *scores.shape))
        self.addItem(image)
        if np.less_equal(scores.shape, MOST_NUMBERS).all():
            for x, y in np.argwhere(known):
                ink = "black" if shares[x, y] > 0.55 else "white"
                text = METRICS[sweep.metric].format(scores[x, y]).removeprefix("0")
                number = pg.TextItem(text, ink, anchor=(0.5, 0.5))
                number.setPos(x, y)
                self.addItem(number)
        for side, axis, most in zip(("bottom", "left"), sweep.axes, MOST_NUMBERS, strict=True):
            self._label(side, axis.title, axis.ticks(most))
        self.setRange(QRectF(-0.5, -0.5, *scores.shape), padding=0.005)

    def _mark(self, point: int, pen: Any, size: float) -> Any:
        x, y = self._places[point]
        if not self._cells:
            return pg.ScatterPlotItem([x], [y], size=24 * size - 6, pen=pen, brush=None)
        side = (1 + size) / 2
        frame = QGraphicsRectItem(x - side / 2, y - side / 2, side, side)
        frame.setPen(pen)
        return frame

    def _label(self, side: str, title: str, ticks: list[Any] | None) -> None:
        axis = self.getAxis(side)
        axis.show()
        axis.setLabel(theme.tip(title), color=theme.MUTED)
        axis.setTicks(ticks and [ticks])
