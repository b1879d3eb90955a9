import csv
import hashlib
import os
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image
from skimage.metrics import peak_signal_noise_ratio

import srengine
from srengine import Degradation, InputError
from srengine.cli.replay import replay
from srengine.display.maps import Map
from srengine.io import SAMPLES
from srengine.methods import METHODS
from srengine.study.choices import Choices
from srengine.study.conventions import Convention
from srengine.study.entries import Setting
from srengine.study.publishing.opening import reopen
from srengine.study.publishing.project import Annotation, Project
from srengine.study.publishing.saving import save, with_numbers
from srengine.study.publishing.sources import Moved
from srengine.study.rois import Kind, Roi
from srengine.study.setups import Setup
from srengine.study.supplied import Supplied
from srengine.system.files import RESOURCES
from srengine.system.shell import quoted

FORMAT_1 = Path(__file__).parent / "format-1"
BOX = Roi(Kind.RECTANGLE, (4, 6), (20, 18))


def picture(path, seed=0, size=(32, 40)):
    path.parent.mkdir(exist_ok=True)
    pixels = np.random.default_rng(seed).integers(0, 255, size, np.uint8)
    Image.fromarray(pixels).save(path)
    return pixels


def project_of(*paths, number=0):
    series = [each for path in paths for each in srengine.read(path)]
    choices = Choices(methods=("bicubic",), evaluate=Setup(Degradation(noise=2, seed=7)))
    return Project(paths=paths, series=series, shown=(series[number], 0), choices=choices)


def run(*words):
    return CliRunner().invoke(replay, list(map(str, words)), catch_exceptions=False)


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), "utf-8")


@pytest.fixture
def saved(tmp_path):
    picture(tmp_path / "data" / "a.png")
    project = project_of(tmp_path / "data" / "a.png")
    project = replace(project, annotations=[Annotation(project.shown, BOX, selected=True)])
    save(with_numbers(project, project.run()), tmp_path / "work.srproj")
    return tmp_path / "work.srproj"


def test_replay_gives_the_numbers_and_the_figure_after_the_folder_moves(saved, tmp_path_factory):
    source = saved.parent / "data" / "a.png"
    digest = hashlib.sha256(source.read_bytes()).hexdigest()
    tables = tomllib.loads(saved.read_text("utf-8"))
    assert tables["sources"] == [{"path": "data/a.png", "checksums": [f"sha256:{digest}"]}]
    truth, degradation = np.array(Image.open(source), float), Degradation(noise=2, seed=7)
    result = srengine.reconstruct(degradation.apply(truth), "bicubic", degradation)
    psnr = peak_signal_noise_ratio(
        truth[2:-2, 2:-2], result.clip(0, 255)[2:-2, 2:-2], data_range=255
    )

    project, there = reopen(saved).project, tmp_path_factory.mktemp("elsewhere") / "moved"
    figure = project.draw_figure("pdf", project.run())
    shutil.move(saved.parent, there)
    outcome = run(there / saved.name, "--csv", there / "n.csv", "--figure", there / "f.pdf")
    assert outcome.exit_code == 0 and "All 13 saved numbers are reproduced" in outcome.output
    rows = csv.DictReader((there / "n.csv").read_text("utf-8-sig").splitlines())
    values = {
        (row["table"][:4], row["panel"], row["quantity"]): float(row["value"]) for row in rows
    }
    assert values["Scor", "Bicubic", "PSNR"] == pytest.approx(psnr, abs=1e-4)
    assert values["Rect", "Original", "Mean"] == pytest.approx(truth[6:18, 4:20].mean())
    assert (there / "f.pdf").read_bytes() == figure


def test_replay_says_which_numbers_differ(saved):
    edit(saved, "noise = 2.0", "noise = 40")
    outcome = run(saved)
    assert outcome.exit_code == 1
    assert "PSNR of Bicubic is" in outcome.stderr and "SD of LR is" in outcome.stderr
    assert "of Original" not in outcome.stderr


def test_a_changed_source_is_named(saved):
    picture(saved.parent / "data" / "a.png", seed=1)
    outcome = run(saved)
    assert outcome.exit_code == 1
    assert "data/a.png changed after work.srproj was saved." in outcome.stderr


def test_moved_sources_are_named_and_found_together(tmp_path):
    paths = [tmp_path / "old" / name for name in ("a.png", "b.png")]
    second = [picture(path, seed) for seed, path in enumerate(paths)][1]
    save(project_of(*paths, number=1), path := tmp_path / "p.srproj")
    (tmp_path / "old").rename(tmp_path / "new")
    with pytest.raises(Moved, match=r"p\.srproj needs old/a\.png, which was moved"):
        reopen(path)
    project, change, _ = reopen(path, {"old/a.png": tmp_path / "new" / "a.png"})
    np.testing.assert_equal(project.shown[0].pixels[0], second)
    assert not change
    assert run(path, "--moved", "old/a.png", tmp_path / "new" / "a.png").exit_code == 0


@pytest.mark.parametrize("zipped", [False, True])
def test_files_saved_beside_the_sources_change_nothing(tmp_path, zipped):
    folder = source = tmp_path / "set"
    second = [picture(folder / name, seed) for seed, name in enumerate(("m.png", "n.png"))][1]
    if zipped:
        with zipfile.ZipFile(source := folder / "set.zip", "w") as archive:
            for name in ("m.png", "n.png"):
                archive.write(folder / name, name)
    save(project_of(source, number=1), folder / "p.srproj")
    picture(folder / "a figure.png", seed=5)
    project, change, _ = reopen(folder / "p.srproj")
    np.testing.assert_equal(project.shown[0].pixels[0], second)
    assert not change
    if not zipped:
        picture(folder / "m.png", seed=9)
        assert reopen(folder / "p.srproj").change.startswith("set changed")


def test_dictionaries_and_supplied_images_travel_and_are_checked(tmp_path):
    picture(tmp_path / "a.png")
    picture(tmp_path / "net.png", seed=1)
    picture(tmp_path / "low.png", seed=2, size=(16, 20))
    shutil.copy(RESOURCES / "dictionaries" / "asds-patch_size=6.npz", tmp_path / "d.npz")
    project = project_of(tmp_path / "a.png")
    custom = METHODS["asds"].defaults.replace(dictionary=str(tmp_path / "d.npz"), iterations=1)
    pair = Supplied.read(tmp_path / "low.png", *project.shown)
    choices = project.choices.with_setup(replace(project.choices.evaluate, pair=pair))
    for extra in (
        Setting("=Mine", "asds", custom),
        Supplied.read(tmp_path / "net.png", *project.shown),
    ):
        choices = choices.with_extra(extra)
    project = replace(project, choices=choices)
    save(with_numbers(project, project.run()), path := tmp_path / "p.srproj")
    assert tmp_path.name not in path.read_text("utf-8")
    assert reopen(path).project.choices.settings == choices.settings
    assert "All 6 saved numbers" in run(path, "--csv", tmp_path / "n.csv").output
    assert ",'=Mine," in (tmp_path / "n.csv").read_text("utf-8")
    for name in ("d.npz", "net.png", "low.png", "a.png"):
        with pytest.raises(InputError, match="one of the inputs"):
            save(project, tmp_path / name)
        with pytest.raises(InputError, match="one of the inputs"):
            run(path, "--csv", tmp_path / name)
        with (tmp_path / name).open("ab") as file:
            file.write(b"\0")
        assert name in reopen(path).change


def test_samples_are_named_and_another_drive_is_absolute(tmp_path, monkeypatch):
    def across_drives(*paths):
        raise ValueError("path is on mount 'D:', start on mount 'C:'")

    picture(tmp_path / "a.png")
    project = project_of(SAMPLES["Head MR"], tmp_path / "a.png")
    with monkeypatch.context() as patch:
        patch.setattr(os.path, "relpath", across_drives)
        save(project, path := tmp_path / "p.srproj")
    sample, other = tomllib.loads(path.read_text("utf-8"))["sources"]
    assert (sample["sample"], "path" in sample) == ("Head MR", False)
    assert other["path"] == (tmp_path / "a.png").resolve().as_posix()
    assert reopen(path).project.paths == [SAMPLES["Head MR"], (tmp_path / "a.png").resolve()]


def test_a_failed_save_leaves_the_old_file(saved, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    before, project = saved.read_bytes(), replace(reopen(saved).project, annotations=[])
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="no space left"):
        save(project, saved)
    assert saved.read_bytes() == before and len(list(saved.parent.iterdir())) == 2


def test_a_file_from_an_editor_gives_the_same(saved):
    before = run(saved).output
    edit(saved, "noise = 2.0", "noise = 2")
    edit(saved, "scale = 2", "scale = 2.0")
    edit(saved, "slice = 1", "slice = 1.0")
    saved.write_text(saved.read_text("utf-8"), "utf-8-sig", newline="\r\n")
    assert run(saved).output == before


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format = 2", "format = 3\nnovel = 1", "format 3, which needs a newer SRViewer"),
        ("format = 2", "", "lacks the line `format = 2`"),
        ("format = 2", "format = 2\ncolour = 1", "unknown field `colour`"),
        ("inverted =", "invert =", "unknown field `invert` - at `display`"),
        ("seed =", "sead =", r"in \[evaluate\], there is no parameter 'sead'"),
        ("scale = 2", "scale = 9", "scale must be from 1 to 8 within a slice, not 9"),
        ("noise = 2.0", "noise = 2,0", r"line \d+"),
        ("slice = 1", "slice = 2", "data/a.png does not have slice 2 of series 1"),
        ("[assumed]", "[assumed]\nbasis = 'guessed'", r"in \[assumed\], the methods assume"),
        ("slice = 1", "slice = 0", "shown.slice"),
        ("source = 1", "source = 3", "there is no source 3"),
        ('"bicubic",', '"net",', "uses the method 'net', which is not installed"),
        ('path = "data/a.png"', 'sample = "Knee"', "needs the sample 'Knee'"),
        ("[view]", "[display.window]\nlevel = 1\nwidth = 0", "a width above 0"),
    ],
)
def test_a_wrong_edit_is_named(saved, old, new, message):
    edit(saved, old, new)
    with pytest.raises(InputError, match=rf"^work\.srproj .*{message}"):
        reopen(saved)


def test_parameters_of_an_absent_method_that_is_not_used_are_only_noted(saved):
    edit(saved, "[display]", "[parameters.net]\ndepth = 3\n[display]")
    outcome = run(saved)
    assert outcome.exit_code == 0 and "The parameters of net are left out" in outcome.stderr


def test_format_1_stays_readable():
    """Never write this file again: it stands for those that users have."""
    project, change, note = reopen(FORMAT_1 / "everything.srproj")
    assert (change, note) == ("", "")
    choices, noisy = project.choices, {"noise": 3, "seed": 11, "same_noise": True}
    assert choices.evaluate.degradation == Degradation(2, "gaussian", 1.2, **noisy)
    assert choices.evaluate.assumption() == choices.evaluate.degradation  # of its pair
    assert choices.enhance.degradation == Degradation(blur="box")
    assert choices.parameters["amdl"].iterations == 3 and choices.evaluate.pair.title == "low"
    assert [entry.title for entry in choices.extras.values()] == ["Pinned", "network"]
    assert (project.display.map, project.display.convention) == (Map.DIFFERENCE, Convention.WINDOW)
    assert (project.region, project.figure.insets, project.view.wipe.right) == (
        BOX,
        "corner",
        "Pinned",
    )
    assert project.shown[1] == 1 and [annotation.on[1] for annotation in project.annotations] == [
        1,
        2,
    ]
    psnr = project.display.scorer(trial := project.trial(project.shown))(
        trial.result("bicubic", {}).image
    ).psnr
    assert psnr == pytest.approx(project.scores["Bicubic"]["PSNR"], abs=1e-3)


def test_format_1_keeps_its_box_blur_and_its_one_noise(tmp_path):
    np.save(tmp_path / "a.npy", [picture(tmp_path / "a.png")] * 2)
    text = 'mode = "evaluate"\nmethods = ["bicubic"]\nsources = [{ path = "a.npy" }]\n'

    def opened(version, evaluate):
        (tmp_path / "p.srproj").write_text(f"format = {version}\n{text}evaluate = {evaluate}")
        return reopen(tmp_path / "p.srproj").project

    for evaluate in ("{ noise = 4 }", '{ protocol = "MCA paper, noisy" }'):
        old, new = opened(1, evaluate), opened(2, evaluate)
        assert (old.choices.enhance.degradation.blur, new.choices.enhance.degradation.blur) == (
            "box",
            None,
        )
        for project, same in ((old, True), (new, False)):
            lows = [project.trial((project.series[0], index)).low for index in (0, 1)]
            assert np.array_equal(*lows) == same
        save(old, tmp_path / "again.srproj")
        assert reopen(tmp_path / "again.srproj").project.choices == old.choices


def test_replay_names_the_version_only_if_that_may_explain_a_difference(saved):
    assert "version" not in run(saved).stderr
    edit(saved, "noise = 2.0", "noise = 40")
    assert "version" not in run(saved).stderr
    edit(saved, 'program = "SRViewer ', 'program = "SRViewer 0.0.')
    assert "saved by another version (SRViewer 0.0." in run(saved).stderr


def test_words_are_quoted_for_windows():
    words = [r"C:\data\a.png", r"C:\my scans\a&b", "a,b", "it's $5", "50%"]
    assert (
        quoted(words, windows=True) == r"""C:\data\a.png "C:\my scans\a&b" "a,b" 'it''s $5' '50%'"""
    )


def test_replay_imports_nothing_heavy_until_it_runs():
    check = (
        "import sys, srengine.cli.replay; print({'numba', 'scipy', 'matplotlib'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", check], text=True).strip() == "set()"


def test_the_manuals_examples_run(tmp_path, monkeypatch):
    manual = (Path(__file__).parents[2] / "docs" / "publishing.md").read_text("utf-8")
    examples = dict(re.findall(r"(?s)```(\w*)\n(.*?)```", manual))
    monkeypatch.chdir(tmp_path)
    Path("work.srproj").write_text(examples["toml"], "utf-8")
    assert "noise 3 (seed 7)" in run(*examples[""].split()[2:]).output
    exec(examples["python"], {})
    assert {path.suffix for path in tmp_path.iterdir()} == {".srproj", ".csv", ".pdf", ".svg"}


def test_the_noise_of_the_shown_series_is_not_added_to_another(tmp_path):
    paths = [tmp_path / name for name in ("a.png", "b.png")]
    for path in paths:
        picture(path)
    project = project_of(*paths)
    assert [project.trial((each, 0)).simulated.noise for each in project.series] == [2, 0]
