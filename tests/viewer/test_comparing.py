"""The two modes, and the ways to hold one result against another."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel

from srengine import estimate, reconstruct
from srengine.methods import METHODS


def psnr(truth, result, low, high, where=True):
    errors = (truth.clip(low, high) - result.clip(low, high))[3:-3, 3:-3]
    return 10 * np.log10((high - low) ** 2 / np.mean(errors**2, where=where))


def test_enhance_enlarges_the_scan_and_shows_agreement_but_no_score(room, user, settle, volume):
    assert not room.notice.isVisible()
    user.press("F3")
    settle(room)
    assert user.titles() == ["Acquired", "Bicubic", "ASDS", "Yang", "Proposed", "Unrolled"]
    assert len(user.fields()) == 1
    found = estimate(room.state.series, 2)
    expected = reconstruct(volume[3], "yang", found)
    assert np.array_equal(user.canvas("yang").item.image, expected)
    again = found.replace(noise=0).apply(user.canvas("bicubic").item.image)
    misfit = np.sqrt(np.mean((again - volume[3]) ** 2))
    assert room.grid.panels["bicubic"].caption.text() == f"data misfit {misfit:.2f} HU"
    texts = " ".join(label.text() for label in room.findChildren(QLabel) if label.isVisible())
    assert not any(word in texts for word in ("dB", "PSNR", "SSIM"))
    assert texts.count("not a medical device") == 1
    user.press("T")
    marks = [room.grid.overlay.texts(p.canvas.item.picture, 1)[1] for p in user.panels().values()]
    assert marks == ["", *["PROCESSED"] * 5]
    user.click(room.notice.dismiss)
    user.press("F2", "F3")
    assert not room.notice.isVisible()


def test_any_choice_of_panels_fills_the_window(room, user, settle):
    for name in METHODS:
        room.state.show_method(name, True)
    for keys, count in [
        ((), 9),
        (("Alt+9",), 8),
        (("Alt+1", "Alt+2"), 6),
        (("Alt+3", "Alt+4", "Alt+5", "Alt+6"), 2),
    ]:
        user.press(*keys)
        settle(room)
        sizes = [panel.size().toTuple() for panel in user.panels().values()]
        assert (len(sizes), len(set(sizes)), len(user.fields())) == (count, 1, 1)
        assert count * np.prod(sizes[0]) > 0.85 * np.prod(room.grid.size().toTuple())


def test_holding_space_shows_the_reference_everywhere(room, user, volume):
    before = user.see(room.grid)
    QTest.keyPress(room.windowHandle(), Qt.Key.Key_Space)
    assert set(user.titles()) == {"Original"}
    assert all(np.array_equal(p.canvas.item.image, volume[3]) for p in user.panels().values())
    QTest.keyRelease(room.windowHandle(), Qt.Key.Key_Space)
    assert np.array_equal(user.see(room.grid), before)


def test_the_wipe_shows_one_image_on_each_side_of_its_divider(room, user):
    user.press("T", "C")
    alone = {}
    for name in ("low", "amdl"):
        room.grid.toggle_maximised(name)
        alone[name] = user.see(user.canvas(name))
        room.grid.toggle_maximised()
    user.press("W")
    wipe = room.grid.wipe
    QApplication.processEvents()
    room.resize(1366, 768 + len(alone["low"]) - wipe.canvas.height())  # its header is taller
    wipe.choices[0].setFocus()
    user.press("Down")
    QApplication.processEvents()
    user.drag(wipe.canvas, (wipe.canvas.divider, 300), (600, 300))
    seen = user.see(wipe.canvas)
    for part, name, other in [(np.s_[40:, :595], "low", "amdl"), (np.s_[40:, 605:], "amdl", "low")]:
        same, mistaken = (np.mean(seen[part] == alone[each][part]) for each in (name, other))
        assert same > 0.99 > 0.8 > mistaken  # a clip may round a pixel's edge the other way


def test_difference_maps_share_one_bar_in_real_units(room, user, settle, volume):
    results = {name: user.canvas(name).item.image for name in room.state.choices.methods}
    user.press("1", "D")
    settle(room)
    assert (room.legend.low.text(), room.legend.high.text()) == ("-100 HU", "+100 HU")
    for name, result in results.items():
        item = user.canvas(name).item
        assert item.image == pytest.approx(result - volume[3], abs=1e-3)
        assert tuple(item.getLevels()) == (-100, 100)
    assert np.array_equal(user.canvas("original").item.image, volume[3])
    user.press("N")
    assert np.array_equal(user.canvas("yang").item.image, results["yang"])
    assert not room.legend.isVisible()


def test_the_ssim_map_averages_to_the_score_and_needs_an_original(room, user, settle):
    user.press("S")
    settle(room)
    mean = user.canvas("yang").item.image[8:-8, 8:-8].mean()
    assert room.grid.panels["yang"].caption.text().endswith(f"SSIM {mean:.4f}")
    user.press("F3")
    settle(room)
    user.press("S")
    assert not room.legend.isVisible()
    user.press("U")
    settle(room)
    assert "does not prove" in room.legend.toolTip()
    assert user.canvas("yang").item.image.std() > 1 > 1e3 * user.canvas("bicubic").item.image.std()


def test_each_convention_rescores_and_says_how(room, user, settle, volume):
    panel, truth = room.grid.panels["yang"], volume[3]
    result = panel.canvas.item.image
    for keys, low, high in [(("F5", "4"), 0, 80), (("1",), -160, 240), (("F4",), -1000, 900)]:
        user.press(*keys)
        settle(room)
        assert panel.caption.text().startswith(f"{psnr(truth, result, low, high):.2f} dB")
        basis = f"grey values, range {low} to {high}, whole image, 3 border pixels left out"
        assert basis in panel.caption.toolTip()
        assert basis in room.status.basis.text()
    user.press("F6")
    settle(room)
    body = truth > -500
    expected = psnr(truth, result, truth[body].min(), 900, body[3:-3, 3:-3])
    assert float(panel.caption.text().split()[0]) == pytest.approx(expected, abs=0.05)
    assert "body only" in panel.caption.toolTip()
