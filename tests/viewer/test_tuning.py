import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QInputDialog

from srengine import reconstruct
from srengine.methods import METHODS
from srviewer.docks.presets import DELETE, SAVE
from srviewer.widgets.slider import stops


def fresh(state, method, parameters):
    return reconstruct(state.trial.low, method, state.degradation, **parameters.values())


def handle(slider):
    share = slider.value() / slider.maximum()
    return QPoint(round(5 + share * (slider.width() - 10)), slider.height() // 2)


def test_sliders_are_logarithmic_where_that_fits():
    amdl = METHODS["amdl"].defaults
    for described in amdl.describe():
        if described.bounds:
            values = stops(described, described.default)
            assert described.default in values
            assert (values[0], values[-1]) == described.bounds
            assert all(described.check(value) == value for value in values)
    similarity = stops(amdl.find("similarity"), 150)
    assert 40 < similarity[len(similarity) // 2] < 120  # about √(1 × 5000)
    momentum = stops(amdl.find("momentum"), 0.75)
    assert 0.35 < momentum[len(momentum) // 2] < 0.5


def test_dragging_previews_what_is_in_sight_and_ends_in_the_fresh_result(
    untuned, user, qtbot, settle
):
    state, seen = untuned.state, []
    before = state.results["amdl"].outcome.image
    untuned.view.camera.zoom_to(8)
    panel = user.panels()["amdl"]
    state.result_changed.connect(lambda _: seen.append(state.results["amdl"]))
    slider = untuned.settings.forms["amdl"].sliders["last_threshold"]
    at = handle(slider)
    QTest.mousePress(slider, Qt.MouseButton.LeftButton, pos=at)
    for step in (5, 10, 15, 20):
        QTest.mouseMove(slider, at + QPoint(step, 0))
    qtbot.waitUntil(
        lambda: any(result.outcome.image is not before for result in seen), timeout=30_000
    )

    first = next(result for result in seen if result.outcome.image is not before)
    (left, top), (right, bottom) = first.preview
    rows, columns = np.nonzero(first.outcome.image != before)
    assert (columns.min(), rows.min(), columns.max() + 1, rows.max() + 1) == (
        left,
        top,
        right,
        bottom,
    )
    corner = untuned.view.camera.place_at(QPointF())
    assert left <= corner.x() < left + 3
    assert top <= corner.y() < top + 3
    assert not first.final
    if not state.results["amdl"].final:
        assert panel.caption.text() == "Preview"
        assert "PREVIEW" in untuned.grid.overlay.texts(panel.canvas.item.picture, 1).top_right

    QTest.mouseRelease(slider, Qt.MouseButton.LeftButton, pos=at + QPoint(20, 0))
    settle(untuned)
    chosen = state.parameters["amdl"]
    assert chosen.last_threshold == slider.stops[slider.value()] > 2
    assert np.array_equal(state.results["amdl"].outcome.image, fresh(state, "amdl", chosen))
    assert "dB" in panel.caption.text()
    user.press("Ctrl+Z")  # the whole drag is one step
    assert state.parameters["amdl"] == METHODS["amdl"].defaults
    assert state.results["amdl"].outcome.image is before


def test_a_click_on_a_slider_goes_there_in_one_step(room):
    slider = room.settings.forms["amdl"].sliders["momentum"]
    QTest.mouseClick(slider, Qt.MouseButton.LeftButton, pos=slider.rect().center())
    assert room.state.parameters["amdl"].momentum == pytest.approx(0.4, abs=0.06)
    room.tuner.undo()
    assert room.state.parameters["amdl"].momentum == 0.75


def test_undo_and_redo_cover_parameters_and_the_degradation(room, user, settle):
    state, form = room.state, room.settings.forms["amdl"]
    user.type_into(form.editors["neighbours"], "9")
    user.type_into(room.settings.acquisition.simulated.editors["noise"], "4")
    settle(room)
    room.grid.setFocus()

    def now():
        return state.parameters["amdl"].neighbours, state.degradation.noise

    path = [now()]
    for key in ("Ctrl+Z", "Ctrl+Z", "Ctrl+Z", "Ctrl+Y", "Ctrl+Shift+Z"):
        user.press(key)
        path.append(now())
    assert path == [(9, 4), (9, 0), (16, 0), (16, 0), (9, 0), (9, 4)]
    assert not room.menus.actions["Redo"].isEnabled()


def test_a_pin_keeps_its_parameters_on_every_slice(room, user, settle):
    state = room.state
    state.set_parameters("amdl", METHODS["amdl"].defaults.replace(iterations=3))
    pinned = state.parameters["amdl"]
    user.press("Ctrl+P", "Ctrl+P")
    state.set_parameters("amdl", pinned.replace(iterations=1))
    state.step_slice(1)
    settle(room)
    assert user.titles()[-2:] == ["Proposed (Max_Iter=3)", "Proposed (Max_Iter=3) 2"]
    name = next(iter(state.choices.extras))
    assert np.array_equal(state.results[name].outcome.image, fresh(state, "amdl", pinned))
    user.click(room.settings.extras.rows[name].buttons["Use"])
    assert state.parameters["amdl"] == pinned
    user.click(room.settings.extras.rows[name].buttons["Remove"])
    assert user.titles()[-2:] == ["Proposed", "Proposed (Max_Iter=3) 2"]


def test_a_preset_is_saved_used_and_deleted(room, new_window, monkeypatch):
    monkeypatch.setattr(QInputDialog, "getText", lambda *_: (" <b>mine ", True))
    mine, presets = room.state.parameters["amdl"], room.settings.preset
    presets.activated.emit(presets.findData(SAVE))
    assert presets.currentText() == "<b>mine"
    later = new_window()
    presets = later.settings.preset
    presets.activated.emit(presets.findText("<b>mine"))
    assert later.state.parameters["amdl"] == mine
    presets.activated.emit(presets.findData(DELETE))
    assert presets.findText("<b>mine") == -1


def test_the_plots_show_each_iteration_and_end_on_the_panels_score(room, user, settle):
    user.press("F10")
    settle(room)
    steps, psnr = room.convergence.curves["PSNR (dB)", "amdl"].getData()
    assert list(steps) == [0, 1, 2]
    assert f"{psnr[-1]:.2f} dB" in user.panels()["amdl"].caption.text()
    assert len(set(room.convergence.curves["SSIM", "bicubic"].getData()[1])) == 1
    user.press("F3")
    settle(room)
    assert {quantity for quantity, _ in room.convergence.curves} == {"Residual"}


def test_the_look_inside_follows_the_method_being_tuned(room, user, settle):
    user.press("F11")
    products = room.products
    products.choose("Pyramid 4")
    assert products.item.image.shape == (48, 72)
    room.settings.tune("mca")
    assert "Tick this method" in products.note.text()
    room.state.show_method("mca", True)
    settle(room)
    products.choose("Texture")
    assert products.item.image.shape == (16, 24)


@pytest.fixture
def bring(room, tmp_path, qtbot, settle):
    def save_and_add(image, how=room.supplier.add_result):
        np.save(tmp_path / "net.npy", image)
        how(tmp_path / "net.npy")
        qtbot.waitUntil(lambda: not room.supplier.worker.busy)
        settle(room)

    return save_and_add


def test_another_programs_result_becomes_a_panel_of_its_slice(room, user, bring, settle):
    state, image = room.state, room.state.results["yang"].outcome.image
    bring(image)
    [name] = state.choices.extras
    assert user.titles()[-1] == "net"
    assert user.panels()[name].caption.text() == user.panels()["yang"].caption.text()
    state.step_slice(1)
    settle(room)
    assert "net" not in user.titles()
    bring(np.roll(state.trial.truth, 2, axis=1))
    remark = list(room.settings.extras.rows.values())[-1].remark.text()
    assert "2.0 pixels right and 0.0" in remark
    bring(image[1:])
    assert "72×47 pixels" in list(user.panels().values())[-1].notice.text()
    room.state.close()
    assert not state.choices.extras


def test_a_real_low_resolution_image_is_paired_with_its_slice(room, user, bring, volume, settle):
    state, low = room.state, volume[3].reshape(24, 2, 36, 2).mean(axis=(1, 3))
    bring(low[1:], room.supplier.pair)
    assert "divided by" in room.banner.message.text()
    bring(low, room.supplier.pair)
    assert np.array_equal(state.trial.low, low)
    assert set(state.trial.degradation.estimated) == {"blur", "noise"}
    assert not room.settings.acquisition.simulated.editors["scale"].isVisible()
    state.step_slice(1)
    settle(room)
    assert not state.setup.pair
    assert room.settings.acquisition.simulated.editors["scale"].isVisible()
    state.step_slice(-1)
    user.click(room.settings.extras.rows["pair"].buttons["Remove"])
    settle(room)
    assert not state.setup.pair
