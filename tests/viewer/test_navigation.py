"""Moving through a study: slices, series, windows, and what is written on the images."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QNativeGestureEvent, QPointingDevice
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from srengine import reconstruct
from srengine.io import SAMPLES, Contents, read
from srviewer.model import scheduler, slices

KEYS = Qt.KeyboardModifier


def number(window):
    return window.state.shown.request.number


def test_wheel_and_keys_move_all_panels_one_slice_at_a_time(room, user, settle, volume):
    canvas = user.canvas("yang")
    for act, expected in [
        (lambda: user.turn_wheel(canvas, -1), 4),
        (lambda: user.press("Up", "Up"), 2),
        (lambda: [user.turn_wheel(canvas, -1 / 15) for _ in range(14)], 2),  # a trackpad
        (lambda: [user.turn_wheel(canvas, -1 / 15) for _ in range(16)], 4),
        (lambda: user.press("End", "Down"), 6),
        (lambda: user.press("Home"), 0),
    ]:
        act()
        settle(room)
        assert np.array_equal(user.canvas("original").item.image, volume[expected])
        assert room.status.slices.value() == expected
    degradation = room.state.degradation
    expected = reconstruct(degradation.apply(volume[0]), "yang", degradation)
    assert np.array_equal(canvas.item.image, expected)


def test_neighbours_are_ready_ahead_and_a_far_slice_comes_with_bicubic(room, user, qtbot):
    qtbot.waitUntil(lambda: room.state.idle, timeout=60_000)
    user.press("Down")
    assert (number(room), room.state.busy) == (4, False)
    seen = []
    room.state.trial_changed.connect(lambda: seen.append(dict(room.state.results)))
    with qtbot.waitSignal(room.state.trial_changed):
        user.press("Home")
    assert [name for name, result in seen[0].items() if result.outcome] == ["bicubic"]


def test_the_cache_keeps_to_its_budget(new_window, settle, scan, volume, monkeypatch):
    budget = 12 * volume[0].astype(np.float32).nbytes  # less than the results of all slices
    monkeypatch.setattr(scheduler, "CACHE_BYTES", budget)
    window = new_window()
    window.open([scan])
    settle(window)
    for number in range(7):
        window.state.set_slice(number)
        settle(window)
        assert (
            0 < sum(kept.image.nbytes for kept in window.state.scheduler.cache.values()) <= budget
        )


def test_a_damaged_slice_is_marked_and_the_others_stay_usable(room, user, settle, scan, volume):
    room.open([scan])
    settle(room)
    (scan / "0.dcm").write_bytes((scan / "0.dcm").read_bytes()[:-3000])
    user.press("Home")
    settle(room)
    assert all(panel.canvas.item.image is None for panel in user.panels().values())
    assert "0.dcm" in room.grid.panels["original"].notice.text()
    user.press("Down")
    settle(room)
    assert np.array_equal(user.canvas("original").item.image, volume[1])
    assert not room.grid.panels["original"].notice.isVisible()


def test_series_are_listed_with_thumbnails_and_keep_their_place(room, user, settle, scan):
    room.open([scan, SAMPLES["Head MR"]])
    settle(room)
    items = [room.series.item(row) for row in range(room.series.count())]
    assert [item.text().split("\n")[0] for item in items] == ["=1+1 <b>chest</b>", "Head MR"]
    assert "&lt;b&gt;" in items[0].toolTip()
    for item in items:
        thumbnail = item.icon().pixmap(44).toImage()
        assert len({thumbnail.pixel(x, 22) for x in range(44)}) > 3
    user.press("Down", "4")
    user.click(room.series.viewport(), room.series.visualItemRect(items[1]).center())
    settle(room)
    assert room.state.series.name == "Head MR"
    assert room.view.levels.window == (0, 215)
    user.point(user.canvas("low"), (40, 40))
    user.press("PgUp")
    settle(room)
    assert (room.state.series.modality, number(room), room.series.currentRow()) == ("CT", 4, 0)
    assert room.view.levels.window == (0, 80)


def test_ct_windows_and_inversion(room, user, settle):
    windows = {"1": (400, 40), "2": (1500, -600), "3": (2500, 480), "4": (80, 40), "5": (150, 90)}
    for key, (width, level) in windows.items():
        user.press(key)
        for panel in user.panels().values():
            assert tuple(panel.canvas.item.getLevels()) == (level - width / 2, level + width / 2)
    user.press("0", "T")
    assert room.view.levels.window == pytest.approx((-700, 900), abs=1)
    middle = np.s_[120:200, 140:220]
    before = user.see(user.canvas("original"))[middle]
    user.press("I")
    assert np.abs(user.see(user.canvas("original"))[middle] + before - 255).max() <= 2


def test_presets_leave_an_mr_alone(window, user):
    user.press("2")
    assert window.view.levels.window == (0, 215)


def test_the_files_own_curve_holds_until_a_window_is_chosen(room, user, settle, scan, monkeypatch):
    curved = replace(read(scan)[0], voi_lut=lambda values: np.where(values > 500, 0.25, 0.75))
    monkeypatch.setattr(slices, "read", lambda _: Contents([curved]))
    room.open([scan])
    settle(room)
    user.press("T")
    for keys, greys in [((), {64, 191}), (("4",), None), (("0",), {64, 191})]:
        user.press(*keys)
        seen = set(user.see(user.canvas("original"))[100:200, 150:280].ravel())
        assert seen == greys if greys else len(seen) > 10


def test_every_way_to_pan_and_zoom(room, user):
    canvas, camera = user.canvas("asds"), room.view.camera
    [fitted], zoom = user.fields(), camera.zoom
    user.drag(canvas, (100, 100), (120, 130), modifiers=KEYS.ShiftModifier)
    assert np.subtract(*user.fields(), fitted) == pytest.approx([20, 30, 0, 0])
    user.drag(canvas, (100, 100), (100, 60), Qt.MouseButton.RightButton)
    user.turn_wheel(canvas, 2, modifiers=KEYS.ControlModifier)
    at, device = QPointF(50, 50), QPointingDevice.primaryPointingDevice()
    pinch = Qt.NativeGestureType.ZoomNativeGesture, device, 2, at, at, at, 0.1, QPointF()
    QApplication.sendEvent(canvas.viewport(), QNativeGestureEvent(*pinch))
    assert camera.zoom == pytest.approx(zoom * 1.01**40 * 1.25**2 * 1.1)
    assert (number(room), room.view.levels.level) == (3, pytest.approx(100, abs=1))


def test_left_drag_pans_a_photograph_which_can_be_inverted(empty, user, settle):
    user.press("Alt+4", "Alt+5", "Alt+7", "Ctrl+4")
    settle(empty)
    [fitted], canvas = user.fields(), user.canvas("original")
    user.drag(canvas, (100, 100), (120, 90))
    assert np.subtract(*user.fields(), fitted) == pytest.approx([20, -10, 0, 0])
    user.press("C")
    before = user.see(canvas)[150:200, 150:200]
    user.press("I")
    assert np.abs(user.see(canvas)[150:200, 150:200] + before - 255).max() <= 2


def test_a_double_click_maximises_a_panel_and_restores_it(room, user):
    before = user.fields()
    user.click(user.canvas("yang"), twice=True)
    assert user.titles() == ["Yang"]
    assert room.grid.panels["yang"].size() == room.grid.size()
    user.click(user.canvas("yang"), twice=True)
    assert (len(user.titles()), user.fields()) == (6, before)


def test_arrow_keys_belong_to_the_control_in_focus(room, user):
    room.settings.forms["amdl"].editors["iterations"].setFocus()
    user.press("Up", "1")
    assert (room.state.parameters["amdl"].iterations, number(room)) == (3, 3)
    assert room.view.levels.width > 1000


def test_corner_text_and_scale_bar(room, user):
    overlay, [field] = room.grid.overlay, user.fields()
    texts = overlay.texts(user.canvas("low").item.picture, 1)
    assert texts.top_left == "=1+1 <b>chest</b>\nSlice 4/7"
    assert texts.bottom_left.startswith(f"{field[2] / 72:.0%}  1.50 × 3.00 mm\nW 1")
    millimetres, length = overlay.scale_bar(user.canvas("low").width())
    assert length / field[2] == pytest.approx(millimetres / 36)
    assert field[3] / field[2] == pytest.approx(48 / 36)


def test_orientation_letters_follow_a_flip(room, user):
    def letters():
        picture = user.see(user.canvas("original"))
        middle = len(picture) // 2
        return picture[middle - 12 : middle + 12, :20], picture[middle - 12 : middle + 12, -20:]

    left, right = (np.count_nonzero(letter) for letter in letters())
    assert left > right > 0  # R takes more ink than L
    user.press("H")
    assert [np.count_nonzero(letter) for letter in letters()] == [right, left]


def test_the_patient_is_named_only_when_asked_for(room, user):
    picture, unnamed = user.canvas("original").item.picture, room.screenshot().toImage()
    assert "Secret" not in str(room.grid.overlay.texts(picture, 1))
    user.press("Ctrl+Shift+P")
    assert "Secret" in room.grid.overlay.texts(picture, 1).top_left
    assert room.grab().toImage() == room.screenshot(identified=True).toImage() != unnamed
    assert room.screenshot().toImage() == unnamed
    assert room.view.identified.value


def test_twenty_resizes_leave_the_view_where_it_was(room, user, random):
    user.turn_wheel(user.canvas("low"), 4, (90, 200), KEYS.ControlModifier)
    before = user.see(room.grid)
    for width, height in [*random.integers((900, 600), (2000, 1200), (19, 2)), (1366, 768)]:
        room.resize(width, height)
        QApplication.processEvents()
        assert len(user.fields()) == 1
    assert np.array_equal(user.see(room.grid), before)


def test_reset_equals_the_first_render(room, user, settle):
    first, canvas = user.see(room.grid), user.canvas("asds")
    user.drag(canvas, (100, 100), (160, 130))
    user.drag(canvas, (100, 100), (60, 150), Qt.MouseButton.MiddleButton)
    user.press("+", "V", "I", "D", "M", "W")
    QTest.mouseMove(room.windowHandle(), room.menuBar().rect().center())
    settle(room)
    user.press("Ctrl+0")
    settle(room)
    assert np.array_equal(user.see(room.grid), first)
