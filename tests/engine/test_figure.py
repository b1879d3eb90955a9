"""Figures are read back, and held against pixels that are worked out here."""

import base64
import io
import re
import struct
import zlib
from dataclasses import replace
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from PIL import Image
from scipy import ndimage
from skimage.metrics import peak_signal_noise_ratio

from srengine import Degradation, InputError
from srengine.display.maps import Map
from srengine.imaging.geometry import Geometry
from srengine.io import Series
from srengine.study.conventions import Convention
from srengine.study.publishing.display import Display, Window
from srengine.study.publishing.figure import FORMATS, draw_comparison, write_comparison
from srengine.study.publishing.options import FigureOptions
from srengine.study.rois import Kind, Roi
from srengine.study.trial import Enhancement, Original, Trial

SVG = "{http://www.w3.org/2000/svg}"
MARK = (255, 196, 0)
REGION = Roi(Kind.RECTANGLE, (20, 12), (8, 4))
SMALL = FigureOptions(width=90)


def compared(pixels, kind=Trial, **details):
    details["geometry"] = Geometry.of((1, *pixels.shape), details.pop("spacing", None))
    series = Series("Secret Name.png", pixels[None], **{"value_range": (0, 255)} | details)
    trial = kind(Original(series), Degradation(scale=2, noise=0))
    return trial, {"Bicubic": trial.result("bicubic", {})}


def rgb(values):
    shown = np.clip(np.rint(values), 0, 255).astype(np.uint8)
    return shown if shown.ndim == 3 else np.dstack([shown] * 3)


def enlarged(image, across, down=None):
    return image.repeat(down or across, 0).repeat(across, 1)


def svg_images(contents):
    """Each with the width and the height of one of its pixels on the page."""
    for element in ElementTree.fromstring(contents).iter(f"{SVG}image"):
        kind, data = element.get("{http://www.w3.org/1999/xlink}href").split(",")
        assert kind == "data:image/png;base64" and "pixelated" in element.get("style")
        image = np.array(Image.open(io.BytesIO(base64.b64decode(data))).convert("RGB"))
        across, _, _, down = map(float, element.get("transform")[7:].split()[:4])
        yield image[:: int(np.sign(down))], across, abs(down)


def pdf_images(contents):
    assert b"DCTDecode" not in contents and b"/Interpolate" not in contents
    for head, body in re.findall(
        rb"(?s)obj\n(<< /Type /XObject.*?)\nstream\n(.*?)\nendstream", contents
    ):
        if b"/Subtype /Image" not in head:
            continue
        width, height, bits = (
            int(re.search(rb"/%b\s+(\d+)" % key, head)[1])
            for key in (b"Width", b"Height", b"BitsPerComponent")
        )
        palette = re.search(
            rb"(?s)/Indexed\s+/DeviceRGB\s+\d+\s+\((.*?[^\\](?:\\\\)*)\)\s*\]", head
        )
        chunks = {b"IHDR": struct.pack(">2I5B", width, height, bits, 3 if palette else 2, 0, 0, 0)}
        if palette:
            escapes = {b"n": b"\n", b"r": b"\r"}
            chunks[b"PLTE"] = re.sub(
                rb"(?s)\\(.)", lambda m, e=escapes: e.get(m[1], m[1]), palette[1]
            )
        # A PDF's stream with a predictor is a PNG's data.
        png = b"\x89PNG\r\n\x1a\n" + b"".join(
            struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))
            for name, data in (chunks | {b"IDAT": body, b"IEND": b""}).items()
        )
        yield np.array(Image.open(io.BytesIO(png)).convert("RGB"))


def png_images(contents):
    """The patches that are not paper, and are too large for letters."""
    page = np.array(Image.open(io.BytesIO(contents)).convert("RGB"))
    patches = ndimage.find_objects(ndimage.label((page != 255).any(axis=2))[0])
    return [page[patch] for patch in patches if min(page[patch].shape[:2]) > page.shape[1] / 10]


def words(contents):
    return [text.text for text in ElementTree.fromstring(contents).iter(f"{SVG}text")]


def shown(trial, results, **choices):
    contents = draw_comparison("svg", trial, results, region=REGION, **choices)
    return [image for image, *_ in svg_images(contents)]


@pytest.fixture
def grey(random):
    return random.integers(20, 200, (32, 48)).astype(np.float32)


@pytest.mark.parametrize("channels", [(), (3,)])
def test_every_format_holds_the_exact_pixels(random, channels):
    pixels = random.integers(20, 200, (32, 48, *channels)).astype(np.float32)
    trial, results = compared(pixels)
    wholes = [rgb(pixels), enlarged(rgb(trial.low), 2), rgb(results["Bicubic"].image)]
    insets = [whole[4:12, 8:20] for whole in wholes]
    expected = [image for pair in zip(wholes, insets, strict=True) for image in pair]
    options = FigureOptions(magnification=3)
    png, pdf, svg = (
        draw_comparison(kind, trial, results, region=REGION, options=options) for kind in FORMATS
    )
    np.testing.assert_equal([image for image, *_ in svg_images(svg)], expected)
    np.testing.assert_equal(list(pdf_images(pdf)), expected)

    patches = png_images(png)
    for patch, whole in zip(patches[:3], wholes, strict=True):
        frame = (patch == MARK).all(axis=2)
        np.testing.assert_equal(patch[~frame], enlarged(whole, 3)[~frame])
        inside = np.argwhere(ndimage.binary_fill_holes(frame) & ~frame)
        assert (*inside.min(axis=0), *inside.max(axis=0) + 1) == (12, 24, 36, 60)
    for patch, inset in zip(patches[3:], insets, strict=True):
        inside = patch[(patch != MARK).any(axis=2)]
        np.testing.assert_equal(inside.reshape(96, 144, 3), enlarged(inset, 12))


@pytest.mark.parametrize("insets", ["below", "corner"])
@pytest.mark.parametrize("aspect", [0.37, 1, 2.5])
def test_insets_of_any_shape_are_whole_multiples_in_a_png(grey, insets, aspect):
    trial, _ = compared(grey, spacing=(aspect, 1))
    region = Roi(Kind.RECTANGLE, (2, 3), (9, 8))
    options, display = FigureOptions(insets=insets, width=60), Display(hidden=("low",))
    png = draw_comparison("png", trial, {}, region=region, options=options, display=display)
    page = np.array(Image.open(io.BytesIO(png)).convert("RGB"))
    frames = (page == MARK).all(axis=2)
    holes = ndimage.find_objects(ndimage.label(ndimage.binary_fill_holes(frames) & ~frames)[0])
    inset = page[holes[-1]]
    down, across = inset.shape[0] // 5, inset.shape[1] // 7
    np.testing.assert_equal(inset, enlarged(rgb(grey[3:8, 2:9]), across, down))
    assert down / across == pytest.approx(aspect, rel=0.02)


def test_the_display_is_as_on_screen(grey):
    trial, results = compared(grey, spacing=(1.0, 0.4))
    display = Display(
        window=Window(level=100, width=51),
        inverted=True,
        flip_horizontally=True,
        flip_vertically=True,
    )
    svg = draw_comparison("svg", trial, results, region=REGION, display=display)
    (whole, across, down), (inset, *_), *_ = svg_images(svg)
    expected = rgb((125.5 - grey) * 5).astype(int)
    assert np.abs(whole - expected[::-1, ::-1]).max() <= 1  # halves round either way
    np.testing.assert_equal(inset, whole[::-1, ::-1][4:12, 8:20][::-1, ::-1])
    assert down / across == pytest.approx(2.5, rel=1e-4)
    assert "from 74.5 to 125.5, inverted, flipped horizontally, flipped" in " ".join(words(svg))


def test_the_files_curve_applies_until_a_window_is_chosen(grey):
    def curve(values):
        return np.clip(values / 255, 0, 1) ** 2

    trial, results = compared(grey, voi_lut=curve, inverted=True)
    assert np.abs(shown(trial, results)[0].astype(int) - rgb(255 - 255 * curve(grey))).max() <= 1
    windowed = Display(window=Window(level=127.5, width=255))
    np.testing.assert_equal(shown(trial, results, display=windowed)[0], rgb(255 - grey))


def test_a_map_replaces_the_results_and_has_a_colour_bar(grey):
    trial, results = compared(grey)
    image = grey.copy()
    image[0, :2] += 99, -99
    results = {"Off": results["Bicubic"]._replace(image=image)}
    svg = draw_comparison("svg", trial, results, display=Display(map=Map.DIFFERENCE))
    images = [image for image, *_ in svg_images(svg)]
    np.testing.assert_equal(images[0], rgb(grey))
    assert images[4][0, :2].tolist() == [[0xFF, 0xE0, 0xA8], [0xB8, 0xE6, 0xFF]]
    assert not images[4][1:].any()
    assert {"-64", "+64", "Difference: each result less the original"} <= set(words(svg))


def test_scores_follow_the_convention_and_state_it(grey):
    trial, results = compared(grey)
    display = Display(window=Window(level=100, width=100), convention=Convention.WINDOW)
    text = " ".join(words(draw_comparison("svg", trial, results, display=display)))
    truth, result = (np.clip(x, 50, 150)[2:-2, 2:-2] for x in (grey, results["Bicubic"].image))
    assert f"(c) Bicubic {peak_signal_noise_ratio(truth, result, data_range=100):.2f} dB" in text
    assert "×2, box blur, no noise added" in text and "range 50 to 150" in text


def test_an_enhancement_stands_beside_the_acquired_image(grey):
    trial, results = compared(grey, Enhancement)
    acquired, _, result, inset = shown(trial, results)
    np.testing.assert_equal(acquired, enlarged(rgb(grey), 2))
    np.testing.assert_equal(inset, rgb(results["Bicubic"].image)[8:24, 16:40])
    again = results["Bicubic"].image.reshape(32, 2, 48, 2).mean(axis=(1, 3))
    text = " ".join(words(draw_comparison("svg", trial, results)))
    assert f"misfit {np.sqrt(np.mean((again - grey) ** 2)):.2f}" in text and "PSNR" not in text
    assert result.shape == (64, 96, 3)


def test_the_automatic_region_is_where_the_reference_has_detail(grey):
    pixels = np.full((64, 64), 90, np.float32)
    pixels[40:56, 8:24] = enlarged(grey[:8, :8], 2)
    trial, results = compared(pixels)
    noisy = {"Noisy": results["Bicubic"]._replace(image=pixels[::-1, ::-1])}
    insets = [list(svg_images(draw_comparison("svg", trial, r)))[1][0] for r in (results, noisy)]
    np.testing.assert_equal(insets[0], insets[1])
    assert insets[0].shape[:2] == (16, 16) and (insets[0] != 90).mean() > 0.7


def test_text_stays_text_and_nothing_private_is_written(grey, tmp_path):
    trial, results = compared(grey, patient="Secret^Name ID12345")
    title = r"$\alpha$ <b>&amp; 5% Привет η"
    results = {"$x_$\x00<&": results["Bicubic"]._replace(remark="It is shifted.")}
    for kind in FORMATS:
        path = tmp_path / f"figure.{kind}"
        write_comparison(path, trial, results, options=SMALL.replace(title=title))
        first = path.read_bytes()
        with matplotlib.rc_context({"savefig.bbox": "tight", "text.usetex": True}):
            write_comparison(path, trial, results, options=SMALL.replace(title=title))
        assert path.read_bytes() == first
        assert not re.search(rb"Secret|ID12345|CreationDate|dc:date", first)
        assert tmp_path.name.encode() not in first
    assert {title, "(c) $x_$ <&", "It is shifted."} <= set(words(first))
    pdf = (tmp_path / "figure.pdf").read_bytes()
    assert b"/FontFile2" in pdf and b"/Type3" not in pdf


def test_bad_requests_are_refused_and_write_nothing(grey, tmp_path):
    source = tmp_path / "source.png"
    source.write_bytes(b"mine")
    trial, results = compared(grey, files=(source,))
    unfinished = {"Half": results["Bicubic"]._replace(progress=0.5)}
    outside = Roi(Kind.RECTANGLE, (50, 0), (60, 9))
    for name, given, choices, message in [
        ("a.jpg", results, {}, "must end in .png"),
        ("source.png", results, {}, "one of the inputs"),
        ("a.png", unfinished, {}, "Half is not finished"),
        ("a.png", results, {"region": outside}, "holds no pixel"),
        ("a.png", results, {"options": FigureOptions(magnification=1)}, "too coarse"),
        ("no/a.svg", results, {"options": replace(SMALL, scores=False)}, "Cannot write"),
    ]:
        with pytest.raises(InputError, match=message):
            write_comparison(tmp_path / name, trial, given, **choices)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"mine"]
