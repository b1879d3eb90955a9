"""The user's own network or function as a method. The truth is plain pixel repetition."""

import threading

import numpy as np
import onnx
import pydicom
import pytest
from click.testing import CliRunner

import srengine
from srengine import Degradation, InputError, reconstruct
from srengine.cli import main
from srengine.errors import Cancelled
from srengine.imaging.colour import luma
from srengine.io import SAMPLES
from srengine.learning.network import foreign
from srengine.monitor import watch

TWICE = Degradation(scale=2)
BLUR = "b = AveragePool <kernel_shape = [9, 9], pads = [4, 4, 4, 4]> (x)  y = Resize(b, , double)"
SQUARE = "s = Mul(x, x)  y = Resize(s, , double)"


def repeated(image):
    return image.repeat(2, axis=0).repeat(2, axis=1)


def resize(*scales):
    return f"s = Constant <value_floats = {list(map(float, scales))}> ()  y = Resize(x, , s)"


def run(*words):
    result = CliRunner().invoke(main, list(map(str, words)))
    assert result.exit_code == 0, result.output
    return result.output


@pytest.mark.parametrize(
    ("takes", "body"),
    [
        ("float[n, 1, h, w] x", resize(1, 1, 2, 2)),
        ("float[1, 3, h, w] x", resize(1, 1, 2, 2)),
        ("float[n, c, h, w] x", resize(1, 1, 2, 2)),
        ("float[n, h, w, 3] x", resize(1, 2, 2, 1)),
        ("float[4, 24, 40, 1] x", resize(1, 2, 2, 1)),
        ("float[1, 1, 224, 224] x", resize(1, 1, 2, 2)),
        ("float[3, h, w] x", resize(1, 2, 2)),
        ("float[h, w] x", resize(2, 2)),
        ("double[1, 1, h, w] x", "f = Cast <to = 1> (x)  y = Resize(f, , double)"),
    ],
)
def test_layout_channels_and_size_are_found_and_the_result_is_left_as_it_is(
    takes, body, network, random
):
    low = random.normal(-300, 500, (67, 45))
    assert np.allclose(reconstruct(low, network(body, takes), TWICE), repeated(low), atol=0.01)


def test_a_network_of_bytes_gets_bytes(network, random):
    low = random.integers(256, size=(20, 30), dtype=np.uint8)
    result = reconstruct(low, network(takes="uint8[1, 1, h, w] x"), TWICE)
    assert np.allclose(result, repeated(low), atol=1e-3)


def test_colour_goes_to_three_channels_or_as_luma_to_one(network, random):
    low = random.uniform(0, 255, (20, 30, 4))
    plain = reconstruct(low, "bicubic", TWICE)
    grey = reconstruct(low, network(), TWICE)
    assert np.allclose(luma(grey), repeated(luma(low)), atol=1e-3)
    assert np.allclose(np.diff(grey[..., :3]), np.diff(plain[..., :3]), atol=1e-3)
    colour = reconstruct(low, network(takes="float[1, 3, h, w] x", name="rgb.onnx"), TWICE)
    assert np.allclose(colour[..., :3], repeated(low[..., :3]), atol=1e-3)
    assert np.array_equal(colour[..., 3], plain[..., 3])


def test_tiles_leave_no_seams(network, random, monkeypatch):
    low = random.random((150, 333))
    whole = reconstruct(low, network(BLUR), TWICE)
    fixed = network(BLUR, "float[1, 1, 48, 100] x", "fixed.onnx")
    assert np.allclose(reconstruct(low, fixed, TWICE), whole, atol=1e-5)
    monkeypatch.setattr(foreign, "LARGEST_TILE", 128)
    assert np.allclose(reconstruct(low, network(BLUR), TWICE), whole, atol=1e-5)


def test_a_network_that_needs_even_sides_gets_them(network, random):
    body = """a = SpaceToDepth <blocksize = 8> (x)  b = DepthToSpace <blocksize = 8> (a)
        y = Resize(b, , double)"""
    low = random.random((67, 45))
    assert np.allclose(reconstruct(low, network(body), TWICE), repeated(low), atol=1e-5)


def test_a_network_that_keeps_the_size_gets_the_bicubic_enlargement(network, brain):
    path, fraction = network("y = Mul(x, x)"), Degradation(scale=1.5)
    result = reconstruct(brain, path, fraction, black=0, white=100)
    assert np.allclose(result, reconstruct(brain, "bicubic", fraction) ** 2 / 100, atol=0.01)


@pytest.mark.parametrize(
    ("values", "stated", "expected"),
    [
        ([-1000, 0, 1000], {}, [-1000, -500, 1000]),
        ([0, 51, 102], {}, [0, 10.2, 40.8]),
        ([-1000, 0, 1000], {"black": 0, "white": 500}, [2000, 0, 2000]),
        ([-1000, 0, 1000], {"network_black": -1}, [1000, 0, 1000]),
        ([0, 1, 2], {"network_white": 255}, [0, 127.5, 510]),
    ],
)
def test_the_range_of_values_can_be_stated(values, stated, expected, network):
    result = reconstruct(np.array([values]), network(SQUARE), TWICE, **stated)
    assert result[0, ::2] == pytest.approx(expected, abs=0.01)


def test_padding_does_not_set_the_range(network):
    low = np.tile([-3024.0] * 8 + [-1000, 0, 1000] * 8, (16, 1))
    result = reconstruct(low, network(SQUARE), TWICE, padding=-3024)
    assert result[0, -6::2] == pytest.approx([-1000, -500, 1000], abs=0.01)
    assert result[0, 0] == pytest.approx(-3024, abs=0.01)


@pytest.mark.parametrize(
    ("body", "takes", "message"),
    [
        (resize(1, 1, 3, 3), "float[1, 1, h, w] x", "mine.onnx enlarges by 3, and the scale is 2"),
        ("y = mine.Magic(x)", "float[1, 1, h, w] x", "the operator Magic, which is not supported"),
        ("y = Magic(x)", "float[1, 1, h, w] x", "the operator Magic, which is not supported"),
        ("y = Add(x, z)", "float[1, 1, h, w] x, float[1] z", "takes 2 inputs"),
        ("y = Identity(x)", "string[1, 1, h, w] x", "of the type string"),
        ("y = Flatten(x)", "float[1, 3, 32, 32] x", "does not turn a grey or RGB image into"),
        ("y = Resize(x, , double)", "float[1, 5, 32, 32] x", "does not turn a grey or RGB image"),
        ("r = Log(x)  y = Resize(r, , double)", "float[1, 1, h, w] x", "are not finite"),
    ],
)
def test_a_model_that_does_not_suit_gets_one_sentence(body, takes, message, network, capfd):
    with pytest.raises(InputError, match=message):
        reconstruct(np.eye(9), network(body, takes), TWICE)
    assert capfd.readouterr() == ("", "")


def test_other_mistakes_get_one_sentence(network):
    path = network()
    with pytest.raises(InputError, match="Choose the network's"):
        reconstruct(np.eye(9), "onnx", TWICE)
    with pytest.raises(InputError, match="White must be above black"):
        reconstruct(np.eye(9), path, TWICE, black=5, white=5)
    with pytest.raises(InputError, match="within the slice"):
        reconstruct(np.ones((9, 9, 9)), path, Degradation(scale=(2, 1, 1)))
    path.write_bytes(path.read_bytes()[:40])
    with pytest.raises(InputError, match="is not an ONNX file, or it is damaged"):
        reconstruct(np.eye(9), path, TWICE)


@pytest.mark.parametrize("method", ["onnx", "unrolled"])
def test_a_model_cannot_read_other_files(method, network, tmp_path, monkeypatch):
    model = onnx.load(path := network())
    scales = onnx.numpy_helper.from_array(np.float32([1, 1, 2, 2]), "double")
    model.graph.initializer[0].CopyFrom(scales)
    onnx.save(model, path, save_as_external_data=True, location="other.bin", size_threshold=0)
    monkeypatch.chdir(tmp_path)
    file = {"file" if method == "onnx" else "weights": path}
    with pytest.raises(InputError, match="keeps weights in other files"):
        reconstruct(np.eye(9), method, TWICE, **file)


def test_a_network_is_stopped_in_the_middle_of_a_run(network):
    endless = """forever = Constant <value = bool {1}> ()
        y = Loop(, forever, x) <body = turn (int64 i, bool go, float[1, 1, h, w] a)
            => (bool on, float[1, 1, h, w] b) { on = Identity(go)  b = Neg(a) }>"""
    (stop := threading.Event()).set()
    with watch(stop), pytest.raises(Cancelled):
        reconstruct(np.eye(9), network(endless), TWICE)


def test_a_function_works_in_the_images_units(random):
    low = random.normal(-300, 500, (9, 12)).astype(np.float32)
    assert np.array_equal(reconstruct(low, repeated, TWICE), repeated(low))
    with pytest.raises(InputError, match=r"of the shape \(27, 36\), not float32 of the shape"):
        reconstruct(low, repeated, Degradation(scale=3))


def test_compare_takes_files_and_notices_when_one_changes(network, tmp_path):
    (tmp_path / "Jane Doe").mkdir()
    first, second = network(name="Jane Doe/a.onnx"), network(BLUR, name="b.onnx")
    words = ["compare", SAMPLES["Head MR"], "--scale", 2, "--methods", f"bicubic,{first},{second}"]
    said = run(*words, "--set", f"{second}.white=300")
    assert "a.onnx − Bicubic" in said
    assert "white=300" in said
    assert "Jane" not in said

    def score():
        return srengine.compare(SAMPLES["Head MR"], [first], TWICE).rows[0][2]

    before = score()
    first.write_bytes(second.read_bytes())
    assert score() < before - 1


def test_a_derived_dicom_names_neither_the_file_nor_a_blur(network, tmp_path):
    run("upscale", SAMPLES["Head MR"], tmp_path / "out.dcm", "--method", network(name="Doe.onnx"))
    header = pydicom.dcmread(tmp_path / "out.dcm")
    assert "onnx, file=custom" in header.DerivationDescription
    assert "blur" not in header.DerivationDescription
    assert "Doe" not in str(header)


def test_a_published_network_of_one_fixed_size_beats_bicubic(public_data):
    methods = ["bicubic", public_data / "networks" / "subpixel_cnn.onnx"]
    protocol = Degradation(scale=3, blur="bicubic", noise=0)
    plain, learned = srengine.compare(public_data / "photos" / "set5", methods, protocol).means
    assert (plain[2], learned[2]) == pytest.approx((30.4, 31.25), abs=0.1)
