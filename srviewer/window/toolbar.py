"""The mode, the tools, the maps and the way of scoring: the menus' main items, always in sight."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QComboBox, QToolBar

from srengine.display.maps import Map
from srengine.study.conventions import Convention
from srengine.study.rois import Kind
from srviewer.model.state import State
from srviewer.model.view import View
from srviewer.widgets.theme import Label, tip
from srviewer.window.menus import MODES

CONVENTIONS = {
    Convention.PAPERS: "The whole image, over the full range of its values.",
    Convention.WINDOW: "The whole image, clipped to the window and level on display.",
    Convention.BODY: "Within the skin, without the air around it or padding, over its own range.",
}


class ToolBar(QToolBar):
    def __init__(self, state: State, view: View, actions: Mapping[str, QAction]) -> None:
        super().__init__("Tools", movable=False)
        self.setObjectName("tools")
        self.toggleViewAction().setVisible(False)
        for group in (MODES, ("Pointer", *Kind), (*Map, "Wipe")):
            for text in group:
                self.addAction(actions[text])
                if button := self.widgetForAction(actions[text]):
                    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
                    button.setObjectName("mode" if text in MODES else "")
            self.addSeparator()

        self.convention = QComboBox()
        self.convention.setAccessibleName("Score on")
        for row, (convention, meaning) in enumerate(CONVENTIONS.items()):
            self.convention.addItem(convention)
            self.convention.setItemData(row, tip(meaning), Qt.ItemDataRole.ToolTipRole)
        self.convention.textActivated.connect(lambda text: view.convention.set(Convention(text)))
        scoring = [self.addWidget(part) for part in (Label("Score on  ", "muted"), self.convention)]

        def refresh() -> None:
            self.convention.setCurrentText(view.convention.value)
            for part in scoring:
                part.setVisible(not state.enhancing)

        view.convention.changed.connect(refresh)
        state.choices_changed.connect(refresh)
