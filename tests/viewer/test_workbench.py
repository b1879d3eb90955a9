"""A researcher's afternoon, through the window."""

import csv

from click.testing import CliRunner

from srengine.cli import main
from srengine.study.rois import Kind, Roi


def test_sweep_apply_pin_export_save_and_reopen(room, user, new_window, qtbot, settle, tmp_path):
    def finish(window):
        qtbot.waitUntil(lambda: not window.publishing.busy, timeout=60_000)
        settle(window)

    def captions(window):
        panels = (panel for panel in window.grid.panels.values() if panel.isVisible())
        return {panel.title.text(): panel.caption.text() for panel in panels}

    user.press("Ctrl+Shift+W")
    sweep = room.experiments.sweep
    sweep.first.choose("iterations", "1,4,9")
    sweep.start()
    qtbot.waitUntil(lambda: not sweep.busy, timeout=60_000)
    sweep.apply_best()
    settle(room)
    best = f"{max(sweep.experiment.means('psnr')):.2f} dB"
    assert captions(room)["Proposed"].startswith(best)

    title = f"Proposed (Max_Iter={room.state.parameters['amdl'].iterations})"
    user.press("Ctrl+P")
    room.menus.actions["Undo"].trigger()
    room.rois.add(Roi(Kind.RECTANGLE, (40, 10), (62, 26)))
    settle(room)
    before = captions(room)
    assert before[title].startswith(best)
    assert before["Proposed"] != before[title]
    room.publishing.export_figure(tmp_path / "first.svg")
    finish(room)
    room.publishing.projects.save_to(project := tmp_path / "work.srproj")
    finish(room)
    figure = (tmp_path / "first.svg").read_text("utf-8")
    assert title in figure
    assert best in figure
    assert "Secret" not in figure + project.read_text("utf-8")

    later = new_window()
    later.open([project])
    finish(later)
    assert captions(later) == before
    assert later.analysis.measurement.table.tab_separated() == (
        room.analysis.measurement.table.tab_separated()
    )
    assert not later.tuner.past

    again, numbers = tmp_path / "again.svg", tmp_path / "numbers.csv"
    arguments = ["replay", project, "--figure", again, "--csv", numbers]
    assert CliRunner().invoke(main, list(map(str, arguments))).exit_code == 0
    assert again.read_text("utf-8") == figure
    with numbers.open(encoding="utf-8-sig") as file:
        assert any(title in row for row in csv.reader(file))
