"""One editor for each kind of parameter."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QCheckBox,
    QComboBox,
    QFileDialog,
    QLineEdit,
    QWidget,
)

from srengine.parameters import Parameter

# Editors report text, which the form parses as the command line does.
Report = Callable[[str], None]


class NumberEditor(QAbstractSpinBox):
    """Takes any text, so that a value out of bounds gets a message rather than being changed."""

    def __init__(self, described: Parameter, report: Report) -> None:
        super().__init__()
        self._described, self._report, self._value = described, report, described.default
        self.editingFinished.connect(self._finish)
        self._show()

    def show_value(self, value: Any) -> None:
        if value != self._value:  # otherwise, leave alone what is being typed
            self._value = value
            self._show()

    def stepEnabled(self) -> QAbstractSpinBox.StepEnabledFlag:
        return self.StepEnabledFlag.StepUpEnabled | self.StepEnabledFlag.StepDownEnabled

    def stepBy(self, steps: int) -> None:
        """Whole numbers step by one. Others span orders of magnitude, and step by a fifth."""
        self._finish()
        assert self._described.bounds
        low, high = self._described.bounds
        value: float
        if isinstance(self._value, tuple):  # which axis is meant cannot be told
            return
        if isinstance(self._value, int):
            value = self._value + steps
        elif self._value:
            value = float(f"{self._value * 1.2**steps:.2g}")
        else:
            value = (self._described.default or min(high / 20, 1.0)) * steps
        self._report(self._described.format(min(max(value, low), high)))

    def _finish(self) -> None:
        if self.text() != self._described.format(self._value):
            self._report(self.text())
            self._show()

    def _show(self) -> None:
        self.lineEdit().setText(self._described.format(self._value))


class ChoiceEditor(QComboBox):
    def __init__(self, described: Parameter, report: Report) -> None:
        super().__init__()
        self._described = described
        choices = (None, *described.choices) if described.default is None else described.choices
        self.addItems([described.format(choice) for choice in choices])
        self.setPlaceholderText("own")
        self.textActivated.connect(report)

    def show_value(self, value: Any) -> None:
        self.setCurrentIndex(self.findText(self._described.format(value)))


class SwitchEditor(QCheckBox):
    def __init__(self, described: Parameter, report: Report) -> None:
        super().__init__()
        self.clicked.connect(lambda checked: report(described.format(checked)))

    def show_value(self, value: Any) -> None:
        self.setChecked(value)


class TextEditor(QLineEdit):
    def __init__(self, described: Parameter, report: Report) -> None:
        super().__init__()
        self.textChanged.connect(report)

    def show_value(self, value: Any) -> None:
        if value != self.text():  # or the cursor would jump to the end
            with QSignalBlocker(self):
                self.setText(value)


class FileEditor(QComboBox):
    def __init__(self, described: Parameter, report: Report) -> None:
        super().__init__()
        self._described, self._report, self._path = described, report, ""
        self.activated.connect(self._choose)

    def show_value(self, value: Any) -> None:
        self._path = value
        self.clear()
        self.addItems(["default", "choose…", *([Path(value).name] if value else [])])
        self.setCurrentIndex(2 if value else 0)

    def _choose(self, index: int) -> None:
        chosen = ""
        if index == 1:
            chosen, _ = QFileDialog.getOpenFileName(
                self, self._described.label, filter=self._described.filter
            )
        self._report((chosen or self._path) if index else "")


Editor = NumberEditor | ChoiceEditor | SwitchEditor | TextEditor | FileEditor


def editor_for(described: Parameter, report: Report) -> Editor:
    editor: Editor
    if described.choices:
        editor = ChoiceEditor(described, report)
    elif described.bounds:
        editor = NumberEditor(described, report)
    elif described.kind is bool:
        editor = SwitchEditor(described, report)
    else:
        editor = (FileEditor if described.kind is Path else TextEditor)(described, report)
    editor.setAccessibleName(described.label)
    editor.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
    editor.installEventFilter(_WheelGuard(editor))
    return editor


class _WheelGuard(QObject):
    """Scrolling the form must not change the values that pass under the pointer."""

    def eventFilter(self, editor: QObject, event: QEvent) -> bool:
        if (
            event.type() == QEvent.Type.Wheel
            and isinstance(editor, QWidget)
            and not editor.hasFocus()
        ):
            event.ignore()
            return True
        return False
