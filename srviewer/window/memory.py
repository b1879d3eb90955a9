"""What is kept between runs. A level of noise and the naming of the patient never are."""

import json
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QByteArray, QSettings

from srengine.study.choices import each_table
from srviewer.model.view import Option

if TYPE_CHECKING:
    from srviewer.window.main_window import MainWindow

FORMAT = 2
UNUSABLE = (ValueError, TypeError, LookupError, AttributeError)  # from another version, or edited


def save(window: "MainWindow", settings: QSettings) -> None:
    """Store what this window changed, and leave what another stored meanwhile."""
    own = stored = _current(window)
    settings.sync()
    with suppress(*UNUSABLE):
        theirs = json.loads(str(settings.value("choices")))
        if theirs["format"] == FORMAT:
            before = window.restored
            merged = _merged(before, own, theirs)
            merged["parameters"] = theirs["parameters"] | {
                name: _merged(
                    before.get("parameters", {}).get(name, {}),
                    changes,
                    theirs["parameters"].get(name, {}),
                )
                for name, changes in own["parameters"].items()
            }
            opened = [path for path in own["recent"] if path not in before.get("recent", [])]
            removed = set(before.get("recent", [])) - set(own["recent"])
            if theirs["recent"] != before.get("recent", []):
                kept = (path for path in theirs["recent"] if path not in removed)
                merged["recent"] = list(dict.fromkeys([*opened, *kept]))
            stored = merged
    settings.setValue("choices", json.dumps(stored))
    settings.setValue("geometry", window.saveGeometry())
    settings.setValue("docks", window.saveState())
    settings.sync()


def restore(window: "MainWindow", settings: QSettings) -> None:
    """Whatever cannot be used keeps its default. The window's place was restored earlier."""
    stored, tables, choices = {}, {}, window.state.choices
    with suppress(*UNUSABLE):
        stored = json.loads(str(settings.value("choices")))
        tables = each_table(stored if "format" in stored else _from_first_format(stored))
    for name, values in tables.items():
        with suppress(*UNUSABLE):
            choices = choices.with_table(name, values)
    window.state.choose(choices.portable())
    for name, option in _options(window).items():
        with suppress(*UNUSABLE):
            option.set(type(option.value)(stored[name]))
    with suppress(*UNUSABLE):
        window.remember([Path(path) for path in stored["recent"]])
    window.restored = _current(window)
    if isinstance(docks := settings.value("docks"), QByteArray):
        window.restoreState(docks)


def _current(window: "MainWindow") -> dict[str, Any]:
    choices = window.state.choices
    return {
        "format": FORMAT,
        **choices.without_images().portable().tables(),
        # Only the changed ones, so that better defaults reach everyone.
        "parameters": {
            name: {key: each.plain()[key] for key in choices.setting(name).changes()}
            for name, each in choices.parameters.items()
        },
        "recent": [str(path) for path in window.recent.value],
        **{name: option.value for name, option in _options(window).items()},
    }


def _merged(before: dict[str, Any], own: dict[str, Any], theirs: dict[str, Any]) -> dict[str, Any]:
    """`theirs`, with the changes that lead from `before` to `own`."""
    kept = {key: value for key, value in theirs.items() if key in own or key not in before}
    return kept | {key: own[key] for key in own if key not in before or own[key] != before[key]}


def _from_first_format(stored: dict[str, Any]) -> dict[str, Any]:
    """Migrate 0.1.0's settings, where box blur with automatic noise stood for an unknown blur."""
    tables = {**stored, "mode": "enhance" if stored.get("enhancing") else "evaluate"}
    for mode, chosen in zip(("evaluate", "enhance"), stored["degradations"], strict=True):
        table = tables[mode] = {"protocol": chosen} if isinstance(chosen, str) else dict(chosen)
        if (table.get("blur"), table.get("noise")) == ("box", None):
            table["blur"] = None
            if mode == "evaluate":
                tables["assumed"] = {"basis": "estimated"}
    return tables


def _options(window: "MainWindow") -> dict[str, Option[Any]]:
    view = window.view
    return {
        "convention": view.convention,
        "annotated": view.annotated,
        "crosshair": view.crosshair,
        "warned": window.warned,
        **view.sources,
    }
