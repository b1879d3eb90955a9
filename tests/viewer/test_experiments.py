import json
import os
import shlex

import numpy as np
import pytest
from click.testing import CliRunner
from PySide6.QtWidgets import QApplication

from srengine.cli import main
from srengine.study.conventions import Convention


@pytest.fixture
def finish(qtbot):
    return lambda dock: qtbot.waitUntil(lambda: not dock.busy, timeout=120_000)


@pytest.fixture
def sweep(room, user):
    assert room.experiments.docks["Sweep"].widget() is None
    user.press("Ctrl+Shift+W")
    return room.experiments.sweep


def repeated(dock, tmp_path):
    """The results of the command that the dock copies."""
    dock.copy_button.click()
    words = shlex.split(QApplication.clipboard().text().replace(os.sep, "/"))[1:]
    result = CliRunner().invoke(main, [*words, "--fresh", "--json", str(tmp_path / "cli.json")])
    assert result.exit_code == 0, result.output
    return json.loads((tmp_path / "cli.json").read_text("utf-8"))


def test_a_click_applies_a_point_and_the_panel_has_its_score(
    room, sweep, user, finish, settle, tmp_path
):
    state = room.state
    sweep.first.choose("iterations", "1,2,4")
    user.click(sweep.start_button)
    finish(sweep)
    scores = sweep.experiment.means("psnr")
    user.click(sweep.plot.viewport(), sweep.plot.position(0).toPoint())
    settle(room)
    assert state.parameters["amdl"].iterations == 1
    assert state.results["amdl"].outcome.score.psnr == pytest.approx(scores[0], abs=1e-4)
    user.click(sweep.best_button)
    settle(room)
    assert state.results["amdl"].outcome.score.psnr == pytest.approx(max(scores), abs=1e-4)
    assert [mean["psnr"] for mean in repeated(sweep, tmp_path)["means"]] == scores
    assert room.size().toTuple() == (1366, 768)


def test_a_cell_of_the_heat_map_sets_the_degradation(room, sweep, user, finish, settle, tmp_path):
    sweep.method.setCurrentText("Bicubic")
    sweep.first.choose("scale")
    sweep.second.choose("noise", "0,40")
    sweep.source.scope.setCurrentText("This series")
    sweep.start()
    finish(sweep)
    user.click(sweep.plot.viewport(), sweep.plot.position(5).toPoint())
    settle(room)
    assert (room.state.degradation.scale, room.state.degradation.noise) == (4, 40)
    middle = sweep.experiment.marks[3][5]
    assert room.state.results["bicubic"].outcome.score.psnr == pytest.approx(middle.psnr, abs=1e-4)
    sweep.export("figure", tmp_path / "map.png")
    finish(sweep)
    assert (tmp_path / "map.png").read_bytes().startswith(b"\x89PNG")


def test_a_sweep_fills_in_live_and_continues_after_cancelling(sweep, finish, qtbot):
    sweep.first.choose("iterations", "1,3,5000")
    sweep.second.choose("tolerance", "0")
    sweep.start()
    qtbot.waitUntil(sweep.best_button.isEnabled, timeout=120_000)
    assert sweep.start_button.text() == "Cancel"
    sweep.start_button.click()
    assert np.isnan(sweep.experiment.grid("psnr")[2, 0])
    assert "unfinished" in sweep.notes.toPlainText()
    sweep.first.choose("iterations", "1,3")
    sweep.start()
    finish(sweep)
    assert sweep.experiment.marks[0][0].recalled


def test_a_mistake_gets_a_sentence(sweep, finish):
    sweep.first.choose("iterations", "1:9:1000000")
    sweep.start()
    finish(sweep)
    assert "beyond the limit" in sweep.status.text()
    assert (sweep.start_button.text(), sweep.export_button.isEnabled()) == ("Run", False)


@pytest.mark.parametrize("by_slice", [False, True])
def test_results_for_a_series_are_matched_whole_or_by_slice(
    by_slice, room, volume, finish, tmp_path
):
    (theirs := tmp_path / "Net").mkdir()
    offsets = np.arange(1.0, 8)
    images = volume + offsets[:, None, None]
    named = enumerate(images) if by_slice else [("any", images)]
    for name, image in named:
        np.save(theirs / f"{name}.npy", image)
    compare = room.experiments.compare
    compare.source.add_results(theirs)
    compare.start()
    finish(compare)
    ours = [marks[len(marks) - 1].psnr for marks in compare.experiment.marks]
    below_white = np.mean(volume[0, 3:-3, 3:-3] < 900)
    assert ours == pytest.approx(10 * np.log10(1900**2 / offsets**2 / below_white), abs=0.01)


def test_a_series_is_compared_with_a_pinned_setting(room, scan, user, finish, tmp_path):
    for method in ("yang", "asds"):
        room.state.show_method(method, False)
    room.state.pin("amdl")
    room.state.set_parameters("amdl", room.state.parameters["amdl"].replace(iterations=1))
    room.view.convention.set(Convention.WINDOW)
    (scan / "broken.dcm").write_text("junk")
    user.press("Ctrl+Shift+M")
    compare = room.experiments.compare
    user.type_into(compare.source.slices, "2-4")
    user.click(compare.start_button)
    finish(compare)
    means = repeated(compare, tmp_path)["means"]
    assert [mean["method"] for mean in means] == ["bicubic", "amdl", "amdl"]
    shown = [row[:2] for row in compare.means.table.cells()]
    assert shown == [[mean["title"], f"{mean['psnr']:.2f}"] for mean in means]
    assert compare.details.table.rows[0][0] == "=1+1 <b>chest</b>, slice 2"
    assert "broken.dcm" in compare.notes.toPlainText()

    before = (scan / "0.dcm").read_bytes()
    for target in (tmp_path / "table.csv", scan / "0.dcm"):
        compare.export("csv", target)
        finish(compare)
    assert "range -700 to 900" in (tmp_path / "table.csv").read_text("utf-8")
    assert "one of the inputs" in compare.status.text()
    assert (scan / "0.dcm").read_bytes() == before


def test_the_copied_command_has_the_metric_that_was_chosen_after_the_run(sweep, finish):
    sweep.first.choose("iterations", "1,2")
    sweep.start()
    finish(sweep)
    sweep.score.setCurrentText("SSIM")
    sweep.copy_button.click()
    assert "--metric ssim" in QApplication.clipboard().text()


def test_a_sweep_of_the_assumed_blur_leaves_the_true_one(room, sweep, finish, settle):
    low = room.state.trial.low
    room.state.show_method("yang", False)  # it would train for the new blur
    sweep.first.choose("assumed_sigma", "1,1.6")
    sweep.start()
    finish(sweep)
    sweep.apply(0)
    settle(room)
    assert np.array_equal(room.state.trial.low, low) and room.state.trial.degradation.sigma == 1
    score = room.state.results["amdl"].outcome.score.psnr
    assert score == pytest.approx(sweep.experiment.means("psnr")[0], abs=1e-4)


def test_a_point_that_leads_out_of_enhance_mode_brings_back_the_panels(room, sweep, finish):
    panels = room.state.choices.methods
    sweep.first.choose("noise", "0,5")
    sweep.start()
    finish(sweep)
    room.menus.actions["Enhance"].trigger()
    assert room.state.choices.methods != panels
    sweep.apply(1)
    assert (room.state.enhancing, room.state.choices.methods) == (False, panels)


def test_real_images_score_the_same_in_the_window_and_the_terminal(room, volume, finish, tmp_path):
    np.save(low := tmp_path / "low.npy", volume.reshape(7, 24, 2, 36, 2).mean(axis=(2, 4)))
    for method in ("yang", "amdl"):
        room.state.show_method(method, False)
    compare = room.experiments.compare
    compare.source.set_low(low)
    compare.source.slices.setText("4")
    compare.start()
    finish(compare)
    words = ["compare", room.state.study.paths[0], "--low", low, "--slices", 4, "--fresh"]
    words += ["--methods", "bicubic,asds", "--set", "iterations=2", "--json", tmp_path / "o.json"]
    CliRunner().invoke(main, list(map(str, words)))
    for found in (
        json.loads((tmp_path / "o.json").read_text("utf-8")),
        repeated(compare, tmp_path),
    ):
        assert [mean["psnr"] for mean in found["means"]] == compare.experiment.means("psnr")
    bicubic, asds = compare.experiment.means("psnr")
    assert asds > bicubic
