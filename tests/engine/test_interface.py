"""The Python interface, as a notebook uses it."""

import doctest
import json
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

import srengine
from srengine.cli import main
from srengine.io import SAMPLES

ROOT = Path(__file__).parents[2]
REFERENCE = runpy.run_path(str(ROOT / "tests" / "reference.py"))


def test_the_interface_is_listed_before_it_is_loaded():
    program = "import sys, srengine; print(*dir(srengine), 'numpy' in sys.modules)"
    *names, loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert loaded == "False"
    assert set(names) >= {*REFERENCE["NAMES"], "steps", "InputError"}
    assert all(callable(getattr(srengine, name)) for name in names)


@pytest.mark.parametrize("name", REFERENCE["NAMES"])
def test_the_examples_of_a_docstring_run(name):
    public = getattr(srengine, name)
    known = {"srengine": srengine, **{each: getattr(srengine, each) for each in dir(srengine)}}
    examples = doctest.DocTestParser().get_doctest(public.__doc__, known, name, None, None)
    failed, attempted = doctest.DocTestRunner().run(examples)
    assert not failed
    assert attempted


def test_the_reference_is_current():
    current = REFERENCE["PAGE"].read_text("utf-8") == REFERENCE["page"]()
    assert current, "run tests/reference.py"


def test_the_manual_and_compare_score_as_the_command_does(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(SAMPLES["Head CT"], "scan.dcm")
    CliRunner().invoke(main, ["compare", "scan.dcm", "--methods", "bicubic", "--json", "out.json"])
    [printed] = json.loads(Path("out.json").read_text("utf-8"))["images"]
    assert round(printed["psnr"], 2) == 38.67

    manual, names = (ROOT / "docs" / "python.md").read_text("utf-8"), {}
    example = re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1]
    exec(re.sub(r'"amdl"|"asds"', '"bicubic"', example).replace(", iterations=30", ""), names)
    expected = pytest.approx([printed["psnr"], printed["ssim"]], abs=1e-5)
    assert list(names["score"](names["high"])) == expected
    for image in ("scan.dcm", names["series"], [names["series"].image(0)]):
        [row] = srengine.compare(image, "bicubic", names["degradation"], fresh=True).rows
        assert row[2:4] == expected


def test_arrays_are_scored_as_their_files_are(tmp_path, sample):
    photograph = sample("Photograph")[100:160, 100:172].astype(np.uint8) // 2
    Image.fromarray(photograph).save(tmp_path / "a.png")
    stack = np.stack([photograph[..., 0], np.zeros((60, 72))])
    table = srengine.compare([tmp_path / "a.png", photograph, stack], ["bicubic", "yang"])
    frame = table.to_pandas().set_index(["Image", "Method"])["PSNR (dB)"]
    assert list(frame["a.png"]) == list(frame["Image 2"])
    assert list(frame["Image 3, slice 1"].index) == ["Bicubic", "Yang"]
    mean = frame.dropna().groupby("Method").mean()["Yang"]
    assert re.search(rf"Mean of 3 +Yang +{mean:.2f} ", str(table))
    assert "Image 3, slice 2 is left out of all means. The image is constant" in str(table)


def test_the_methods_can_be_told_another_blur(brain):
    true = srengine.Degradation(2, "gaussian", 1.6, noise=0)
    result = srengine.reconstruct(true.apply(brain), "asds", true.replace(sigma=1.2))
    table = srengine.compare(brain, "asds", true, assume="told sigma=1.2")
    assert table.rows[0][2] == pytest.approx(srengine.Scorer(brain, border=2)(result).psnr)
    assert "1.2" in table.note


@pytest.mark.parametrize(
    ("images", "message"),
    [
        ([], "no images"),
        (np.ones(9), "is not an image"),
        ([None], "is not an image"),
        (np.ones((30, 30), complex), "not real numbers"),
        (np.ones((30, 30)), "constant"),
        ("missing.png", "Cannot read missing.png"),
    ],
)
def test_what_cannot_be_compared_is_refused(images, message):
    with pytest.raises(srengine.InputError, match=message):
        srengine.compare(images, "bicubic")
