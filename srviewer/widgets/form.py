"""A form for any dataclass of parameters."""

from collections.abc import Container, Sequence
from dataclasses import replace
from functools import partial
from html import escape
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QVBoxLayout, QWidget

from srengine.errors import InputError
from srengine.parameters import Parameter, Parameters
from srviewer.widgets.editors import Editor, editor_for
from srviewer.widgets.slider import ParameterSlider
from srviewer.widgets.theme import Label


class ParameterForm(QWidget):
    """Shows the values that it is given, and proposes changed ones through `edited`."""

    edited = Signal(object)
    slid = Signal(object)
    held = Signal(bool)  # a slider
    rejected = Signal(str)

    def __init__(
        self, defaults: Parameters, sliders: Container[str] = (), names: Sequence[str] = ()
    ) -> None:
        """A row for each of `names`, or else for every parameter. `sliders` get one as well."""
        super().__init__()
        self.defaults = self._values = defaults
        self.editors: dict[str, Editor] = {}
        self.sliders: dict[str, ParameterSlider] = {}
        self._hidden: Container[str] = ()
        self._labels: dict[str, Label] = {}
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(3)
        files_last = sorted(defaults.describe(), key=lambda described: described.kind is Path)
        for described in map(defaults.find, names) if names else files_last:
            label = Label(described.title)
            own = replace(described, default=getattr(defaults, described.name))
            editor = editor_for(
                own if described.choices else described, partial(self._edit, described)
            )
            digits = 9 if sliders and described.kind not in (str, Path) else 13
            digits = 20 if described.plain_text else digits
            editor.setFixedWidth(digits * self.fontMetrics().horizontalAdvance("0"))
            label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
            left = QVBoxLayout()
            left.setSpacing(0)
            left.addWidget(label)
            if described.name in sliders and described.bounds and described.default is not None:
                left.addWidget(self._add_slider(described))
            across = QHBoxLayout()
            across.addLayout(left, stretch=1)
            across.addWidget(editor)
            column.addLayout(across)
            for widget in (label, editor):
                widget.setToolTip(self._tip(described))
            self._labels[described.name], self.editors[described.name] = label, editor
        if not names:
            column.addStretch()
        self.show_values(defaults)

    def show_values(self, values: Parameters, hidden: Container[str] | None = None) -> None:
        self._values = values
        self._hidden = self._hidden if hidden is None else hidden
        for name in self.editors:
            value = getattr(values, name)
            self.editors[name].show_value(value)
            slider = self.sliders.get(name)
            if slider:
                slider.show_value(value)
            self._labels[name].set_tone(
                "muted" if value == getattr(self.defaults, name) else "accent"
            )
            for widget in filter(None, (self._labels[name], self.editors[name], slider)):
                widget.setHidden(name in self._hidden)
                widget.setEnabled(values.applies(name))

    def _add_slider(self, described: Parameter) -> ParameterSlider:
        name = described.name
        slider = self.sliders[name] = ParameterSlider(described, getattr(self.defaults, name))
        slider.slid.connect(lambda value: self.slid.emit(self._values.replace(**{name: value})))
        slider.sliderPressed.connect(lambda: self.held.emit(True))
        slider.sliderReleased.connect(lambda: self.held.emit(False))
        return slider

    def _edit(self, described: Parameter, text: str) -> None:
        try:
            self.edited.emit(self._values.replace(**{described.name: described.parse(text)}))
        except InputError as error:
            self.rejected.emit(str(error).replace(described.name, described.label, 1))
        self.show_values(self._values)

    def _tip(self, described: Parameter) -> str:
        default = described.format(getattr(self.defaults, described.name)) or "none"
        facts = f"{described.name}: {described.allowed}; default {default}"
        return f"<p>{escape(described.help)}</p><p><i>{escape(facts)}</i></p>"
