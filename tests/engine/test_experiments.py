"""Comparisons and sweeps: their numbers, their tables and what they refuse."""

import csv
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pydicom
import pytest
from click.testing import CliRunner
from PIL import Image
from scipy import stats
from skimage.metrics import peak_signal_noise_ratio

import srengine
from srengine.cli import main
from srengine.io import SAMPLES
from srengine.methods import METHODS
from srengine.study.entries import Setting
from srengine.study.experiments.axes import Axis, variables
from srengine.study.experiments.command import compare_command
from srengine.study.experiments.comparison import Comparison
from srengine.study.experiments.conditions import Conditions, Scoring
from srengine.study.experiments.selection import Selection, slice_numbers
from srengine.study.experiments.statistics import paired
from srengine.tables.latex import escaped

DEGRADATION = srengine.Degradation(scale=3, blur="gaussian", noise=0)
QUICK = ["--methods", "bicubic,asds", "--set", "iterations=2"]


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def photos(tmp_path, brain):
    (folder := tmp_path / "photos").mkdir()
    for number, name in enumerate("abcd"):
        part = brain[20 * number :, 25 * number :][:36, :42]
        Image.fromarray((255 * part / part.max()).astype(np.uint8)).save(folder / f"{name}.png")
    return folder


@pytest.fixture
def results(tmp_path):
    """Runs a command, and gives its JSON."""

    def get(*arguments):
        outcome = run(*arguments, "--json", tmp_path / "out.json")
        assert outcome.exit_code == 0, outcome.output
        return json.loads((tmp_path / "out.json").read_text("utf-8"))

    return get


def load(path):
    return np.asarray(Image.open(path), float)


def psnr(truth, image, border=3):
    inner = (slice(border, -border),) * 2
    return peak_signal_noise_ratio(truth[inner], image.clip(0, 255)[inner], data_range=255)


def expected(path, method, degradation=DEGRADATION, **parameters):
    truth = degradation.crop(load(path))
    image = srengine.reconstruct(degradation.apply(truth), method, degradation, **parameters)
    return psnr(truth, image, degradation.scale)


def scores(found, title, metric="psnr"):
    return [row[metric] for row in found["images"] if row["title"] == title]


def test_bicubic_gives_the_published_mean_on_set5(public_data, results):
    options = ["--scale", 2, "--blur", "bicubic", "--methods", "bicubic"]
    [mean] = results("compare", public_data / "photos/set5", *options)["means"]
    assert (mean["psnr"], mean["n"]) == (pytest.approx(33.66, abs=0.05), 5)


def test_scores_and_intervals_equal_those_of_skimage_and_scipy(photos, results):
    found = results("compare", photos, *QUICK)
    truth = [expected(path, "asds", iterations=2) for path in sorted(photos.iterdir())]
    assert scores(found, "ASDS") == pytest.approx(truth, abs=1e-3)
    assert found["means"][1]["psnr"] == pytest.approx(np.mean(truth), abs=1e-3)
    [difference] = found["differences"]
    for metric in ("psnr", "ssim"):
        test = stats.ttest_rel(scores(found, "ASDS", metric), scores(found, "Bicubic", metric))
        ours = [difference[f"{metric}_{part}"] for part in ("low", "high", "p")]
        assert ours == pytest.approx([*test.confidence_interval(), test.pvalue])


def test_the_slices_of_a_series_count_as_one_observation(random):
    gains = random.normal(size=(5, 1)) + random.normal(size=(5, 20)) / 10
    ours = paired(gains.ravel(), np.repeat(range(5), 20))
    test = stats.ttest_1samp(gains.mean(axis=1), 0)
    assert ours == pytest.approx((gains.mean(), *test.confidence_interval(), test.pvalue))


def test_series_are_named_as_such_in_the_intervals(photos, tmp_path, results):
    images = np.array([load(path) for path in sorted(photos.iterdir())])
    one, two = tmp_path / "one.npy", tmp_path / "two.npy"
    np.save(one, images[:2])
    np.save(two, images[2:])
    assert "too narrow" in results("compare", one, *QUICK)["protocol"]["in_words"]["Intervals"]
    both = results("compare", one, two, *QUICK)
    gains = np.subtract(scores(both, "ASDS"), scores(both, "Bicubic")).reshape(2, 2).mean(axis=1)
    assert both["differences"][0]["psnr_p"] == pytest.approx(stats.ttest_1samp(gains, 0).pvalue)
    chosen = results("compare", one, two, "--series", 2, "--slices", 2, *QUICK)
    assert {row["image"] for row in chosen["images"]} == {"two.npy, slice 2"}


@pytest.mark.parametrize(
    ("choice", "numbers"),
    [("all", range(7)), ("middle", [3]), ("every:3", [0, 3, 6]), ("6-99, 1", [0, 5, 6])],
)
def test_slices_are_chosen(choice, numbers):
    assert slice_numbers(choice, 7) == list(numbers)


def test_bad_images_are_named_and_stay_out_of_every_mean(photos, random, results):
    clean = results("compare", photos, *QUICK)
    Image.fromarray(np.full((36, 36), 7, np.uint8)).save(photos / "flat.png")
    Image.fromarray(random.integers(0, 255, (21, 21), np.uint8)).save(photos / "small.png")
    (photos / "cut.png").write_bytes((photos / "a.png").read_bytes()[:200])
    (photos / "junk.dcm").write_text("junk")
    arguments = ["compare", photos, photos / "a.png", photos / "gone.png", *QUICK]
    found, told = results(*arguments), run(*arguments).stderr
    for key in ("psnr", "ssim", "n"):
        assert [mean[key] for mean in found["means"]] == [mean[key] for mean in clean["means"]]
    for name in ("flat.png", "small.png", "cut.png", "junk.dcm", "gone.png"):
        assert name in told
        assert name in " ".join(found["problems"])
    assert run("compare", photos / "flat.png", *QUICK).exit_code == 1


def test_another_programs_results_are_matched_by_name(photos, tmp_path, random, results):
    (theirs := tmp_path / "net").mkdir()
    a, b, c, d = map(load, sorted(photos.iterdir()))
    np.save(theirs / "a_x3_net.npy", noisy := a + random.normal(0, 2, a.shape))
    np.save(theirs / "B.npy", np.roll(b, 1, axis=1))
    np.save(theirs / "c.npy", c[:30])
    options = ["--methods", "bicubic", "--with", f"Net={theirs}"]
    found = results("compare", photos, *options)
    assert scores(found, "Net")[0] == pytest.approx(psnr(a, noisy), abs=1e-3)
    assert found["means"][0]["psnr"] == pytest.approx(np.mean(scores(found, "Bicubic")[:2]))
    shifted, smaller, missing = found["problems"]
    assert "b.png" in shifted and "shifted" in shifted
    assert "c.png" in smaller and "42×30" in smaller
    assert "d.png" in missing and "no image" in missing
    np.save(theirs / "d.npy", d)
    assert "infinite" in results("compare", photos, *options)["problems"][-1]


def test_real_low_resolution_partners_replace_the_degradation(photos, tmp_path, results):
    (lows := tmp_path / "low").mkdir()
    truth = []
    for path in sorted(photos.iterdir()):
        low = load(path).reshape(18, 2, 21, 2).mean(axis=(1, 3))
        np.save(lows / f"{path.stem}x2.npy", low)
        truth.append(
            psnr(load(path), srengine.reconstruct(low, "bicubic", srengine.Degradation()), 2)
        )
    found = results("compare", photos, "--low", lows, "--methods", "bicubic")
    assert scores(found, "Bicubic") == pytest.approx(truth, abs=1e-3)
    assert (found["protocol"]["degradation"], found["protocol"]["assumed"]["blur"]) == (
        None,
        "auto",
    )
    assert all("estimated" in row["assumed"] for row in found["images"])
    stated = results("compare", photos, "--low", lows, "--methods", "bicubic", "--sigma", 0.7)
    assert stated["images"][0]["assumed"].startswith("×2, gaussian blur of σ 0.7, estimated")
    assert "real low-resolution" in found["protocol"]["in_words"]["Degradation"]


def test_a_protocol_is_chosen_by_name(photos, results):
    options = ["--protocol", "mca-paper-noisy", "--seed", 4, "--methods", "bicubic"]
    degradation = srengine.Degradation(scale=2, blur="bicubic", noise=5, seed=4)
    truth = expected(photos / "a.png", "bicubic", degradation)
    assert scores(results("compare", photos, *options), "Bicubic")[0] == pytest.approx(truth, 1e-4)


def test_the_equivalent_command_gives_the_same_numbers(photos, results):
    quick = METHODS["asds"].defaults.replace(iterations=2)
    settings = [Setting("ASDS", "asds", quick), Setting.described("asds", quick.replace(stride=3))]
    conditions = Conditions(DEGRADATION.replace(noise=2, seed=5), scoring=Scoring.parse("-5:240"))
    choices = Selection([photos], series=2), settings, conditions
    command = compare_command(*choices).replace(os.sep, "/")  # shlex takes \ for an escape
    found = results(*shlex.split(command)[1:], "--fresh")
    assert [mean["psnr"] for mean in found["means"]] == Comparison(*choices).run().means("psnr")


@pytest.mark.skipif(os.name == "nt", reason="a file's name cannot hold | < >")
def test_every_format_states_the_protocol_and_keeps_names_as_text(photos, tmp_path):
    (photos / "a.png").rename(photos / "=1+1,@x|<b>_50%$.png")
    files = {kind: tmp_path / f"out.{kind}" for kind in ("csv", "json", "markdown", "latex")}
    options = [word for kind, path in files.items() for word in (f"--{kind}", path)]
    printed = run("compare", photos, *QUICK, "--noise", 2, "--seed", 7, *options).stdout
    texts = {kind: path.read_text("utf-8") for kind, path in files.items()}
    for text in (printed, *texts.values()):
        for fact in ("gaussian blur", "seed 7", "border", "iterations=2", "thread", "SRViewer 0."):
            assert fact in " ".join(text.split())
    rows = list(csv.reader(texts["csv"].splitlines()))
    assert len(set(map(len, rows))) == 1
    assert rows[1][1] == "'=1+1,'@x|<b>_50%$.png"
    assert r"=1+1,\@x\|&lt;b&gt;\_50%\$.png" in texts["markdown"]
    assert r"=1+1,@x\textbar{}\textless{}b\textgreater{}\_50\%\$.png &" in texts["latex"]
    assert texts["latex"].isascii()
    assert escaped(r"\input{é}--η") == r"\textbackslash{}input\{\'{e}\}-{}-$\eta$"


def test_no_output_names_the_patient(tmp_path):
    (folder := tmp_path / "study").mkdir()
    header = pydicom.dcmread(SAMPLES["Head MR"])
    header.PatientName, header.PatientID, header.SeriesDescription = "Secret^Ann", "ID77", "ID77 T1"
    header.save_as(folder / "Secret_1.dcm")
    (folder / "SECRET_2.dcm").write_text("junk")
    options = ["--methods", "bicubic", "--csv", tmp_path / "o.csv", "--json", tmp_path / "o.json"]
    text = run("compare", folder, *options).output + (tmp_path / "o.csv").read_text("utf-8")
    assert "Cannot read …_2.dcm" in text
    assert not re.search("secret|id77", text + (tmp_path / "o.json").read_text("utf-8"), re.I)


def test_each_image_gets_a_figure(photos, tmp_path):
    paths = [photos / "a.png", photos / "b.png"]
    printed = run("compare", *paths, "--methods", "bicubic", "--figure", tmp_path / "f.svg").stdout
    for image, name in zip(paths, ("f.svg", "f-2-b-png.svg"), strict=True):
        score = f"{expected(image, 'bicubic'):.2f}"
        assert score in printed
        assert score in " ".join(ElementTree.parse(tmp_path / name).getroot().itertext())


def test_a_sweep_scores_every_point_and_names_the_best(photos, tmp_path, results):
    options = ["--method", "asds", "--vary", "iterations=1:3:2", "--vary", "scale=3,2"]
    found = results("sweep", photos / "b.png", *options, "--figure", tmp_path / "map.svg")
    truth = {
        (count, scale): expected(
            photos / "b.png", "asds", DEGRADATION.replace(scale=scale), iterations=count
        )
        for count in (1, 3)
        for scale in (3, 2)
    }
    ours = {(mean["iterations"], mean["scale"]): mean["psnr"] for mean in found["means"]}
    assert ours == pytest.approx(truth, abs=1e-3)
    assert (found["best"][0]["iterations"], found["best"][0]["scale"]) == max(truth, key=truth.get)
    words = set(ElementTree.parse(tmp_path / "map.svg").getroot().itertext())
    assert {f"{score:.2f}" for score in ours.values()} <= words


def test_the_methods_may_assume_other_than_the_truth(photos, results):
    path, wrong = photos / "b.png", DEGRADATION.replace(sigma=2.4)
    truth = DEGRADATION.crop(load(path))
    low, quick = DEGRADATION.apply(truth), ["--set", "iterations=2"]
    told, guessed, estimated = (
        psnr(truth, srengine.reconstruct(low, "asds", assumed, iterations=2))
        for assumed in (DEGRADATION, wrong, srengine.Degradation(scale=3))
    )
    assert told > guessed + 1
    for word, score in {"told": told, "sigma=2.4": guessed, "estimated": estimated}.items():
        found = results("compare", path, "--methods", "asds", *quick, "--assume", word)
        assert scores(found, "ASDS") == pytest.approx([score], abs=1e-3)
        assert "σ 1.6" in found["protocol"]["in_words"]["Degradation"]
    assert "estimated" in found["protocol"]["in_words"]["Assumed"]
    swept = results("sweep", path, "--method", "asds", *quick, "--vary", "assumed_sigma=1.6,2.4")
    assert [mean["psnr"] for mean in swept["means"]] == pytest.approx([told, guessed], abs=1e-3)
    assert swept["protocol"]["in_words"]["Assumed"] == "the true degradation, but sigma varied"


def test_a_sweep_takes_fractions_and_a_ratio_for_each_axis(photos, tmp_path, results):
    options = ["--method", "bicubic", "--vary", "scale=1.5,2x1", "--figure", tmp_path / "c.svg"]
    found = results("sweep", photos / "b.png", *options, "--csv", tmp_path / "t.csv")
    for mean, scale in zip(found["means"], (1.5, (2, 1)), strict=True):
        degradation, truth = DEGRADATION.replace(scale=scale), load(photos / "b.png")
        image = srengine.reconstruct(degradation.apply(truth), "bicubic", degradation)
        assert mean["psnr"] == pytest.approx(psnr(truth, image, 2), abs=1e-3)
    assert [mean["scale"] for mean in found["means"]] == [1.5, "2,1"]


def test_each_slice_gets_its_own_noise_and_degrade_writes_the_same(photos, tmp_path, results):
    np.save(stack := tmp_path / "stack.npy", [image := load(photos / "b.png")] * 2)
    options = ["--noise", 5, "--seed", 3]
    assert run("degrade", stack, tmp_path / "low.npy", *options).exit_code == 0
    lows = np.load(tmp_path / "low.npy")
    assert np.std(lows[0] - lows[1]) == pytest.approx(5 * 2**0.5, rel=0.2)
    options += ["--methods", "bicubic", "--score", "0:255"]
    truth = [psnr(image, srengine.reconstruct(low, "bicubic", DEGRADATION)) for low in lows]
    assert scores(results("compare", stack, *options), "Bicubic") == pytest.approx(truth, abs=1e-3)
    same = scores(results("compare", stack, *options, "--same-noise", "true"), "Bicubic")
    assert same == pytest.approx([truth[0]] * 2, abs=1e-3)


def test_noise_is_swept_over_a_set(photos, tmp_path, results):
    options = ["--method", "bicubic", "--vary", "noise=1:100:3:log", "--figure", tmp_path / "c.pdf"]
    truth = [
        np.mean([expected(p, "bicubic", DEGRADATION.replace(noise=n)) for p in photos.iterdir()])
        for n in (1, 10, 100)
    ]
    means = results("sweep", photos, *options)["means"]
    assert [mean["psnr"] for mean in means] == pytest.approx(truth, abs=1e-3)
    assert (tmp_path / "c.pdf").read_bytes().startswith(b"%PDF")


def test_a_point_that_fails_leaves_the_others_on_show(tmp_path, brain):
    np.save(tmp_path / "small.npy", brain[:28, :28])
    result = run("sweep", tmp_path / "small.npy", "--vary", "scale", "--set", "iterations=1")
    assert re.findall(r"(?m)^  (\d) +\d\d\.\d\d", result.stdout) == ["2", "3"]
    assert "scale=4" in result.stderr


def test_every_parameter_has_values_to_suggest():
    for method in METHODS.values():
        for name in variables(method.defaults):
            assert len(Axis.parse(name, method.defaults).values) > 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("sweep --vary noise=0:1:1000000", "beyond the limit"),
        ("sweep --vary noise=0:1:1000 --vary momentum=0:0.5:1000", "beyond the limit"),
        ("sweep --vary noise=0:1:5:log", "above 0"),
        ("sweep --vary noise=0:inf:5", "FIRST:LAST:COUNT"),
        ("sweep --vary scale=2,9", "from 1 to 8"),
        ("sweep --vary seed", "seed has no effect unless noise is above 0"),
        ("sweep --vary denoising", "denoising has no effect unless noise is auto"),
        ("sweep --vary assumed_sigma --assume blur=box", "no effect"),
        ("sweep --vary scale --low photos", "no effect on real"),
        ("compare --assume wrong", "told, estimated or NAME=VALUE"),
        ("compare --assume scale=4", "cannot be assumed"),
        ("compare --scale 2,2,2", "one scale, or two"),
        ("sweep --vary speed=1", "no 'speed'"),
        ("sweep --vary noise --vary noise", "two different"),
        ("sweep --vary sigma --blur box", "no effect"),
        ("compare --slices 0", "every:5"),
        ("compare --series 9", "no series 9"),
        ("compare --protocol mine", "no protocol"),
        ("compare --protocol proposed-paper --scale 2", "leave out --scale"),
        ("compare --score 5:1", "a window"),
        ("compare --with photos", "TITLE=PATH"),
        ("compare --with Bicubic=photos", "Two columns"),
        ("compare --with Net=other.png", "matches"),
        ("compare --set amdl.dictionary=none.npz", "cannot be read"),
        ("compare --csv nowhere/out.csv", "Cannot write"),
        ("compare --csv photos", "not a file"),
        ("compare --csv x --json x", "same path"),
        ("compare --figure photos/a.png", "one of the inputs"),
        ("compare --figure out.gif", ".svg"),
    ],
)
def test_a_mistake_is_refused_before_any_work(arguments, message, photos, monkeypatch):
    monkeypatch.chdir(photos.parent)
    monkeypatch.setattr("srengine.study.experiments.running.run", pytest.fail)
    shutil.copy(photos / "a.png", "other.png")
    result = run(*arguments.split(), "photos")
    assert (result.exit_code, result.stderr.count("\n")) == (1, 1)
    assert message in result.stderr


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "srengine", "sweep", "--help"]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert not re.search("numba|scipy|matplotlib|distributed|pydicom", imported)
