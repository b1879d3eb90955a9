import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from srengine import Degradation, InputError, reconstruct
from srengine.io import SAMPLES
from srengine.methods import METHODS
from srengine.parameters import Parameters, parameter
from srengine.problem import Method, Step

GUIDE = Path(__file__).parents[2] / "docs" / "extending.md"
IN_THE_WINDOW = """
from srviewer.app import create_application
from srviewer.window.main_window import MainWindow
application, window = create_application(), MainWindow()
print(*window.settings.forms["landweber"].sliders, window.settings.switches["landweber"].text())
window.close()
"""


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    """Runs a Python that has the guide's plug-in installed, and a broken one."""
    source, site = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("site")
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", GUIDE.read_text("utf-8"), re.DOTALL))
    assert len(blocks["python"].splitlines()) <= 30
    (source / "landweber.py").write_text(blocks["python"], "utf-8")
    broken = 'entry-points."srengine.methods".broken = "nowhere:METHOD"\n'
    (source / "pyproject.toml").write_text(blocks["toml"] + broken)

    def run(*arguments):
        environment = {**os.environ, "PYTHONPATH": str(site), "PYTHONUTF8": "1"}
        command = [sys.executable, *map(str, arguments)]
        return subprocess.run(
            command, env=environment, capture_output=True, encoding="utf-8", check=True
        )

    run("-m", "pip", "install", "--no-index", "--no-build-isolation", "--target", site, source)
    return run


def test_an_installed_method_is_listed_and_a_broken_one_is_named(python):
    listing = python("-m", "srengine", "methods")
    assert "Landweber: Gradient descent" in listing.stdout
    assert "broken could not be loaded: No module named 'nowhere'" in listing.stderr


def test_an_installed_method_is_scored_like_ours(python):
    table = python(
        *("-m", "srengine", "compare", SAMPLES["Head MR"]),
        *("--methods", "bicubic,landweber", "--set", "step=1.5"),
    ).stdout
    bicubic, landweber = (
        float(re.search(rf"{name}\s+(\d+\.\d\d)\b", table, re.IGNORECASE)[1])
        for name in ("bicubic", "landweber")
    )
    assert landweber > bicubic + 1


def test_an_installed_method_has_its_form_in_the_window(python):
    assert python("-c", IN_THE_WINDOW).stdout.split() == ["iterations", "step", "Landweber"]


@pytest.mark.parametrize("last", [lambda p: Step(p.bicubic(), 0.5), lambda p: Step(p.low, 1.0)])
def test_a_method_that_breaks_the_contract_is_named(last, brain, monkeypatch):
    faulty = Method("faulty", "Faulty", "", "", Parameters(), lambda p, _: iter([last(p)]))
    monkeypatch.setitem(METHODS._loaded[0], "faulty", faulty)
    with pytest.raises(InputError, match="Faulty gave no result"):
        reconstruct(brain, "faulty", Degradation())


def test_a_number_needs_bounds():
    with pytest.raises(TypeError, match="bounds"):
        parameter(0.5, "Step", "")
