"""Asking where a file is to go."""

from collections.abc import Mapping
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget


def choose_target(
    parent: QWidget, heading: str, suggestion: Path | str, formats: Mapping[str, str]
) -> Path | None:
    """A path that the user is willing to replace, or None.

    `formats` has a title for each suffix. A name without one gets that of the chosen format.
    """
    filters = {f"{title} (*{suffix})": suffix for suffix, title in formats.items()}
    name, chosen = QFileDialog.getSaveFileName(parent, heading, str(suggestion), ";;".join(filters))
    if not name or name.lower().endswith(tuple(formats)):
        return Path(name) if name else None
    path = Path(name + filters.get(chosen, next(iter(formats))))
    if path.exists():  # the file dialog asks only about the name as it was typed
        answer = QMessageBox.question(parent, heading, f"Replace {path.name}?")
        return path if answer == QMessageBox.StandardButton.Yes else None
    return path
