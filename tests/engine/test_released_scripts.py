"""Python that 0.1.0 wrote or documented. Never edit these scripts: users have them."""

from pathlib import Path

import pytest

FOLDER = Path(__file__).parent / "format-1"
PAPER = """
import srengine
from srengine.io import SAMPLES
from srengine.study.trial import Original, Trial

series = srengine.read(SAMPLES['Head MR'])[0]
degradation = srengine.Degradation(scale=3, blur='gaussian', sigma=1.6, noise=0.0, seed=0)
trial = Trial(Original(series, 0), degradation)
results = {
    'Bicubic': trial.result('bicubic', {}),
    'ASDS': trial.result('asds', {'iterations': 2}),
}
for title, result in results.items():
    print(title, result.score)
"""
ENHANCED = """
import srengine
from srengine.study.trial import Original, Enhancement

series = srengine.read('waves.tif')[0]
degradation = srengine.Degradation(scale=2, blur='box', sigma=1.6, noise=None, seed=0)
trial = Enhancement(Original(series, 1), degradation)
results = {
    'Bicubic': trial.result('bicubic', {}),
}
for title, result in results.items():
    print(title, result.score)
"""
SUPPLIED = """
from pathlib import Path

import srengine
from srengine.io import join
from srengine.study.conventions import Convention, scorer_for
from srengine.study.supplied import Supplied
from srengine.study.trial import Original

series = join([*srengine.read('waves.tif'), *srengine.read('network.png')])[0]
degradation = srengine.Degradation(scale=2, blur='gaussian', sigma=1.2, noise=3.0, seed=11)
trial = Supplied.read(Path('low.png'), series, 1).trial(Original(series, 1), degradation)
results = {
    'Bicubic': trial.result('bicubic', {}),
    'network': Supplied.read(Path('network.png'), series, 1).result(trial),
}
scorer = scorer_for(trial, Convention.WINDOW, (20.0, 220.0))
for title, result in results.items():
    print(title, scorer(result.image))
"""
MANUAL = """
from pathlib import Path

from srengine.study.experiments import outputs
from srengine.study.experiments.comparison import Comparison
from srengine.study.experiments.conditions import Conditions
from srengine.study.experiments.selection import Selection
from srengine.study.experiments.sweep import Sweep
from srengine.study.publishing.figure import write_comparison
from srengine.study.publishing.opening import reopen

images = Selection([Path("waves.tif")], slices="1")
comparison = Comparison(images, ["bicubic", "amdl"], Conditions(protocol="Yang and MCA papers"))
print(comparison.run().means("psnr"), comparison.differences(), comparison.problems())

sweep = Sweep(images, "amdl", ["iterations=1,2"]).run()
print(sweep.grid("psnr"), sweep.points[sweep.best()])
outputs.write(sweep, {"csv": out / "sweep.csv", "figure": out / "sweep.pdf"})

project, change, note = reopen(Path("everything.srproj"))
trial, results = project.run()
project.write_figure(out / "figure.svg", project.run())
write_comparison(out / "own.png", trial, results)
"""


@pytest.mark.parametrize(
    ("script", "released"),
    [(PAPER, 27.7693), (ENHANCED, 0.5044), (SUPPLIED, 28.2787)],
    ids=["paper", "enhanced", "supplied"],
)
def test_a_copied_script_gives_bicubic_the_score_that_it_had(script, released, monkeypatch, capsys):
    monkeypatch.chdir(FOLDER)
    exec(script, {})
    first = capsys.readouterr().out.partition("=")[2].partition(",")[0]
    assert float(first) == pytest.approx(released, abs=1e-3)


def test_the_manuals_python_runs(monkeypatch, tmp_path):
    monkeypatch.chdir(FOLDER)
    exec(MANUAL, names := {"out": tmp_path})
    assert names["comparison"].counted() == [0]
    assert {path.suffix for path in tmp_path.iterdir()} == {".csv", ".pdf", ".svg", ".png"}
