"""The choices about a figure, beside a picture of what they give."""

from collections.abc import Callable, Iterator
from pathlib import Path

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QImage, QPixmap
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QGridLayout,
    QVBoxLayout,
    QWidget,
)

from srengine.errors import InputError
from srengine.study.publishing.figure import FORMATS
from srengine.study.publishing.options import FigureOptions
from srengine.study.publishing.project import Project
from srviewer.model.state import State
from srviewer.model.view import Option
from srviewer.model.worker import Job, Worker
from srviewer.widgets.files import choose_target
from srviewer.widgets.form import ParameterForm
from srviewer.widgets.theme import Label

PREVIEW = QSize(720, 440)
REGION = (
    "The insets show the selected rectangle, or else the zoomed view, or else the part of the "
    "reference with the most detail. For columns and magnification, 0 is automatic."
)


class FigureDialog(QDialog):
    chosen = Signal(Path)

    def __init__(
        self,
        state: State,
        options: Option[FigureOptions],
        take: Callable[[], Project],
        worker: Worker,
        parent: QWidget,
    ) -> None:
        """`take` gives the window's present project, with these `options` in it."""
        super().__init__(parent)
        self.setWindowTitle("Export Figure")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._state, self._options, self._take, self._worker = state, options, take, worker
        self.preview, hint = Label(), Label(REGION, "muted")
        self.preview.setFixedSize(PREVIEW)
        self.preview.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.preview.setAccessibleName("Preview")
        for label in (self.preview, hint):
            label.setWordWrap(True)
        self.form, form = ParameterForm(FigureOptions()), QVBoxLayout()
        self.form.setMinimumWidth(34 * self.fontMetrics().horizontalAdvance("0"))
        self.form.edited.connect(options.set)
        self.form.rejected.connect(hint.setText)
        self.form.edited.connect(lambda: hint.setText(REGION))
        form.addWidget(self.form, stretch=1)
        form.addWidget(hint)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        self.export = buttons.addButton("Export…", QDialogButtonBox.ButtonRole.AcceptRole)
        buttons.accepted.connect(self._choose)
        buttons.rejected.connect(self.reject)
        grid = QGridLayout(self)
        grid.addWidget(self.preview, 0, 0)
        grid.addLayout(form, 0, 1)
        grid.addWidget(buttons, 1, 0, 1, 2)
        for signal in (state.settled, options.changed):
            signal.connect(self._refresh)
        self._refresh()

    def done(self, result: int) -> None:
        for signal in (self._state.settled, self._options.changed):
            signal.disconnect(self._refresh)
        self._worker.cancel("preview")
        super().done(result)

    def _refresh(self) -> None:
        self.form.show_values(self._options.value)
        try:
            comparison, project = self._state.complete(), self._take()
        except InputError as error:
            self._refuse(str(error))
            return
        ratio = self.devicePixelRatioF()

        def work() -> Iterator[QImage]:
            picture = QImage.fromData(project.draw_figure("preview", comparison))
            fit = Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
            picture = picture.scaled(PREVIEW * ratio, *fit)
            picture.setDevicePixelRatio(ratio)
            yield picture

        if self.preview.pixmap().isNull():
            self.preview.setText("Drawing…")
        self.export.setEnabled(True)
        job = Job(work, lambda picture: self.preview.setPixmap(QPixmap(picture)), self._refuse)
        self._worker.submit("preview", job)

    def _refuse(self, message: str) -> None:
        self._worker.cancel("preview")
        self.preview.setText(message)
        self.export.setEnabled(False)

    def _choose(self) -> None:
        suffixes = {f".{kind}": kind.upper() for kind in FORMATS}
        if path := choose_target(self, "Export the figure", Path("figure"), suffixes):
            self.chosen.emit(path)
            self.accept()
