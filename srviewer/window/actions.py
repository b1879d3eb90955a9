"""Menu items whose ticks, and whether they are enabled, follow the model."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import SignalInstance
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

from srviewer.model.view import Option
from srviewer.widgets.theme import tip


class Actions:
    def __init__(self) -> None:
        self.named: dict[str, QAction] = {}  # by their text
        self._conditions: list[tuple[QAction, Callable[[], object]]] = []

    def add(
        self,
        menu: QMenu,
        text: str,
        act: Callable[[], object],
        *keys: str,
        meaning: str = "",
        when: Callable[[], object] | None = None,
    ) -> QAction:
        action = self.named[text.replace("&", "")] = menu.addAction(text)
        action.setShortcuts([QKeySequence(key) for key in keys])
        action.triggered.connect(lambda: act())
        if meaning:
            action.setToolTip(tip(f"{meaning}\nShortcut: {keys[0]}"))
            menu.setToolTipsVisible(True)
        if when:
            self._conditions.append((action, when))
        return action

    def add_check(
        self,
        menu: QMenu,
        text: str,
        checked: Callable[..., bool],
        act: Callable[..., object],
        changed: SignalInstance,
        *keys: str,
        **details: Any,
    ) -> None:
        """An action whose tick follows the model."""
        action = self.add(menu, text, act, *keys, **details)
        action.setCheckable(True)
        action.setChecked(checked())
        for signal in (changed, action.triggered):
            signal.connect(lambda: action.setChecked(checked()))

    def add_switch(
        self, menu: QMenu, text: str, option: Option[bool], *keys: str, **details: Any
    ) -> None:
        on, flip = (lambda: option.value), (lambda: option.set(not option.value))
        self.add_check(menu, text, on, flip, option.changed, *keys, **details)

    def add_choice(
        self, menu: QMenu, text: str, option: Option[Any], value: object, key: str, **details: Any
    ) -> None:
        on, choose = (lambda: option.value == value), partial(option.set, value)
        self.add_check(menu, text, on, choose, option.changed, key, **details)

    def enable(self) -> None:
        for action, condition in self._conditions:
            action.setEnabled(bool(condition()))
