"""The list of a method's presets, from which the user's own are also saved and deleted."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QInputDialog, QMessageBox

from srengine.errors import InputError
from srengine.parameters import Parameters
from srengine.study import presets

SAVE, DELETE = "Save as preset…", "Delete this preset"


class PresetList(QComboBox):
    chosen = Signal(object)
    rejected = Signal(str)

    def __init__(self) -> None:
        super().__init__(placeholderText="Custom")
        self.setAccessibleName("Preset")
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self._method, self._parameters, self._name = "", Parameters(), ""
        self._known: dict[str, Parameters] = {}
        self.activated.connect(self._act)

    def show_for(self, method: str, parameters: Parameters) -> None:
        if method != self._method:
            self._method = method
            self._read()
        self._parameters = parameters
        if self._known.get(self._name) != parameters:
            self._name = next((name for name, p in self._known.items() if p == parameters), "")
        self.clear()
        self.addItems(list(self._known))
        self.insertSeparator(self.count())
        self.addItem(SAVE, SAVE)
        if self._name and self._name not in presets.built_in(method):
            self.addItem(DELETE, DELETE)
        self.setCurrentIndex(list(self._known).index(self._name) if self._name else -1)

    def _read(self) -> None:
        try:
            self._known = presets.presets(self._method)
        except InputError as error:
            self._known = presets.built_in(self._method)
            self.rejected.emit(str(error))

    def _act(self, row: int) -> None:
        try:
            if self.itemData(row) == SAVE:
                self._save()
            elif self.itemData(row) == DELETE:
                presets.delete(self._method, self._name)
            else:
                self._name = self.itemText(row)
                self.chosen.emit(self._known[self._name])
        except InputError as error:
            self.rejected.emit(str(error))
        self._read()
        self.show_for(self._method, self._parameters)

    def _save(self) -> None:
        name, accepted = QInputDialog.getText(self, "Save Preset", "Name")
        name = name.strip()
        taken = name in presets.presets(self._method).keys() - presets.built_in(self._method)
        if accepted and taken:
            answer = QMessageBox.question(self, "Save Preset", "Replace the preset of that name?")
            accepted = answer == QMessageBox.StandardButton.Yes
        if accepted:
            presets.save(self._method, name, self._parameters)
            self._name = name
