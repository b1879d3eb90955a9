"""What is remembered, what is exported, and what a keyboard and a screen reader need."""

import json
import shutil
from collections import Counter

import numpy as np
import pytest
from PySide6.QtCore import QSettings, QSize, Qt
from PySide6.QtGui import QAccessible, QAction
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QComboBox,
    QFileDialog,
    QSlider,
    QWidget,
)

from srengine import Degradation, estimate, read, reconstruct
from srengine.learning.store import SHIPPED
from srviewer.app import starting
from srviewer.dialogs.export import ExportDialog
from srviewer.window import memory


@pytest.fixture
def settings(tmp_path):
    return QSettings(str(tmp_path / "settings.ini"), QSettings.Format.IniFormat)


def test_the_empty_window_says_what_to_do(empty, user, settle, scan, monkeypatch):
    assert empty.welcome.isVisible()
    keys = [action.shortcut().toString() for action in empty.findChildren(QAction)]
    user.press(*(key for key in keys if key and "Ctrl" not in key))  # none may need an image
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(scan))
    user.click(empty.welcome.findChildren(QAbstractButton)[1])
    settle(empty)
    assert (empty.welcome.isVisible(), empty.state.series.modality) == (False, "CT")
    user.press("Ctrl+W")
    assert empty.welcome.isVisible()


def test_settings_layout_and_recent_files_are_kept(room, user, settle, new_window, settings, scan):
    user.press("F6", "F7", "T", "Alt+5", "Ctrl+Shift+P", "F3")
    room.state.set_degradation(Degradation(scale=4))
    room.resize(780, 740)
    settle(room)
    memory.save(room, settings)
    later = new_window()
    later.resize(900, 600)
    starting.show_in_place(later, settings)
    memory.restore(later, settings)
    assert later.size() != QSize(900, 600)
    assert later.state.choices == room.state.choices
    assert later.height() == room.height()
    assert later.docks["Series"].isHidden()
    assert later.tools.convention.currentText() == "Body only"
    assert (later.view.annotated.value, later.view.identified.value) == (False, False)
    later.menus.recent.actions()[0].trigger()
    settle(later)
    assert later.state.study.paths == [scan]


@pytest.mark.parametrize(
    "choices", ["{", "[]", '{"degradations": ["gone", {"scale": 9}], "convention": 3, "recent": 1}']
)
def test_unusable_settings_fall_back_to_the_defaults(empty, settings, choices):
    before = empty.state.choices
    settings.setValue("choices", choices)
    settings.setValue("geometry", "words")
    starting.show_in_place(empty, settings)
    memory.restore(empty, settings)
    assert empty.isMaximized()
    assert empty.state.choices == before


@pytest.mark.parametrize(("noise", "blur"), [(None, None), (12.0, "box")])
def test_the_first_releases_unknown_acquisition_becomes_estimated(empty, settings, noise, blur):
    old = {"scale": 3, "blur": "box", "sigma": 1.6, "noise": noise, "seed": 0}
    stored = {
        "enhancing": True,
        "degradations": ["MCA paper, noisy", old],
        "methods": ["bicubic", "mca"],
        "parameters": {"mca": {"stride": 1}, "gone": {}},
    }
    settings.setValue("choices", json.dumps(stored))
    memory.restore(empty, settings)
    choices = empty.state.choices
    assert choices.setup.degradation == Degradation(scale=3, blur=blur)
    assert (choices.evaluate.protocol, choices.methods) == ("MCA paper, noisy", ("bicubic", "mca"))
    assert choices.parameters["mca"].stride == 1


def test_enhancing_adds_the_network_unless_the_panels_were_chosen(empty):
    paper = empty.state.choices.methods
    empty.menus.actions["Enhance"].trigger()
    assert empty.state.choices.methods == (*paper, "unrolled")
    empty.menus.actions["Evaluate"].trigger()
    assert empty.state.choices.methods == paper
    empty.state.show_method("yang", False)
    empty.menus.actions["Enhance"].trigger()
    assert empty.state.choices.methods == ("bicubic", "asds", "amdl")


def test_a_chosen_box_is_remembered_and_a_level_of_noise_is_not(empty, new_window, settings):
    empty.menus.actions["Enhance"].trigger()
    for noise in (None, 20):
        empty.state.assume({"blur": "box", "noise": noise})
        memory.save(empty, settings)
        memory.restore(later := new_window(), settings)
        assert later.state.assumption == Degradation(blur="box")


def test_controls_have_names_and_take_the_keyboard(room, user):
    user.press("W", "F9")
    kinds = QAbstractButton, QAbstractItemView, QAbstractSpinBox, QComboBox, QSlider
    controls = [w for w in room.findChildren(QWidget) if w.isVisible() and isinstance(w, kinds)]
    assert len(controls) > 40
    for control in controls:
        assert QAccessible.queryAccessibleInterface(control).text(QAccessible.Text.Name), control
        assert control.focusPolicy() & Qt.FocusPolicy.TabFocus, control
    keys = Counter(key.toString() for a in room.findChildren(QAction) for key in a.shortcuts())
    assert set(keys.values()) == {1}


def test_a_dictionary_trained_again_under_its_name_is_read_again(room, settle, tmp_path):
    state, path = room.state, tmp_path / "mine.npz"
    shutil.copy(SHIPPED / "asds-patch_size=6.npz", path)
    shipped = state.parameters["asds"]
    state.set_parameters("asds", shipped.replace(dictionary=str(path)))
    settle(room)
    assert state.results["asds"].final
    path.write_text("another dictionary")
    for parameters in (shipped, shipped.replace(dictionary=str(path))):
        state.set_parameters("asds", parameters)
    settle(room)
    assert "mine.npz" in room.grid.panels["asds"].notice.text()


@pytest.fixture
def export(room, user, monkeypatch, tmp_path):
    def start(method):
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "out"), ""))
        user.press("Ctrl+E")
        dialog = room.findChild(ExportDialog)
        dialog.method.setCurrentText(method)
        dialog.buttons.buttons()[0].click()
        return tmp_path / "out"

    return start


def test_export_writes_every_slice_enlarged(room, export, settle, volume):
    folder = export("Yang")
    settle(room)
    assert room.status.export.label.text() == "Exported 7 slices"
    [series] = read(folder)
    assert series.spacing == (0.5, 0.25)
    expected = reconstruct(volume[5], "yang", estimate(room.state.series, 2))
    assert np.abs(series.pixels[5] - expected).max() <= 1


def test_a_cancelled_export_leaves_nothing(room, user, export, qtbot, tmp_path):
    endless = room.state.parameters["amdl"].replace(iterations=5000, tolerance=0)
    room.state.set_parameters("amdl", endless)
    export("Proposed")
    qtbot.waitUntil(lambda: "slice 1 of 7" in room.status.export.label.text(), timeout=60_000)
    user.click(room.status.export.cancel)
    assert room.status.export.label.text() == "Export cancelled"
    room.close()
    assert [path.name for path in tmp_path.iterdir()] == ["scan"]


def test_two_windows_keep_each_others_settings(new_window, settings, tmp_path):
    first, second, third = new_window(), new_window(), new_window()
    for window, changes in ((first, {"iterations": 7}), (second, {"neighbours": 5})):
        memory.restore(window, settings)
        window.state.set_parameters("asds", window.state.parameters["asds"].replace(**changes))
        window.remember([tmp_path / next(iter(changes))])
    first.state.set_degradation(Degradation(scale=4))
    second.view.crosshair.set(False)
    for window in (first, second):
        memory.save(window, settings)
    memory.restore(third, settings)
    asds = third.state.parameters["asds"]
    assert (asds.iterations, asds.neighbours, third.state.degradation.scale) == (7, 5, 4)
    assert not third.view.crosshair.value
    assert [path.name for path in third.recent.value] == ["neighbours", "iterations"]
