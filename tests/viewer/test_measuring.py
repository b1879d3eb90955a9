"""The probe, regions and lines."""

import os
import subprocess
import sys

import numpy as np
import pytest
from PySide6.QtGui import QGuiApplication


def on_screen(user, x, y):
    """Where a place in the 72×48 slice is drawn."""
    [(left, top, width, height)] = user.fields()
    return left + x * width / 72, top + y * height / 48


def draw(user, key, start, end):
    user.press(key)
    user.drag(user.canvas("low"), on_screen(user, *start), on_screen(user, *end))


@pytest.mark.parametrize("keys", [["F2"], ["F3"], ["H", "V"]])
def test_view_probe_and_region_agree(room, user, settle, keys):
    """The block of bone is found on the screen itself, and then probed and measured there."""
    ratio = room.devicePixelRatioF()
    assert ratio == float(os.environ.get("QT_SCALE_FACTOR", ratio))
    user.press(*keys, "T", "C", "+", "Shift+Right")
    settle(room)
    canvas = user.canvas("original")
    rows, columns = np.nonzero(user.see(canvas)[..., 0] > 250)
    left, right = columns.min() / ratio, (columns.max() + 1) / ratio
    top, bottom = rows.min() / ratio, (rows.max() + 1) / ratio
    assert (bottom - top) / (right - left) == pytest.approx(12 / 9, rel=0.03)  # in mm

    def probe(x, y, name="original"):
        user.point(canvas, (x, y))
        return float(room.grid.overlay.probe(user.canvas(name).item.picture).removesuffix(" HU"))

    for x, y, across, down in [(left, top, 2, 2), (right, bottom, -2, -2)]:
        assert probe(x + across, y + down) == 900
        assert max(probe(x - across, y + down), probe(x + across, y - down)) < 100
    for name in user.panels():
        assert probe((left + right) / 2, (top + bottom) / 2, name) == pytest.approx(900, abs=150)

    user.press("R")
    user.drag(canvas, (left, top), (right, bottom))
    settle(room)
    reference = next(iter(user.table().values()))
    assert (reference["Mean (HU)"], reference["SD (HU)"]) == ("900.0", "0.0")
    assert room.rois.selected.extent((1, 0.5))[0] == pytest.approx(12 * 9, rel=0.03)


@pytest.mark.parametrize("scaling", ["1.5", "2"])
def test_they_agree_on_a_scaled_screen(scaling):
    test = f"{__file__}::test_view_probe_and_region_agree"
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", test]
    env = os.environ | {"QT_SCALE_FACTOR": scaling}
    result = subprocess.run(command, env=env, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout


def test_a_region_is_measured_in_all_panels_and_copied_as_text(room, user, settle, volume):
    draw(user, "R", (12, 15), (48, 33))
    settle(room)
    truth, result = (user.canvas(n).item.image[15:33, 12:48] for n in ("original", "yang"))
    error = np.mean((result.clip(-1000, 900) - truth) ** 2)
    table = user.table()
    assert list(table) == user.titles()
    assert [float(cell) for cell in table["Yang"].values()][:4] == pytest.approx(
        [result.mean(), result.std(), (result - truth).mean(), 10 * np.log10(1900**2 / error)],
        abs=0.051,
    )
    user.press("Ctrl+Shift+P", "Ctrl+C")
    copied = QGuiApplication.clipboard().text()
    assert "\t".join(["Yang", *table["Yang"].values()]) in copied.splitlines()
    assert "range -1000 to 900, in the rectangle" in copied
    assert "; '=1+1" in copied
    assert not any(word in copied for word in ("Secret", "ID12345"))


def test_a_line_gives_its_length_profiles_and_edge_widths(room, user, settle):
    draw(user, "L", (51, 18), (51, 36))
    settle(room)
    assert float(room.measurements.title.text().split()[2]) == pytest.approx(18, abs=0.2)
    widths = {name: float(row["Edge width (mm)"]) for name, row in user.table().items()}
    assert widths["Original"] == pytest.approx(0.8, abs=0.15)  # a step, interpolated linearly
    assert widths["Original"] < widths["Proposed"] < widths["Bicubic"]
    curves = room.measurements.plot.getPlotItem().items
    assert (len(curves), curves[0].yData[0]) == (6, 900)


def test_figures_stay_with_their_slice_and_can_be_moved_and_deleted(room, user, settle):
    draw(user, "E", (12, 21), (30, 36))
    settle(room)
    first = user.table()
    user.press("Down")
    settle(room)
    assert (room.rois.here, user.table()) == ([], {})
    user.press("Up", "Esc")
    settle(room)
    assert user.table() == first
    user.drag(user.canvas("yang"), on_screen(user, 21, 21), on_screen(user, 51, 10.5))
    settle(room)
    assert float(user.table()["Original"]["Mean (HU)"]) > 600
    user.press("F3")
    settle(room)
    assert list(user.table()["Yang"]) == ["Mean (HU)", "SD (HU)", "Bias (HU)"]
    user.press("Del")
    assert (room.rois.here, user.table()) == ([], {})
