"""What the two docks share: running an experiment, following it, and exporting it."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import (
    QFormLayout,
    QHBoxLayout,
    QMenu,
    QPlainTextEdit,
    QProgressBar,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from srengine.errors import InputError
from srengine.study.experiments import outputs
from srengine.study.experiments.conditions import Conditions, Scoring
from srengine.study.experiments.experiment import Experiment
from srengine.study.experiments.running import Scored, run
from srengine.study.publishing import figure
from srengine.system.words import counted
from srengine.tables.formats import FORMATS
from srengine.tables.report import Report
from srviewer.docks.experiments.source import Source
from srviewer.model.state import State
from srviewer.model.view import View
from srviewer.model.worker import Job, Worker
from srviewer.widgets import theme
from srviewer.widgets.files import choose_target
from srviewer.widgets.theme import Label, QuietButton, tip

REDRAW_MILLISECONDS = 100


class Plan(NamedTuple):
    make: Callable[[], Experiment]  # reads files, so it is for the worker
    command: Callable[[], str]  # asked late, since a sweep's metric can change after the run


class ExperimentDock(QWidget):
    """A subclass fills `form`, `buttons` and `body`, and gives `plan` and `draw`."""

    finished = Signal()  # a run or an export, however it ended

    def __init__(self, state: State, view: View, source: Source, name: str) -> None:
        super().__init__()
        self._state, self._view, self.source, self._name = state, view, source, name
        self.experiment: Experiment | None = None
        self.worker = Worker(self)
        self._plan: Plan | None = None  # of `experiment`
        self._redraw = QTimer(self, singleShot=True, interval=REDRAW_MILLISECONDS)
        self._redraw.timeout.connect(self._refresh)
        self.worker.job_ended.connect(self._end)

        self.start_button, self.export_button = QPushButton("Run"), QPushButton("Export")
        self.start_button.clicked.connect(lambda: self.cancel() if self.busy else self.start())
        self.export_button.setMenu(self._export_menu())
        self.copy_button = QuietButton("Copy command")
        self.copy_button.setToolTip(tip("The srengine command that gives the same numbers."))
        self.copy_button.clicked.connect(self.copy_command)
        self.progress = QProgressBar(textVisible=False)
        self.progress.setAccessibleName("Progress")
        self.progress.setFixedHeight(3)
        self.status = Label(tone="muted")
        self.status.setWordWrap(True)
        self.notes = QPlainTextEdit(readOnly=True)
        self.notes.setAccessibleName("Problems and protocol")
        self.notes.setStyleSheet(f"border: none; background: transparent; color: {theme.MUTED};")
        self.notes.setFixedHeight(5 * self.fontMetrics().lineSpacing() + 8)
        self.notes.setFocusPolicy(Qt.FocusPolicy.ClickFocus)

        self.form, self.buttons, self.body = QFormLayout(), QHBoxLayout(), QVBoxLayout()
        self.form.setVerticalSpacing(4)
        self.form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self.form.addRow("Images", source)
        for button in (self.start_button, self.export_button):
            self.buttons.addWidget(button)
        self.buttons.addStretch()
        self.buttons.addWidget(self.copy_button)
        column = QVBoxLayout(self)
        column.setContentsMargins(8, 6, 8, 4)
        column.setSpacing(5)
        column.addLayout(self.form)
        column.addLayout(self.buttons)
        column.addWidget(self.progress)
        column.addWidget(self.status)
        column.addLayout(self.body, stretch=1)
        column.addWidget(self.notes)
        self._enable()

    def plan(self) -> Plan:
        """The experiment that the present choices describe."""
        raise NotImplementedError

    def draw(self, report: Report) -> None:
        raise NotImplementedError

    @property
    def busy(self) -> bool:
        return self.worker.busy

    def conditions(self) -> Conditions:
        """The conditions of Evaluate mode, whichever mode is shown."""
        scoring = Scoring(self._view.convention.value, self._view.levels.window)
        return Conditions.of(self._state.choices.evaluate, scoring)

    def start(self) -> None:
        try:
            plan = self.plan()
        except InputError as error:
            self.say(str(error), "error")
            return

        def work() -> Iterator[Experiment | Scored]:
            yield (experiment := plan.make())
            yield from run(experiment)

        def receive(item: Experiment | Scored) -> None:
            if isinstance(item, Experiment):
                self.experiment, self._plan = item, plan
                self._refresh()
            elif self.experiment:
                self.experiment.record(item)
                if not self._redraw.isActive():
                    self._redraw.start()
            self._count()

        self._submit("Reading the images…", Job(work, receive, self._fail, self._tell))

    def cancel(self) -> None:
        self.worker.cancel(self._name)
        unfinished = self.experiment and self.experiment.done < self.experiment.size
        self.say("Stopped. Run continues from here." if unfinished else "Stopped.")
        self._end()

    def export(self, kind: str, path: Path) -> None:
        """`kind` is one of the table formats, or "figure"."""
        if experiment := self.experiment:

            def work() -> Iterator[str]:
                outputs.write(experiment, {kind: path})
                several = kind == "figure" and len(experiment.figures(path)) > 1
                beside = ", and the other images' beside it" if several else ""
                yield f"Wrote {path.name}{beside}."

            self._submit(f"Writing {path.name}…", Job(work, self.say, self._fail, self._tell))

    def copy_command(self) -> None:
        """Copy the command of the results on show, or else of what is chosen."""
        try:
            QGuiApplication.clipboard().setText((self._plan or self.plan()).command())
            self.say(f"Copied the command for these {'results' if self._plan else 'choices'}.")
        except InputError as error:
            self.say(str(error), "error")

    def say(self, message: str, tone: str = "muted") -> None:
        self.status.setText(message)
        self.status.set_tone(tone)

    def shut_down(self) -> None:
        self._redraw.stop()
        self.worker.shut_down()

    def _submit(self, activity: str, job: Job) -> None:
        self.worker.submit(self._name, job)
        self.say(activity, "working")
        self._enable()

    def _fail(self, message: str) -> None:
        self.say(message, "error")

    def _tell(self, activity: str, share_done: float) -> None:
        self.say(f"{activity}…", "working")

    def _count(self) -> None:
        assert self.experiment
        done, size = self.experiment.done, self.experiment.size
        self.progress.setRange(0, size)
        self.progress.setValue(done)
        if done < size:
            self.say(f"{done} of {size} runs", "working")
        elif count := len(self.experiment.problems()):
            tone = "working" if self.experiment.counted() else "error"
            self.say(f"Finished, with {counted(count, 'problem')} listed below.", tone)
        else:
            self.say(f"Finished {counted(size, 'run')}.")

    def _end(self) -> None:
        if not self.busy:
            self.progress.reset()
            self._refresh()
            self._enable()
            self.finished.emit()

    def _enable(self) -> None:
        self.start_button.setText("Cancel" if self.busy else "Run")
        self.export_button.setEnabled(bool(self.experiment) and not self.busy)

    def _refresh(self) -> None:
        """The longer that takes, the more rarely it is done."""
        self._redraw.stop()
        if not self.experiment:
            return
        started = time.perf_counter()
        self.draw(report := self.experiment.report())
        facts = [f"{name}: {fact}" for name, fact in report.protocol.items()]
        scrolled = self.notes.verticalScrollBar().value()
        self.notes.setPlainText("\n".join([*report.problems, *facts]))
        self.notes.verticalScrollBar().setValue(scrolled)
        spent = round(1000 * (time.perf_counter() - started))
        self._redraw.setInterval(max(REDRAW_MILLISECONDS, 10 * spent))

    def _export_menu(self) -> QMenu:
        menu = QMenu(self)
        for kind, (title, suffix, _) in FORMATS.items():
            menu.addAction(f"Table as {title}…", partial(self._choose_target, kind, suffix))
        menu.addSeparator()
        for name in figure.FORMATS:
            choose = partial(self._choose_target, "figure", f".{name}")
            menu.addAction(f"Figure as {name.upper()}…", choose)
        return menu

    def _choose_target(self, kind: str, suffix: str) -> None:
        formats = {suffix: suffix[1:].upper()}
        if path := choose_target(self, "Export as", self._name + suffix, formats):
            self.export(kind, path)
