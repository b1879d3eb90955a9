"""What is simulated, what is assumed and what is estimated, through the side bar."""

import threading
from dataclasses import dataclass

import numpy as np
import pydicom
import pytest
from PySide6.QtWidgets import QApplication, QFileDialog, QLabel
from scipy import special

from srengine import Degradation, Kernel, estimate, read, reconstruct
from srengine.io import SAMPLES
from srengine.parameters import Parameters, parameter
from srengine.study import trial as trials
from srengine.study.rois import Kind, Roi
from srviewer.dialogs.export import ExportDialog
from srviewer.docks.acquisition import ESTIMATE, OTHER
from srviewer.widgets.form import ParameterForm


@pytest.fixture
def bar(room):
    for method in ("yang", "amdl"):
        room.state.show_method(method, False)
    return room.settings.acquisition


def shown(form):
    return [name for name, editor in form.editors.items() if editor.isVisible()]


def result(room):
    return room.state.results["asds"].outcome.image


def test_only_the_fields_that_apply_are_shown(room, bar, user, settle):
    assert shown(bar.simulated) == ["scale", "blur", "sigma", "noise"]
    assert not (bar.overrides.isVisible() or bar.estimate.isVisible() or bar.controls.isVisible())
    room.state.set_degradation(Degradation(blur="box", noise=4))
    assert shown(bar.simulated) == ["scale", "blur", "noise", "noise_kind", "seed"]
    user.press("F3")
    settle(room)
    assert (shown(bar.simulated), list(bar.controls.sliders)) == ([], ["sharpness", "denoising"])
    assert bar.estimate.text().startswith("Estimated") and not bar.overrides.isExpanded()
    user.press("F2")
    room.state.set_degradation(Degradation(blur="gaussian", noise=4))
    bar.basis.textActivated.emit(OTHER)
    user.type_into(bar.assumed.editors["noise"], "9")
    settle(room)
    QApplication.processEvents()
    assert room.size().toTuple() == (1366, 768)


def test_evaluate_mode_can_estimate_or_guess_what_it_simulates(room, bar, user, settle):
    low, true = room.state.trial.low, room.state.degradation
    bar.basis.textActivated.emit(ESTIMATE)
    settle(room)
    assert np.array_equal(result(room), reconstruct(low, "asds", Degradation(3), iterations=2))
    bar.basis.textActivated.emit(OTHER)
    user.type_into(bar.assumed.editors["sigma"], "1")
    settle(room)
    wrong = true.replace(sigma=1)
    assert np.array_equal(result(room), reconstruct(low, "asds", wrong, iterations=2))
    assert room.state.choices.evaluate.protocol == "Proposed paper"


def test_a_series_has_one_estimate_made_off_the_windows_thread(
    room, bar, user, settle, monkeypatch
):
    threads = set()

    def watched(*arguments):
        threads.add(threading.current_thread())
        return estimate(*arguments)

    monkeypatch.setattr(trials, "estimate", watched)
    for keys in (["F3"], ["Home"]):
        user.press(*keys)
        settle(room)
        assert room.state.trial.degradation == estimate(room.state.series, 2)
    assert threads and threading.main_thread() not in threads


def test_the_sliders_change_the_result_and_a_drag_is_one_step(room, bar, user, settle, volume):
    user.press("F3")
    settle(room)
    first, slider = result(room), bar.controls.sliders["sharpness"]
    slider.setSliderDown(True)
    for stop in (30, 10, 0):
        slider.setValue(stop)
    slider.setSliderDown(False)
    settle(room)
    assert result(room) == pytest.approx(room.state.results["bicubic"].outcome.image, abs=0.01)
    room.tuner.undo()
    settle(room)
    assert np.array_equal(result(room), first)
    user.press("X")
    settle(room)
    tissue = np.s_[58:76, 44:76]  # which holds nothing but grain
    kept = np.abs(user.canvas("asds").item.image[tissue]).mean()
    bar.controls.sliders["denoising"].setValue(100)
    settle(room)
    assert np.abs(user.canvas("asds").item.image[tissue]).mean() > 2 * kept
    assert room.legend.title.text().startswith("Removed")


def test_a_level_of_noise_stays_with_its_series(room, bar, user, settle, scan):
    state = room.state
    room.open([scan, SAMPLES["Head MR"]])
    settle(room)
    user.press("F3")
    for changes in ({"noise": 30}, {"sigma": 0.8}):
        state.assume(changes)
        settle(room)
    state.set_series(state.study.series[1])
    settle(room)
    assert state.assumption == Degradation(blur="gaussian", sigma=0.8)
    state.set_series(state.study.series[0])
    settle(room)
    assert state.trial.degradation.noise == 30
    state.set_series(state.study.series[1])
    settle(room)
    while room.tuner.past:
        room.tuner.undo()
        assert state.assumption.noise is None
    state.assume({"noise": 3})
    room.open([scan])
    settle(room)
    assert not state.trial.degradation.states("noise")


def test_the_blur_comes_from_a_line_or_a_file(
    room, bar, user, qtbot, settle, tmp_path, monkeypatch
):
    edge = 50 * special.erf((np.arange(40) - 19.3) / (1.2 * 2**0.5))
    np.save(tmp_path / "edge.npy", np.tile(edge, (40, 1)))
    room.open([tmp_path / "edge.npy"])
    settle(room)
    user.press("F3")
    settle(room)
    bar.edge.click()
    assert (room.view.tool.value, "Draw a line" in room.status.currentMessage()) == (
        Kind.LINE,
        True,
    )
    ends = (room.view.camera.transform().map(x, 20.0) for x in (10.0, 30.0))
    user.drag(user.canvas("original"), *ends)
    qtbot.waitUntil(lambda: room.state.assumption.blur == "gaussian")
    assert room.state.assumption.sigma == pytest.approx(2 * 1.2, rel=0.1)
    room.rois.add(Roi(Kind.LINE, (3, 5), (3, 30)))
    bar.edge.click()
    qtbot.waitUntil(room.banner.isVisible)

    (tmp_path / "kernel.txt").write_text("1\n2\n1\n")
    monkeypatch.setattr(
        QFileDialog, "getOpenFileName", lambda *_: (str(tmp_path / "kernel.txt"), "")
    )
    bar.blur_file.click()
    qtbot.waitUntil(lambda: room.state.assumption.blur == Kernel([1, 2, 1]))
    settle(room)
    assert bar.estimate.text().startswith("Own kernel")


@pytest.mark.parametrize("mode", ["F2", "F3"])
@pytest.mark.parametrize("scale", ["1.5", "2,1"])
def test_any_ratio_is_shown_measured_previewed_and_drawn(room, bar, user, settle, mode, scale):
    state = room.state
    user.press(mode)
    user.type_into((bar.controls if state.enhancing else bar.simulated).editors["scale"], scale)
    room.rois.add(Roi(Kind.RECTANGLE, (46, 15), (56, 21)))
    room.rois.drawn.emit()
    settle(room)
    assert state.degradation.scales == {"1.5": (1.5, 1.5), "2,1": (2, 1)}[scale]
    assert len(user.fields()) == 1
    for row in user.table().values():  # the block of bone
        assert float(row["Mean (HU)"]) == pytest.approx(900, abs=60)
    previews = []
    state.result_changed.connect(lambda _: previews.append(state.results["asds"]))
    room.tuner.slide("asds", state.parameters["asds"].replace(iterations=1))
    settle(room)
    assert any(each.preview for each in previews) and state.results["asds"].final
    for name in ("Difference", "Unconfirmed", "Removed"):
        room.menus.actions[name].trigger()
        settle(room)
        assert len(user.fields()) == 1 and not room.banner.isVisible()
    figure = room.publishing.snapshots.take().draw_figure("svg", state.complete())
    assert b"Removed: contrast" in figure


def test_exports_are_what_the_window_shows(room, bar, user, settle, tmp_path, monkeypatch):
    def save_as(name):
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / name), ""))

    room.state.set_degradation(Degradation(scale=1.5, noise=9))
    settle(room)
    save_as("low.npy")
    room.export_degraded()
    settle(room)
    assert np.array_equal(np.load(tmp_path / "low.npy"), room.state.trial.low)

    user.press("F3")
    room.state.set_degradation(Degradation(scale=(2, 1.5), sharpness=0.5))
    settle(room)
    save_as("out")
    room.export()
    dialog = room.findChild(ExportDialog)
    dialog.method.setCurrentText("ASDS")
    assert any("7 slices of 108 × 96" in label.text() for label in dialog.findChildren(QLabel))
    dialog.deidentify.click()
    assert any("burnt" in each.text() and each.isVisible() for each in dialog.findChildren(QLabel))
    dialog.buttons.buttons()[0].click()
    settle(room)
    [series] = read(tmp_path / "out")
    assert series.patient.startswith("Anonymous")
    room.open([tmp_path / "out"])
    settle(room)
    assert room.grid.panels["original"].title.text() == "Processed input"
    assert room.grid.panels["original"].canvas.item.picture.processed
    room.open([tmp_path / "scan"])
    settle(room)
    assert np.abs(series.pixels[3] - result(room)).max() <= 1
    assert "estimated" in pydicom.dcmread(series.files[0]).DerivationDescription


def test_a_file_parameter_is_picked_with_its_own_filter(application, monkeypatch):
    @dataclass(frozen=True)
    class Settings(Parameters):
        weights: str = parameter("", "Weights", "", filter="Network (*.onnx)")

    form, chosen = ParameterForm(Settings()), []
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_, filter: (filter, ""))
    form.edited.connect(chosen.append)
    form.editors["weights"].activated.emit(1)
    assert chosen == [Settings("Network (*.onnx)")]
