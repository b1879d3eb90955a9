"""The user's own network or function, whose result is used as it is. See docs/methods/onnx.md."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from srengine.arrays import Floats, Pixels
from srengine.degradation import Degradation
from srengine.errors import InputError
from srengine.imaging.colour import each_channel, is_colour, luma, without_alpha
from srengine.imaging.outliers import without_padding
from srengine.imaging.resampling import resize
from srengine.learning.network import foreign
from srengine.parameters import Parameters, parameter
from srengine.problem import Method

SUFFIX = ".onnx"
ANY = (-1e9, 1e9)
OVERSHOOT = 40  # by which blur and noise may take an 8-bit picture beyond 0 to 255
# Networks for luma learn the Y of YCbCr, which spans 16 to 235. These are its 0 and its 255.
YCBCR = -16 * 255 / 219, 239 * 255 / 219


@dataclass(frozen=True)
class OwnParameters(Parameters):
    file: str = parameter(
        "", "Network file", "An ONNX model that enlarges an image.", filter="Network (*.onnx)"
    )
    black: float | None = parameter(
        None,
        "Black",
        "In the image's units. With auto, it is an 8-bit picture's own, or the lowest value.",
        bounds=ANY,
    )
    white: float | None = parameter(
        None,
        "White",
        "In the image's units. With auto, it is an 8-bit picture's own, or the highest value.",
        bounds=ANY,
    )
    network_black: float | None = parameter(
        None,
        "Network's black",
        "What the network takes and gives for black. With auto, it is 0.",
        bounds=ANY,
    )
    network_white: float | None = parameter(
        None,
        "Network's white",
        "The same for white. With auto, it is 1, or 255 if the network takes bytes.",
        bounds=ANY,
    )


def enlarge(
    low: Pixels, degradation: Degradation, padding: float | None, p: OwnParameters
) -> Floats:
    """The network gives the luma or the colours, and chroma, alpha and padding are bicubic."""
    if not p.file:
        raise InputError("Choose the network's .onnx file.")
    network, shape = foreign.load(Path(p.file)), degradation.enlarged(low.shape)
    if network.ratios not in (degradation.scales, (1, 1)):
        found, asked = (
            ",".join(map(str, dict.fromkeys(each))) for each in (network.ratios, degradation.scales)
        )
        raise InputError(f"{network.name} enlarges by {found}, and the scale is {asked}.")

    def bicubic(image: Pixels) -> Floats:
        return each_channel(lambda plane: resize(plane, shape), image)

    visible = without_alpha(without_padding(low, padding))
    in_colour = is_colour(low) and network.channels == 3
    given = np.atleast_3d(visible if in_colour else luma(visible)).astype(np.float32)
    plain, (gain, offset) = bicubic(given), _mapping(visible, network, p)
    source = plain if network.ratios == (1, 1) else given  # as SRCNN and VDSR expect
    source = np.broadcast_to(source, (*source.shape[:2], network.channels))
    output = (network.enlarge(source * gain + offset) - offset) / gain
    if not np.isfinite(output).all():
        raise InputError(f"{network.name} gives values that are not finite.")
    result = bicubic(low)
    learned = output if in_colour else luma(output)[..., None]
    np.atleast_3d(without_alpha(result))[...] += learned - plain
    return result


def _mapping(
    image: Pixels, network: foreign.ForeignNetwork, p: OwnParameters
) -> tuple[np.float32, np.float32]:
    """The gain and the offset from the image's values to the network's."""
    least, most = float(image.min()), float(image.max())
    if least >= -OVERSHOOT and OVERSHOOT < most <= 255 + OVERSHOOT:
        least, most = YCBCR if is_colour(image) and network.channels == 1 else (0, 255)
    black = least if p.black is None else p.black
    white = (most if most > black else black + 1) if p.white is None else p.white
    floor = p.network_black or 0
    peak = (255 if network.dtype == np.uint8 else 1) if p.network_white is None else p.network_white
    if white <= black or peak <= floor:
        raise InputError("White must be above black, both for the image and for the network.")
    gain = (peak - floor) / (white - black)
    return np.float32(gain), np.float32(floor - gain * black)


METHOD = Method(
    name="onnx",
    title="Own network",
    summary="An ONNX model of your own. Its result is shown and scored as it is.",
    citation="",
    defaults=OwnParameters(),
    direct=enlarge,
)


def is_network(path: str | Path) -> bool:
    return Path(path).suffix.lower() == SUFFIX


def of_file(path: Path) -> Method:
    """The method `onnx`, with this file as its default and the file's name as its title."""
    return replace(METHOD, title=path.name, defaults=OwnParameters(file=str(path)))


def of_function(function: Callable[[Floats], Pixels]) -> Method:
    def call(low: Pixels, degradation: Degradation, padding: float | None, p: Parameters) -> Floats:
        result = np.asarray(function(low.astype(np.float32)))
        shape = (*degradation.enlarged(low.shape), *low.shape[2:])
        if result.shape != shape or result.dtype.kind not in "biuf":
            raise InputError(
                f"The function must return real numbers of the shape {shape}, "
                f"not {result.dtype} of the shape {result.shape}."
            )
        return result.astype(np.float32)

    return Method("function", "Own function", "", "", Parameters(), direct=call)
