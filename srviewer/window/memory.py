"""What is kept between runs. Whether the patient is named never is."""

import json
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QByteArray, QSettings

from srengine.degradation import Degradation
from srengine.methods import METHODS
from srengine.study.protocols import PROTOCOLS
from srviewer.model.view import Option

if TYPE_CHECKING:
    from srviewer.window.main_window import MainWindow

UNUSABLE = (ValueError, TypeError, LookupError, AttributeError)  # from another version, or edited


def save(window: "MainWindow", settings: QSettings) -> None:
    state = window.state
    choices = {
        "enhancing": state.enhancing,
        "degradations": [
            chosen if isinstance(chosen, str) else chosen.values()
            for chosen in (state.degradations[False], state.degradations[True])
        ],
        "methods": state.methods,
        "parameters": {  # only the changed ones, so that better defaults reach everyone
            name: parameters.changes(METHODS[name].defaults)
            for name, parameters in state.parameters.items()
        },
        "recent": [str(path) for path in window.recent.value],
        **{name: option.value for name, option in _options(window).items()},
    }
    settings.setValue("choices", json.dumps(choices))
    settings.setValue("geometry", window.saveGeometry())
    settings.setValue("docks", window.saveState())
    settings.sync()


def restore(window: "MainWindow", settings: QSettings) -> None:
    """Whatever cannot be used keeps its default. The window's place was restored earlier."""
    state, choices = window.state, {}
    with suppress(*UNUSABLE):
        choices = json.loads(str(settings.value("choices")))
    for enhancing in (False, True):
        with suppress(*UNUSABLE):
            chosen = choices["degradations"][enhancing]
            protocol = not enhancing and chosen in list(PROTOCOLS)
            state.degradations[enhancing] = chosen if protocol else Degradation(**chosen)
    with suppress(*UNUSABLE):
        state.set_enhancing(choices["enhancing"] is True)
    for name, method in METHODS.items():
        with suppress(*UNUSABLE):
            state.show_method(name, name in choices["methods"])
            state.set_parameters(name, method.defaults.replace(**choices["parameters"][name]))
    for name, option in _options(window).items():
        with suppress(*UNUSABLE):
            option.set(type(option.value)(choices[name]))
    with suppress(*UNUSABLE):
        window.recent.set([Path(path) for path in choices["recent"]])
    state.choices_changed.emit()
    if isinstance(docks := settings.value("docks"), QByteArray):
        window.restoreState(docks)


def _options(window: "MainWindow") -> dict[str, Option[Any]]:
    view = window.view
    return {
        "convention": view.convention,
        "annotated": view.annotated,
        "crosshair": view.crosshair,
        "warned": window.warned,
        **view.sources,
    }
