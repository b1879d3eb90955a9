"""The window, driven by mouse and key events."""

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog

from srengine import Scorer, reconstruct

LEFT, MIDDLE = Qt.MouseButton.LeftButton, Qt.MouseButton.MiddleButton
PLAIN, CONTROL = Qt.KeyboardModifier.NoModifier, Qt.KeyboardModifier.ControlModifier


def drop(window, path):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path)])
    for kind, point in ((QDragEnterEvent, QPoint), (QDropEvent, QPointF)):
        event = kind(point(700, 300), Qt.DropAction.CopyAction, data, LEFT, PLAIN)
        QApplication.sendEvent(window.windowHandle(), event)


def test_six_panels_show_the_engines_results_with_their_scores(untuned, user):
    assert user.titles() == ["Original", "LR", "Bicubic", "ASDS", "Yang", "Proposed"]
    trial = untuned.state.trial
    for name in untuned.state.choices.methods:
        expected = reconstruct(trial.low, name, trial.degradation)
        score, panel = Scorer(trial.truth, border=3)(expected), untuned.grid.panels[name]
        assert np.array_equal(panel.canvas.item.image, expected)
        assert panel.caption.text() == f"{score.psnr:.2f} dB   SSIM {score.ssim:.4f}"


def test_a_parameter_dims_and_reruns_only_its_method_with_live_scores(window, user, settle):
    changes, panel = [], window.grid.panels["amdl"]
    window.state.result_changed.connect(lambda name: changes.append((name, panel.caption.text())))
    user.type_into(window.settings.forms["amdl"].editors["iterations"], "30")
    assert panel.canvas.item.opacity() < 1 == window.grid.panels["asds"].canvas.item.opacity()
    settle(window)
    assert {name for name, _ in changes} == {"amdl"}
    assert len({caption for _, caption in changes}) > 2
    assert panel.canvas.item.opacity() == 1
    trial = window.state.trial
    expected = reconstruct(trial.low, "amdl", trial.degradation, iterations=30)
    assert np.array_equal(panel.canvas.item.image, expected)


def test_reset_cancels_a_long_run_and_brings_back_the_first_result(untuned, user, qtbot, settle):
    first, form = untuned.grid.panels["amdl"].canvas.item.image, untuned.settings.forms["amdl"]
    user.type_into(form.editors["tolerance"], "0")
    user.type_into(form.editors["iterations"], "5000")
    qtbot.waitUntil(lambda: not untuned.state.results["amdl"].outdated)
    QTest.mouseClick(untuned.settings.reset_parameters, LEFT)
    settle(untuned)
    assert form.editors["iterations"].text() == str(form.defaults.iterations)
    assert np.array_equal(untuned.grid.panels["amdl"].canvas.item.image, first)


def test_small_numbers_are_kept_and_arrow_keys_step(window, user):
    editors = window.settings.forms["amdl"].editors
    user.type_into(editors["tolerance"], "1e-4")
    QTest.keyClick(editors["clusters"], Qt.Key.Key_Up)
    parameters = window.state.parameters["amdl"]
    assert (parameters.tolerance, parameters.clusters) == (1e-4, 65)


def test_scrolling_over_the_form_changes_no_value(window, user):
    user.turn_wheel(window.settings.forms["amdl"].editors["stride"], 1, (5, 5))
    assert not window.state.busy


def test_a_value_out_of_bounds_gets_a_sentence_and_changes_nothing(window, user):
    editor = window.settings.forms["amdl"].editors["stride"]
    user.type_into(editor, "99")
    assert window.banner.isVisible()
    assert window.banner.message.text() == "Stride must be a whole number from 1 to 3, not 99."
    assert (editor.text(), window.state.busy) == ("2", False)


def test_a_protocol_sets_the_degradation_and_its_noise_follows_the_image(window, settle):
    window.settings.acquisition.protocol.setFocus()
    QTest.keyClick(window.settings.acquisition.protocol, Qt.Key.Key_End)
    settle(window)
    assert window.grid.panels["low"].canvas.item.image.shape == (128, 128)
    assert window.state.degradation.noise == pytest.approx(5 * 215 / 255, rel=1e-3)
    QTest.keyClick(window, Qt.Key.Key_4, CONTROL)
    settle(window)
    assert window.settings.acquisition.simulated.editors["noise"].text() == "5"
    assert window.grid.panels["amdl"].canvas.item.image.shape == (512, 512, 3)
    window.settings.acquisition.simulated.editors["scale"].setFocus()
    QTest.keyClick(window.settings.acquisition.simulated.editors["scale"], Qt.Key.Key_Down)
    assert window.settings.acquisition.protocol.currentIndex() == -1


def test_unticking_a_method_removes_its_panel(window, user):
    QTest.keyClick(window.settings.switches["yang"], Qt.Key.Key_Space)
    assert "Yang" not in user.titles()
    assert len(user.fields()) == 1


def test_zoom_keeps_the_point_under_the_cursor_in_all_panels(window, user):
    canvas, cursor = window.grid.panels["low"].canvas, QPointF(80, 230)
    before, width = canvas.item.mapFromScene(cursor), canvas.item.sceneBoundingRect().width()
    user.turn_wheel(canvas, 5, cursor.toTuple())
    assert (canvas.item.mapFromScene(cursor) - before).manhattanLength() < 0.4
    [field] = user.fields()
    assert field[2] == pytest.approx(width * 1.25**5)


def test_pan_actual_pixels_and_fit(window, user):
    [fitted] = user.fields()
    user.drag(user.canvas("asds"), (100, 100), (130, 80), MIDDLE)
    [moved] = user.fields()
    assert np.subtract(moved, fitted) == pytest.approx([30, -20, 0, 0])
    QTest.keyClick(window, Qt.Key.Key_A)
    [actual] = user.fields()
    assert actual[2] * window.devicePixelRatioF() == pytest.approx(255)
    QTest.keyClick(window, Qt.Key.Key_F)
    assert user.fields() == {fitted}


def test_pixels_are_drawn_unsmoothed(window, user):
    canvas = window.grid.panels["low"].canvas
    user.press("T", "C")
    user.turn_wheel(canvas, 12, (170, 120))
    picture = canvas.grab().toImage()
    across = canvas.width() / (3 * window.view.camera.zoom)
    assert 1 < len({picture.pixel(x, 100) for x in range(picture.width())}) <= across + 2


def test_one_window_and_level_for_all(window, user):
    def levels():
        [(low, high)] = {tuple(panel.canvas.item.getLevels()) for panel in user.panels().values()}
        return low, high

    user.drag(user.canvas("yang"), (100, 100), (40, 120))
    assert levels()[0] > 0
    assert levels()[1] - levels()[0] < 200
    QTest.keyClick(window, Qt.Key.Key_0)
    assert levels() == (0, 215)


def test_a_file_opens_by_drop_and_by_menu(window, settle, tmp_path, brain, monkeypatch):
    for name, image in {"ä dropped.png": brain, "chosen.png": brain.T}.items():
        Image.fromarray(image.astype(np.uint8)).save(tmp_path / name)
    drop(window, tmp_path / "ä dropped.png")
    settle(window)
    assert np.array_equal(window.grid.panels["original"].canvas.item.image, brain)
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([tmp_path / "chosen.png"], ""))
    QTest.keyClick(window, Qt.Key.Key_O, CONTROL)
    settle(window)
    assert window.grid.panels["amdl"].canvas.item.image.shape == brain.T.shape


def test_a_dropped_network_gets_a_panel_that_a_project_keeps(
    window, new_window, user, settle, network, tmp_path, qtbot
):
    drop(window, network(name="first.onnx"))
    drop(window, network("y = Identity(x)", name="second.onnx"))
    window.state.set_degradation(window.state.degradation.replace(scale=2))
    settle(window)
    assert user.titles()[-2:] == ["Own network", "first.onnx"]
    results = window.state.complete().results
    repeated = window.state.trial.low.repeat(2, axis=0).repeat(2, axis=1)
    assert np.allclose(results["first.onnx"].image, repeated, atol=1e-3)
    assert np.allclose(results["Own network"].image, results["Bicubic"].image, atol=1e-3)

    window.publishing.projects.save_to(project := tmp_path / "work.srproj")
    qtbot.waitUntil(project.exists)
    assert 'file = "first.onnx"' in project.read_text("utf-8")
    (other := new_window()).open([project])
    qtbot.waitUntil(lambda: other.state.trial is not None)
    settle(other)
    assert np.array_equal(
        other.state.complete().results["first.onnx"].image, results["first.onnx"].image
    )


@pytest.mark.parametrize(("name", "cause"), [("notes.txt", "notes.txt"), ("tiny.png", "at least")])
def test_an_unusable_file_leaves_what_was_open(window, settle, tmp_path, name, cause):
    (tmp_path / "notes.txt").write_text("words")
    Image.new("L", (12, 12)).save(tmp_path / "tiny.png")
    before = window.grid.panels["amdl"].canvas.item.image
    drop(window, tmp_path / name)
    settle(window)
    assert window.banner.isVisible()
    assert cause in window.banner.message.text()
    assert window.grid.panels["amdl"].canvas.item.image is before
