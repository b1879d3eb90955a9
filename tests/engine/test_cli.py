import re

import numpy as np
import pydicom
import pytest
from click.testing import CliRunner
from PIL import Image
from scipy import special

import srengine
from srengine.cli import main
from srengine.io import SAMPLES
from srengine.methods import METHODS


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def scan(tmp_path, brain):
    Image.fromarray((brain[:40, :50] * 200).astype(np.uint16)).save(tmp_path / "scan.png")
    return tmp_path / "scan.png"


def test_upscale_equals_the_api(scan, tmp_path):
    options = ["--method", "asds", "--scale", 3, "--set", "iterations=5"]
    for name in ("out.npy", "out.png"):
        assert run("upscale", scan, tmp_path / name, *options).exit_code == 0
    low = np.asarray(Image.open(scan))
    expected = srengine.reconstruct(low, "asds", srengine.Degradation(scale=3), iterations=5)
    assert np.array_equal(np.load(tmp_path / "out.npy"), expected)
    assert np.abs(np.asarray(Image.open(tmp_path / "out.png")) - expected.clip(0)).max() <= 0.5


def test_upscale_uses_the_network_unless_there_are_parameters_to_set(scan, tmp_path):
    low = np.asarray(Image.open(scan))
    for method, parameters in (("unrolled", {}), ("amdl", {"iterations": 3})):
        options = [f"--set={name}={value}" for name, value in parameters.items()]
        assert run("upscale", scan, out := tmp_path / f"{method}.npy", *options).exit_code == 0
        expected = srengine.reconstruct(low, method, srengine.Degradation(), **parameters)
        assert np.array_equal(np.load(out), expected)


def test_upscale_never_overwrites_its_input(scan):
    before = scan.read_bytes()
    assert run("upscale", scan, scan).exit_code == 1
    assert scan.read_bytes() == before


def test_compare_prints_each_score_and_the_mean(scan):
    output = run("compare", SAMPLES["Head MR"], scan, "--methods", "bicubic,amdl").stdout
    rows = re.findall(r"(?m)^  .*?(\d\d\.\d\d) +(\d\d\.\d\d)$", output)
    bicubic, amdl = np.array(rows, float).T
    assert amdl[0] > bicubic[0] + 3
    assert amdl[2] == pytest.approx(np.mean(amdl[:2]), abs=0.011)


def test_methods_lists_them_and_their_parameters():
    assert "Proposed" in run("methods").output
    assert "penalty=0.2" in run("methods", "yang").output


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--scale", "9"], "scale must be from 1 to 8"),
        (["--scale", "2,2,2"], "has one slice"),
        (["--edge", "2", "1", "1", "9", "9"], "a slice from 1 to 1"),
        (["--set", "iterations=many"], "iterations must be a whole number"),
        (["--set", "speed=1"], "no parameter 'speed'"),
        (["--set", "iterations"], "NAME=VALUE"),
        (["--method", "srcnn"], "no method 'srcnn'"),
    ],
)
def test_a_mistake_gets_one_line(options, message, scan, tmp_path):
    result = run("upscale", scan, tmp_path / "out.png", *options)
    assert result.exit_code == 1
    assert message in result.stderr
    assert result.stderr.count("\n") == 1


def test_upscale_overwrites_only_when_asked(scan, tmp_path):
    (tmp_path / "out.npy").write_text("old")
    arguments = ["upscale", scan, tmp_path / "out.npy", "--method", "bicubic"]
    assert "exists" in run(*arguments).stderr
    assert run(*arguments, "--overwrite").exit_code == 0
    assert np.load(tmp_path / "out.npy").shape == (80, 100)


def test_upscale_takes_the_series_that_info_numbers(scan, tmp_path):
    np.save(tmp_path / "stack.npy", np.ones((3, 8, 9)))
    (tmp_path / "notes.txt").write_text("words")
    listing = run("info", tmp_path).stdout
    assert "2. stack.npy\n   3 slices of 9×8" in listing
    assert "Passed over 1 other file." in listing
    arguments = ["upscale", tmp_path, tmp_path / "out", "--method", "bicubic"]
    assert "--series 1 to 2" in run(*arguments).stderr
    assert run(*arguments, "--series", 2).exit_code == 0
    assert srengine.read(tmp_path / "out")[0].pixels.shape == (3, 16, 18)


def test_a_preset_is_the_base_for_further_settings(tmp_path, brain):
    low, published = brain[:30, :30], METHODS["amdl"].presets["As published"]
    np.save(tmp_path / "in.npy", low)
    options = ["--preset", "As published", "--set", "iterations=9"]
    assert run("upscale", tmp_path / "in.npy", tmp_path / "out.npy", *options).exit_code == 0
    parameters = published.replace(iterations=9).values()
    expected = srengine.reconstruct(low, "amdl", srengine.Degradation(), **parameters)
    assert np.array_equal(np.load(tmp_path / "out.npy"), expected)


def test_upscale_estimates_once_for_a_series_and_says_what(tmp_path, brain, random):
    stack = [brain[:48, :48] + random.normal(0, level, (48, 48)) for level in (1, 4, 9)]
    np.save(source := tmp_path / "in.npy", stack)
    options = ["--method", "asds", "--set", "iterations=2", "--scale", 1.5]
    said = run("upscale", source, tmp_path / "out.npy", *options).stdout
    found = srengine.estimate(srengine.read(source)[0], 1.5)
    assert "estimated" in said and found.assumption() in said
    expected = [srengine.reconstruct(image, "asds", found, iterations=2) for image in stack]
    assert np.array_equal(np.load(tmp_path / "out.npy"), expected)


def test_the_estimate_is_written_into_dicom(tmp_path):
    run("upscale", SAMPLES["Head MR"], tmp_path / "out.dcm", "--set", "iterations=1")
    found = srengine.estimate(srengine.read(SAMPLES["Head MR"])[0])
    header = pydicom.dcmread(tmp_path / "out.dcm").DerivationDescription
    assert "estimated" in header and f"{found.noise:.4g}" in header


def test_the_blur_is_overridden_by_a_width_a_file_or_an_edge(tmp_path):
    edge = 50 * special.erf((np.arange(40) - 19.3) / (1.2 * 2**0.5))
    np.save(tmp_path / "in.npy", np.tile(edge, (40, 1)))
    (tmp_path / "kernel.txt").write_text("1\n2\n1\n")

    def said(*options):
        paths = tmp_path / "in.npy", tmp_path / "out.npy"
        return run("upscale", *paths, "--overwrite", "--set", "iterations=1", *options).output

    assert said("--sigma", 0.9).startswith("×2, gaussian blur of σ 0.9, estimated")
    assert said("--blur", "box").startswith("×2, box blur, estimated")
    assert said("--blur", tmp_path / "kernel.txt").startswith("×2, own kernel blur")
    measured = re.match(r"×2, gaussian blur of σ ([\d.]+)", said("--edge", 1, 10, 20, 30, 20))
    assert float(measured[1]) == pytest.approx(2 * 1.2, rel=0.1)


def test_each_command_has_only_the_options_that_apply():
    helps = {name: run(name, "--help").stdout for name in ("upscale", "degrade", "train")}
    for option, owners in {
        "--sharpness": ["upscale"],
        "--same-noise": ["degrade"],
        "--noise-kind": ["upscale", "degrade"],
    }.items():
        assert [name for name, text in helps.items() if option in text] == owners
