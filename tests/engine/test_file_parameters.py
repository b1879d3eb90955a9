"""A plug-in's own file parameter is treated as a dictionary is."""

import pickle
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pytest

from srengine import Degradation, InputError, read
from srengine.io import Derivation
from srengine.methods import METHODS
from srengine.parameters import Parameters, parameter
from srengine.problem import Method, Step
from srengine.study.choices import Choices
from srengine.study.entries import Setting
from srengine.study.experiments import pools
from srengine.study.experiments.comparison import Comparison
from srengine.study.experiments.selection import Selection
from srengine.study.publishing.opening import reopen
from srengine.study.publishing.options import FigureOptions
from srengine.study.publishing.project import Project
from srengine.study.publishing.saving import save


@dataclass(frozen=True)
class Settings(Parameters):
    weights: str = parameter("", "Weights", "A file that holds an offset.")


def shifted(problem, p):
    yield Step(problem.bicubic() + float(Path(p.weights).read_text()), 1.0)


@pytest.fixture
def setting(tmp_path, monkeypatch):
    method = Method("shifted", "Shifted", "", "", Settings(), shifted)
    monkeypatch.setitem(METHODS._loaded[0], "shifted", method)
    (tmp_path / "Secret").mkdir()
    (path := tmp_path / "Secret" / "w.txt").write_text("0")
    return Setting("Mine", "shifted", Settings(path))


@pytest.fixture
def image(tmp_path, brain):
    np.save(tmp_path / "a.npy", brain[:36, :36])
    return tmp_path / "a.npy"


def test_text_is_a_file_unless_it_says_otherwise():
    assert Settings("a/b").files() == {"weights": Path("a/b")}
    assert Settings().files() == FigureOptions(title="a/b").files() == {}
    with pytest.raises(InputError, match="a file's path"):
        Settings(3)


def test_a_changed_file_is_scored_again_and_its_folder_is_in_no_table(setting, image):
    def run():
        return Comparison(Selection([image]), [setting]).run()

    first = run()
    assert run().marks[0][0].recalled
    Path(setting.parameters.weights).write_text("40")
    assert run().means("psnr")[0] < first.means("psnr")[0] - 3
    assert "weights=w.txt" in first.report().protocol["Parameters"]
    assert "Secret" not in repr(first.report())


def test_the_file_travels_to_a_worker_without_its_path(setting, image, monkeypatch):
    sent, perform = [], pools.Task.perform
    monkeypatch.setattr(pools.Task, "perform", lambda task: sent.append(task) or perform(task))
    [psnr] = Comparison(Selection([image]), [setting]).run(fresh=True).means("psnr")
    parcel = replace(sent[0], parameters={"weights": ""}), sent[0].files()
    Path(setting.parameters.weights).unlink()
    assert b"Secret" not in pickle.dumps(parcel)
    assert pools._perform_elsewhere(*parcel).psnr == psnr


def test_its_path_is_not_written_into_a_header(setting):
    for method in ("shifted", "not installed"):
        text = str(Derivation(method, Degradation(), setting.parameters.values()))
        assert "weights=custom" in text and "Secret" not in text


def test_a_project_holds_its_relative_path_and_checksum(setting, image, tmp_path):
    series = read(image)
    choices = Choices().with_extra(setting)
    project = Project(paths=[image], series=series, shown=(series[0], 0), choices=choices)
    save(project, path := tmp_path / "p.srproj")
    assert 'weights = "Secret/w.txt"' in path.read_text()
    assert reopen(path).project.choices == choices
    Path(setting.parameters.weights).write_text("1")
    assert "w.txt changed" in reopen(path).change
