"""Writing an enhanced series: the dialog that asks how, and the job that does it."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QWidget,
)

from srengine.degradation import Degradation
from srengine.errors import InputError
from srengine.io import Derivation, Series
from srengine.io.dicom.deidentification import caution
from srengine.methods import METHODS, WITH_OWN
from srengine.monitor import announce
from srengine.study.exporting import export_degraded, export_enlarged
from srengine.system.words import counted
from srviewer.model.state import State
from srviewer.model.worker import Job, Worker
from srviewer.widgets.files import choose_target
from srviewer.widgets.theme import Label

FORMATS = {
    "DICOM series (a folder)": "",
    "DICOM file": ".dcm",
    "NIfTI": ".nii.gz",
    "NRRD": ".nrrd",
    "MetaImage": ".mha",
    "TIFF": ".tif",
    "PNG": ".png",
    "NumPy": ".npy",
}


class Exporter(QObject):
    """Runs an export in a thread of its own, so that the window can be used meanwhile."""

    reported = Signal(str, bool)  # what to say, and whether the export is still running
    failed = Signal(str)

    def __init__(self, spare_inputs: Callable[[Path], None]) -> None:
        super().__init__()
        self.worker, self._spare_inputs = Worker(self), spare_inputs

    def start(self, path: Path, series: Series, derivation: Derivation) -> None:
        count = len(series.pixels)

        def report(done: int) -> None:
            announce(f"Exporting slice {min(done + 1, count)} of {count}")

        self._run(path, partial(export_enlarged, path, series, derivation, report, True), count)

    def start_degraded(
        self, path: Path, series: Series, index: int, degradation: Degradation
    ) -> None:
        self._run(path, partial(export_degraded, path, series, degradation, True, index), 1)

    def cancel(self) -> None:
        self.worker.cancel("export")
        self.reported.emit("Export cancelled", False)

    def _run(self, path: Path, export: Callable[[], None], count: int) -> None:
        try:
            if not path.is_dir():
                self._spare_inputs(path)
        except InputError as error:
            self.failed.emit(str(error))
            return

        def work() -> Iterator[str]:
            export()
            yield f"Exported {counted(count, 'slice')}"

        def failed(message: str) -> None:
            self.reported.emit("", False)
            self.failed.emit(message)

        self.reported.emit("Exporting…", True)
        job = Job(
            work,
            lambda message: self.reported.emit(message, False),
            failed,
            lambda activity, _: self.reported.emit(f"{activity}…", True),
        )
        self.worker.submit("export", job)


class ExportDialog(QDialog):
    def __init__(self, state: State, series: Series, exporter: Exporter, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export Enhanced Series")
        self._state, self._series, self._exporter = state, series, exporter
        self.method, self.format = QComboBox(), QComboBox()
        for name in state.choices.methods or METHODS:
            self.method.addItem(WITH_OWN[name].title, name)
        for preferred in ("amdl", "unrolled"):  # the last of these that has a panel
            self.method.setCurrentText(METHODS[preferred].title)
        count, rows, columns = series.pixels.shape[:3]
        for title, suffix in FORMATS.items():
            if count == 1 or suffix != ".png":
                self.format.addItem(title, suffix)
        plain = ".png" if count == 1 and series.value_range else ".tif"
        self.format.setCurrentIndex(self.format.findData("" if series.frames else plain))
        self._degradation = state.assumption
        rows, columns = self._degradation.enlarged((rows, columns))
        size = f"{counted(count, 'slice')} of {columns} × {rows} pixels"
        privacy = Label("DICOM keeps the patient's details; the other formats hold none.", "muted")
        self.deidentify, warning = QCheckBox("&De-identify"), Label(caution(series), "working")
        self.deidentify.setToolTip("By DICOM's basic profile: no names, dates or original UIDs.")
        warning.setWordWrap(True)
        warning.hide()
        self.deidentify.toggled.connect(warning.setVisible)
        self.deidentify.toggled.connect(privacy.setHidden)
        self.deidentify.toggled.connect(self.adjustSize)
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.buttons.addButton("Export…", QDialogButtonBox.ButtonRole.AcceptRole)
        self.buttons.accepted.connect(self._choose)
        self.buttons.rejected.connect(self.reject)
        form = QFormLayout(self)
        form.addRow(Label(f"{size}, with the current settings."))
        form.addRow("&Method", self.method)
        form.addRow("&Format", self.format)
        form.addRow("", self.deidentify)
        form.addRow(privacy)
        form.addRow(warning)
        form.addRow(self.buttons)

    def _choose(self) -> None:
        method, suffix = self.method.currentData(), self.format.currentData()
        formats = {suffix: self.format.currentText()}
        if path := choose_target(self, "Export as", f"enhanced-{method}{suffix}", formats):
            parameters = self._state.parameters[method].values()
            derivation = Derivation(
                method, self._degradation, parameters, self.deidentify.isChecked()
            )
            self._exporter.start(path, self._series, derivation)
            self.accept()
