"""What all plots share."""

from collections.abc import Iterable
from itertools import cycle

import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPixmap

from srengine.methods import WITH_OWN
from srengine.study.entries import REFERENCE_TITLES
from srviewer.widgets import theme


def new_plot(name: str) -> pg.PlotWidget:
    plot = pg.PlotWidget(background=theme.BACKGROUND, enableMenu=False)
    plot.setAccessibleName(name)
    plot.setMouseEnabled(False, False)
    plot.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    plot.hideButtons()
    for axis in ("left", "bottom"):
        plot.getAxis(axis).setStyle(maxTickLevel=1)
    return plot


def colours(titles: Iterable[str]) -> dict[str, str]:
    """A method keeps its colour whatever else is shown."""
    fixed = ("Original", "LR", *(method.title for method in WITH_OWN.values()))
    others = (title for title in titles if title not in REFERENCE_TITLES)
    found = dict(zip(dict.fromkeys([*fixed, *others]), cycle(theme.CURVES)))
    return found | dict.fromkeys(REFERENCE_TITLES, theme.CURVES[0])


def swatch(colour: str) -> QPixmap:
    picture = QPixmap(12, 3)
    picture.fill(QColor(colour))
    return picture
