import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox

from srengine import Degradation, InputError
from srengine.cli.replay import replay
from srengine.display.maps import Map
from srengine.study.conventions import Convention
from srengine.study.publishing.opening import reopen
from srengine.study.rois import Kind, Roi
from srengine.study.setups import Mode
from srengine.study.supplied import Supplied
from srviewer.app import unattended
from srviewer.dialogs.figure import FigureDialog

BOX = Roi(Kind.RECTANGLE, (40, 10), (62, 26))
LINE = Roi(Kind.LINE, (30, 18), (50, 18))


@pytest.fixture
def wait(qtbot, settle):
    def until_done(window):
        qtbot.waitUntil(lambda: not window.publishing.busy, timeout=60_000)
        settle(window)

    return until_done


@pytest.fixture
def desk(empty, scan, wait):
    """Open on `scan`, with bicubic and one quick method."""
    state = empty.state
    for name in ("yang", "amdl"):
        state.show_method(name, False)
    state.set_parameters("asds", state.parameters["asds"].replace(iterations=2))
    empty.open([scan])
    wait(empty)
    return empty


@pytest.fixture
def named(desk, tmp_path, wait):
    desk.publishing.projects.save_to(tmp_path / "work.srproj")
    wait(desk)
    return desk


@pytest.fixture
def choose(monkeypatch):
    """choose(path) answers the file dialogs."""

    def answer(path):
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(path), ""))
        monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(path))

    return answer


def answer(window, text):
    [box] = (box for box in window.findChildren(QMessageBox) if box.isVisible())
    [button] = (b for b in box.buttons() if b.text().replace("&", "") == text)
    button.click()


def scores(window):
    entries = window.state.entries.items()
    return {entry.title: window.analysis.appraisal(name).score for name, entry in entries}


def copied():
    return QApplication.clipboard().text()


def supply(window, path, pixels):
    np.save(path, pixels)
    return Supplied.read(path, window.state.series, window.state.shown.request.number)


def test_a_project_comes_back_whole(desk, user, new_window, scan, volume, tmp_path, wait, choose):
    state, view = desk.state, desk.view
    desk.rois.add(LINE)
    state.set_slice(5)
    state.set_degradation(Degradation(scale=2, noise=4, seed=3))
    wait(desk)
    state.pin("asds")
    state.set_parameters("asds", state.parameters["asds"].replace(iterations=1))
    state.add_extra(supply(desk, tmp_path / "net.npy", volume[5] + 3))
    state.set_pair(supply(desk, tmp_path / "low.npy", volume[5, ::2, ::2]))
    desk.rois.add(BOX)
    desk.rois.add(LINE)
    desk.rois.select(0)
    view.convention.set(Convention.WINDOW)
    view.map.set(Map.DIFFERENCE)
    view.camera.zoom_to(20)
    user.press("1", "I", "H", "W", "Right", "Alt+2")
    desk.grid.wipe.choices[1].setCurrentText("Bicubic")
    wait(desk)
    choose(scan / "study")
    user.press("Ctrl+S")
    desk.publishing.export_figure(tmp_path / "first.svg")
    wait(desk)
    path = scan / "study.srproj"
    assert not re.search(r"Secret|ID12345|1\.2\.3|" + tmp_path.name, path.read_text("utf-8"))
    assert desk.windowHandle().title().startswith("study –") and desk.recent.value[0] == path

    other = new_window()
    other.state.pin("yang")
    other.resize(900, 600)
    other.open([path])
    wait(other)
    assert not other.banner.isVisible() and not other.isWindowModified()
    assert other.recent.value == [path] and scores(other) == scores(desk) and len(scores(desk)) == 4
    assert other.state.parameters == state.parameters and other.state.setup.pair
    assert (other.rois.here, other.rois.selected) == ([BOX, LINE], BOX)
    assert (
        other.analysis.measurement.table.tab_separated()
        == desk.analysis.measurement.table.tab_separated()
    )
    assert (other.view.levels.shades, other.view.camera.zoom) == (view.levels.shades, 20)
    assert other.grid.wipe.isVisible() and other.grid.wipe.choices[1].currentText() == "Bicubic"
    other.publishing.export_figure(tmp_path / "second.svg")
    other.publishing.projects.save_to(scan / "again.srproj")
    wait(other)
    assert (scan / "again.srproj").read_bytes() == path.read_bytes()

    outcome = CliRunner().invoke(replay, [str(path), "--figure", str(tmp_path / "third.svg")])
    assert (
        outcome.exit_code == 0 and "Line of 10.0 mm; =1+1 <b>chest</b>, slice 4" in outcome.output
    )
    assert len({file.read_bytes() for file in tmp_path.glob("*.svg")}) == 1
    saved = tomllib.loads(path.read_text("utf-8"))["scores"]
    assert {title: (row["PSNR"], row["SSIM"]) for title, row in saved.items()} == scores(desk)


def test_the_figure_has_the_screens_colours_and_its_zoomed_view(desk, user, tmp_path, wait):
    view, figure = desk.view, desk.publishing.snapshots.figure
    assert desk.publishing.snapshots.take().region is None
    view.camera.look_at(QPointF(42, 24), 40)
    view.levels.set(500, 1000)
    user.press("I", "V", "T", "C")
    canvas, region = user.canvas("original"), desk.publishing.snapshots.take().region
    assert region.end[0] - region.start[0] == pytest.approx(canvas.width() / 40)
    assert np.add(region.start, region.end) / 2 == pytest.approx((42, 24), abs=0.05)

    figure.set(figure.value.replace(insets="none", magnification=2, columns=1, width=40))
    desk.publishing.export_figure(tmp_path / "figure.png")
    wait(desk)
    page, screen = np.array(Image.open(tmp_path / "figure.png"), int)[5:, 5:, :3], user.see(canvas)
    for x, y in [(40, 23), (42, 23), (41, 24), (43, 24)]:
        at = view.camera.transform().map(QPointF(x + 0.5, y + 0.5)) * canvas.devicePixelRatioF()
        assert page[4 * (47 - y), 2 * x] == pytest.approx(screen[int(at.y()), int(at.x())], abs=1)


def test_only_finished_results_are_exported(desk, user, qtbot, tmp_path, wait, choose):
    state = desk.state
    state.set_parameters("asds", state.parameters["asds"].replace(iterations=3))
    desk.publishing.export_figure(tmp_path / "early.png")
    desk.publishing.ask_for_figure()
    dialog = desk.findChild(FigureDialog)
    assert "not finished" in desk.banner.message.text() and not dialog.export.isEnabled()
    qtbot.waitUntil(lambda: not dialog.preview.pixmap().isNull(), timeout=60_000)
    dialog.form.editors["title"].setText("A & B")
    choose(tmp_path / "figure.svg")
    dialog.export.click()
    wait(desk)
    text = (tmp_path / "figure.svg").read_text("utf-8")
    assert "A &amp; B" in text and f"{scores(desk)['ASDS'].psnr:.2f} dB" in text
    assert not (tmp_path / "early.png").exists()


def test_changes_are_not_lost_unasked(named, scan, tmp_path, qtbot, wait):
    path, levels = tmp_path / "work.srproj", named.view.levels
    levels.set(0, 100)
    assert named.isWindowModified()
    levels.reset()
    assert not named.isWindowModified()
    levels.set(0, 100)
    for leave in (named.menus.actions["Close"].trigger, named.close, lambda: named.open([scan])):
        leave()
        answer(named, "Cancel")
        assert named.isVisible() and named.state.series and not named.state.opening
    named.open([path])
    answer(named, "Discard")
    wait(named)
    assert levels.width == 1600 and not named.isWindowModified()
    levels.set(0, 200)
    named.close()
    answer(named, "Save")
    qtbot.waitUntil(named.isHidden)
    assert tomllib.loads(path.read_text("utf-8"))["display"]["window"] == {"level": 0, "width": 200}


def test_a_failed_save_or_open_loses_nothing(named, scan, tmp_path, wait):
    before, study = scores(named), named.state.study
    text = (tmp_path / "work.srproj").read_text("utf-8")
    (tmp_path / "bad.srproj").write_text(text.replace("slice = 4", "slice = 40"), "utf-8")
    named.open([tmp_path / "bad.srproj"])
    wait(named)
    assert "does not have slice 40" in named.banner.message.text()
    named.publishing.projects.save_to(tmp_path / "no" / "x.srproj")
    assert not named.close()
    wait(named)
    assert named.isVisible() and "Cannot write x.srproj" in named.banner.message.text()
    assert named.state.study is study and scores(named) == before
    assert named.publishing.projects.path == tmp_path / "work.srproj"


def test_a_moved_source_is_located_and_a_changed_one_named(named, scan, tmp_path, wait, choose):
    before, path = scores(named), tmp_path / "work.srproj"
    moved = scan.rename(tmp_path / "moved")
    named.open([path])
    wait(named)
    assert "needs scan, which was moved" in named.banner.message.text()
    choose(moved)
    answer(named, "Locate Folder…")
    wait(named)
    assert scores(named) == before and named.isWindowModified() and not named.banner.isVisible()
    named.publishing.projects.save()
    wait(named)
    (moved / "6.dcm").unlink()
    named.open([path])
    wait(named)
    assert named.banner.isVisible() and "moved changed after" in named.banner.message.text()


def test_a_screenshot_of_a_project_waits_for_its_results(desk, new_window, tmp_path, wait):
    desk.state.set_mode(Mode.ENHANCE)
    wait(desk)
    desk.publishing.projects.save_to(tmp_path / "work.srproj")
    wait(desk)
    other = new_window()
    unattended.screenshot(other, [tmp_path / "work.srproj"], tmp_path / "window.png")
    assert other.state.enhancing and scores(other) == scores(desk)


@pytest.mark.parametrize("enhancing", [False, True])
def test_the_copied_script_gives_the_windows_numbers(
    desk, volume, tmp_path, wait, enhancing, capsys
):
    state = desk.state
    state.set_mode(Mode.ENHANCE if enhancing else Mode.EVALUATE)
    wait(desk)
    if not enhancing:
        name = "it's net.npy" if os.name == "nt" else 'it\'s "net".npy'  # Windows allows no "
        state.add_extra(supply(desk, tmp_path / name, volume[3] + 3))
        state.set_degradation(Degradation())
        state.set_pair(supply(desk, tmp_path / "low.npy", volume[3, ::2, ::2]))
        desk.view.convention.set(Convention.BODY)
    state.pin("asds")
    wait(desk)
    desk.menus.actions["Copy as Python"].trigger()
    exec(copied(), {})
    assert capsys.readouterr().out.splitlines() == [f"{t} {s}" for t, s in scores(desk).items()]


def test_the_copied_command_gives_the_windows_numbers(desk, user, scan, tmp_path, wait, choose):
    desk.state.set_protocol("Proposed paper, noisy")
    desk.open([shutil.copytree(scan, tmp_path / "it's a $HOME; `scan` & co")])
    wait(desk)
    desk.state.pin("asds")
    desk.state.set_parameters("asds", desk.state.parameters["asds"].replace(iterations=1))
    desk.view.convention.set(Convention.WINDOW)
    user.press("1", "Down")
    wait(desk)
    user.press("Ctrl+Shift+C")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    shell = ["powershell", "-Command"] if os.name == "nt" else ["sh", "-c"]
    output = subprocess.check_output([*shell, copied()], env=os.environ | {"PATH": path}, text=True)
    assert all(
        f"{s.psnr:.2f}" in output and f"{s.ssim:.4f}" in output for s in scores(desk).values()
    )

    desk.state.set_mode(Mode.ENHANCE)  # which `compare` does not do
    wait(desk)
    user.press("Ctrl+Shift+C")
    choose(tmp_path / "my work.srproj")
    answer(desk, "Save")
    wait(desk)
    program, command, *words = shlex.split(copied().replace(os.sep, "/"))
    output = CliRunner().invoke(replay, words).output
    assert (program, command) == ("srengine", "replay")
    assert all(f"{score.rms:.2f}" in output for score in scores(desk).values())


def test_measurements_outside_a_project_are_not_lost_unasked(desk, choose, wait, tmp_path):
    desk.rois.add(BOX)
    for leave in (desk.close, desk.publishing.close, lambda: desk.open([tmp_path / "scan"])):
        leave()
        answer(desk, "Cancel")
        wait(desk)
        assert desk.isVisible() and desk.rois.here == [BOX]
    choose(tmp_path / "kept.srproj")
    desk.publishing.close()
    answer(desk, "Save")
    wait(desk)
    assert not desk.state.series
    assert [each.roi for each in reopen(tmp_path / "kept.srproj").project.annotations] == [BOX]


@pytest.mark.parametrize("fate", ["gone", "changed"])
def test_a_project_records_its_sources_as_they_were_opened(fate, desk, scan, wait, qtbot, tmp_path):
    projects, path = desk.publishing.projects, tmp_path / "work.srproj"
    qtbot.waitUntil(lambda: not projects.summer.busy)
    shutil.copytree(scan, tmp_path / "copy")
    if fate == "gone":
        shutil.rmtree(scan)
    else:
        (scan / "0.dcm").write_bytes((scan / "0.dcm").read_bytes()[:-2] + b"\1\1")
    projects.save_to(path)
    wait(desk)
    assert not reopen(path, {"scan": tmp_path / "copy"}).change
    assert fate == "gone" or "scan changed" in reopen(path).change


def test_a_project_that_another_window_saved_is_not_overwritten(named, new_window, choose, wait):
    path, other = named.publishing.projects.path, new_window()
    other.open([path])
    wait(other)
    for window, roi in ((other, LINE), (named, BOX)):
        window.rois.add(roi)
        window.publishing.projects.save()
        wait(window)
    assert [each.roi for each in reopen(path).project.annotations] == [LINE]
    assert "another window" in named.banner.message.text() and named.isWindowModified()
    choose(path)
    named.publishing.projects.save_as()
    wait(named)
    assert [each.roi for each in reopen(path).project.annotations] == [BOX]


def test_no_screenshot_or_export_replaces_an_open_image(empty, choose, wait, tmp_path):
    (folder := tmp_path / "photos").mkdir()
    for name in "ab":
        Image.effect_noise((24, 24), 40).save(folder / f"{name}.png")
    before = (target := folder / "b.png").read_bytes()
    for sources in ([folder], [folder / "a.png", target]):
        with pytest.raises(InputError, match="is the input"):
            unattended.screenshot(empty, sources, target)
    for name in ("yang", "asds", "amdl"):
        empty.state.show_method(name, False)
    empty.open([folder])
    wait(empty)
    choose(target)
    for act in (empty.save_screenshot, empty.export_degraded):
        empty.banner.message.clear()
        act()
        wait(empty)
        assert "one of the inputs" in empty.banner.message.text()
    assert target.read_bytes() == before
