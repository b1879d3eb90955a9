"""The dock that compares the panels' methods over a set of images."""

from functools import partial

from PySide6.QtWidgets import QTabBar

from srengine.study.experiments.command import compare_command
from srengine.study.experiments.comparison import Comparison
from srengine.tables.report import Report
from srviewer.docks.experiments.base import ExperimentDock, Plan
from srviewer.docks.experiments.source import Scope, Source
from srviewer.model.state import State
from srviewer.model.view import View
from srviewer.widgets.table import EMPTY, TableView
from srviewer.widgets.theme import Label, Line, tip

PAGES = {
    "Differences": "Paired differences",
    "PSNR": "PSNR (dB)",
    "SSIM": "SSIM",
    "Time": "Time (s)",
}
MOST_MEANS = 9  # rows that are shown without scrolling


class CompareDock(ExperimentDock):
    def __init__(self, state: State, view: View) -> None:
        super().__init__(state, view, Source(state, Scope.OPEN, takes_results=True), "comparison")
        self.methods = Label()
        self.methods.setWordWrap(True)
        self.methods.setToolTip(tip("Those that have a panel, pinned settings included."))
        self.form.addRow("Methods", self.methods)
        self.heading = Line(tone="title")
        self.means, self.details = TableView("Means"), TableView("Details")
        self.pages = QTabBar(drawBase=False)
        self.pages.setAccessibleName("Table")
        for name in PAGES:
            self.pages.addTab(name)
        self.pages.setCurrentIndex(1)
        self.pages.currentChanged.connect(self._refresh)
        for widget in (self.heading, self.means, self.pages, self.details):
            self.body.addWidget(widget, stretch=widget is self.details)
        for widget in (self.means, self.pages):
            widget.hide()
        state.choices_changed.connect(self._list_methods)
        self._list_methods()
        self.say("Run scores these methods under the degradation of Evaluate mode.")

    def plan(self) -> Plan:
        choices = self.source.selection(), self._state.choices.settings, self.conditions()
        return Plan(partial(Comparison, *choices), partial(compare_command, *choices))

    def draw(self, report: Report) -> None:
        means = next(table for table in report.tables if table.header[0] == "Method")
        others = {table.title: table for table in report.tables if table is not means}
        self.heading.setText(means.title)
        self.means.show_table(means)
        self.means.fit_height(MOST_MEANS)
        self.means.show()
        several = any(table.header[0] == "Image" for table in others.values())
        self.pages.setVisible(several)
        page = self.pages.tabText(self.pages.currentIndex()) if several else "Differences"
        self.details.show_table(others.get(PAGES[page], EMPTY))

    def _list_methods(self) -> None:
        self.methods.setText(
            ", ".join(setting.title for setting in self._state.choices.settings) or "None"
        )
