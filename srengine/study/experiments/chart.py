"""A sweep as a curve or a heat map, for print."""

import textwrap
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from srengine.arrays import Pixels
from srengine.study.experiments.experiment import METRICS
from srengine.study.publishing.figure import format_of
from srengine.study.publishing.page import METADATA, house_style
from srengine.system.files import drafting

if TYPE_CHECKING:
    from srengine.study.experiments.sweep import Sweep

MOST_TICKS = 10
MOST_NUMBERS = 10, 20  # columns and rows of a heat map whose cells have room for their scores
LINE, BEST = "#0072b2", "#d55e00"


def write_chart(path: Path, sweep: "Sweep") -> None:
    with house_style(), drafting(path) as draft:
        figure = Figure((4.8, 3.8), dpi=300, layout="constrained")
        plot = figure.add_subplot()
        (_curve if len(sweep.axes) == 1 else _heat_map)(plot, sweep, sweep.grid(sweep.metric))
        plot.set_title(sweep.setting.title)
        plot.set_xlabel(sweep.axes[0].title)
        facts = " ".join(f"{name}: {fact}." for name, fact in sweep.report().protocol.items())
        figure.supxlabel(textwrap.fill(facts, 125), x=0.01, ha="left", size=5, color="0.35")
        figure.savefig(draft, metadata=METADATA[format_of(path)])


def _curve(plot: Axes, sweep: "Sweep", scores: Pixels) -> None:
    [axis] = sweep.axes
    places = np.array(axis.values if axis.numeric else range(len(scores)))
    order = places.argsort()
    plot.plot(places[order], scores[order], "o-" if axis.numeric else "o", color=LINE, ms=4)
    if axis.logarithmic:
        plot.set_xscale("log")
        plot.minorticks_off()
    if axis.logarithmic or not axis.numeric or axis.parameter.kind is int:
        chosen, labels = zip(*axis.ticks(MOST_TICKS), strict=True)
        plot.set_xticks(places[list(chosen)], labels)
    if (best := sweep.best()) is not None:
        label = f"Best: {sweep.variants[best].title}"
        plot.plot(places[best], scores[best], "o", ms=11, mfc="none", color=BEST, label=label)
        plot.legend(frameon=False)
    plot.set_ylabel(str(METRICS[sweep.metric]))
    plot.ticklabel_format(axis="y", useOffset=False)
    plot.grid(color="0.92")
    plot.spines[["top", "right"]].set_visible(False)


def _heat_map(plot: Axes, sweep: "Sweep", scores: Pixels) -> None:
    column = METRICS[sweep.metric]
    image = plot.imshow(scores.T, origin="lower", aspect="auto", interpolation="none")
    plot.figure.colorbar(image, label=str(column)).ax.ticklabel_format(useOffset=False)
    for side, axis in zip((plot.xaxis, plot.yaxis), sweep.axes, strict=True):
        side.set_ticks(*zip(*axis.ticks(MOST_TICKS), strict=True))
    plot.set_ylabel(sweep.axes[1].title)
    if np.less_equal(scores.shape, MOST_NUMBERS).all():
        for (x, y), score in np.ndenumerate(scores):
            ink = "black" if np.greater(image.norm(score), 0.55) else "white"
            plot.text(x, y, column.format(score), ha="center", va="center", size=6, color=ink)
    if (best := sweep.best()) is not None:
        x, y = divmod(best, scores.shape[1])
        plot.bar(x, 1, 1, y - 0.5, fill=False, edgecolor=BEST, linewidth=2, clip_on=False, zorder=3)
        plot.set(xlim=(-0.5, scores.shape[0] - 0.5), ylim=(-0.5, scores.shape[1] - 0.5))
