"""The dialog that learns a dictionary from a folder of the user's images."""

from pathlib import Path

from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QProgressBar,
    QVBoxLayout,
    QWidget,
)

from srengine.methods import METHODS
from srengine.study.training import train
from srviewer.model.state import State
from srviewer.model.worker import Job, Worker
from srviewer.widgets.files import choose_target
from srviewer.widgets.theme import Label


class TrainingDialog(QDialog):
    """Trains for the current degradation and parameters, then puts the dictionary to use."""

    def __init__(self, state: State, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Train a Dictionary")
        self.setModal(True)
        self._state = state
        self._worker: Worker | None = None
        self.method = QComboBox()
        self.method.setAccessibleName("Method to train")
        for name, method in METHODS.items():
            if method.recipe:
                self.method.addItem(method.title, name)
        purpose = Label(
            "Choose a method, then a folder of sharp images like those that you will enlarge. "
            f"It is trained for the current settings ({state.assumption.for_training()})."
        )
        self.status = Label(tone="muted")
        self.progress = QProgressBar(textVisible=False)
        self.progress.setFixedHeight(4)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.start = buttons.addButton("Choose Folder…", QDialogButtonBox.ButtonRole.AcceptRole)
        buttons.accepted.connect(self._choose)
        buttons.rejected.connect(self.reject)
        column = QVBoxLayout(self)
        for widget in (purpose, self.method, self.status, self.progress, buttons):
            column.addWidget(widget)
        for label in (purpose, self.status):
            label.setWordWrap(True)
        self.setMinimumWidth(60 * self.fontMetrics().averageCharWidth())

    def done(self, result: int) -> None:
        if self._worker:
            self._worker.shut_down()
        super().done(result)

    def _choose(self) -> None:
        if not (folder := QFileDialog.getExistingDirectory(self, "Images to learn from")):
            return
        name = self.method.currentData()
        suggestion = str(Path(folder).with_name(f"{Path(folder).name}-{name}.npz"))
        if target := choose_target(self, "Save as", suggestion, {".npz": "Dictionary"}):
            self._train(name, Path(folder), target)

    def _train(self, name: str, folder: Path, target: Path) -> None:
        degradation, parameters = self._state.assumption, self._state.parameters[name]

        def finished(count: int) -> None:
            # By way of the shipped one, so that retraining the file in use also reruns the method.
            for path in ("", str(target)):
                self._state.set_parameters(name, parameters.replace(dictionary=path))
            self._state.show_method(name, True)
            self.accept()

        self._show("Starting…", 0, running=True)
        self._worker = self._worker or Worker(self)
        job = Job(
            lambda: [train(name, [folder], target, degradation, parameters.values())],
            finished,
            lambda message: self._show(message, 0, running=False),
            lambda activity, done: self._show(f"{activity}…", done, running=True),
        )
        self._worker.submit("train", job)

    def _show(self, text: str, done: float, running: bool) -> None:
        self.status.setText(text)
        self.status.set_tone("muted" if running else "error")
        self.progress.setValue(round(100 * done))
        for control in (self.method, self.start):
            control.setEnabled(not running)
