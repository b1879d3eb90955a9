"""The list of pinned settings and supplied images."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from srengine.study.entries import Setting
from srviewer.model.state import State
from srviewer.widgets.theme import Label, Line, QuietButton, tip

PAIR = "pair"


class Row(QWidget):
    def __init__(self, title: str, actions: dict[str, Callable[[], None]]) -> None:
        super().__init__()
        self.title, self.remark = Line(), Label(tone="working")
        self.title.setText(title)
        self.title.setToolTip(tip(title))
        self.remark.setWordWrap(True)
        self.remark.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.buttons = {text: QuietButton(text) for text in actions}
        column, across = QVBoxLayout(self), QHBoxLayout()
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        across.addWidget(self.title, stretch=1)
        for text, button in self.buttons.items():
            button.setAccessibleName(f"{text} {title}")
            button.clicked.connect(lambda _, act=actions[text]: act())
            across.addWidget(button)
        column.addLayout(across)
        column.addWidget(self.remark)


class Extras(QWidget):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self.rows: dict[str, Row] = {}
        self._listed: dict[str, object] = {}
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(0, 0, 0, 0)
        self._column.setSpacing(0)
        for signal in (state.choices_changed, state.trial_changed, state.result_changed):
            signal.connect(self._refresh)

    def _refresh(self) -> None:
        state = self._state
        extras, pair = state.choices.extras, state.choices.evaluate.pair
        wanted: dict[str, object] = {**extras, PAIR: pair} if pair else {**extras}
        if wanted != self._listed:
            self._listed = wanted
            for row in self.rows.values():
                row.hide()
                row.deleteLater()
            self.rows = {name: self._row(name) for name in wanted}
            for row in self.rows.values():
                self._column.addWidget(row)
        for name, row in self.rows.items():
            judged = state.trial if name == PAIR else state.results[name].outcome
            row.remark.setText(judged.remark if judged else "")
            row.remark.setVisible(bool(row.remark.text()))

    def _row(self, name: str) -> Row:
        state = self._state
        if name == PAIR and (pair := state.choices.evaluate.pair):
            return Row(f"LR: {pair.title}", {"Remove": partial(state.set_pair, None)})
        entry, actions = state.choices.extras[name], {}
        if isinstance(entry, Setting):
            actions["Use"] = partial(state.set_parameters, entry.method, entry.parameters)
        return Row(entry.title, {**actions, "Remove": partial(state.remove_extra, name)})
