"""The JPEG family for pydicom, through imagecodecs."""

from collections.abc import Callable
from functools import cache, partial
from struct import unpack_from
from typing import Any

import numpy as np
from pydicom import uid
from pydicom.encaps import encapsulate
from pydicom.pixels.decoders.base import Decoder, DecodeRunner, get_decoder

from srengine.errors import InputError
from srengine.io.guards import DAMAGED, Unreadable, reading

JPEG_2000 = (
    uid.JPEG2000Lossless,
    uid.JPEG2000,
    uid.HTJ2KLossless,
    uid.HTJ2KLosslessRPCL,
    uid.HTJ2K,
)
JPEG = (*uid.JPEGTransferSyntaxes, *uid.JPEGLSTransferSyntaxes)
START_OF_FRAME = {0xC0, 0xC1, 0xC2, 0xC3, 0xC9, 0xCA, 0xCB, 0xF7}
END_OF_IMAGE = b"\xff\xd9"


@cache
def decoder_for(syntax: uid.UID) -> Decoder:
    if syntax in (*uid.UncompressedTransferSyntaxes, uid.RLELossless):
        return get_decoder(syntax)
    if not is_available(syntax):
        name = syntax.name.partition(",")[0].partition(":")[0]
        raise Unreadable(f"its compression ({name}) is not supported")
    decoder = Decoder(syntax)  # not the shared one, whose result depends on what is installed
    decoder.add_plugin("imagecodecs", (__name__, decode.__name__))
    return decoder


def is_available(syntax: str) -> bool:
    """Whether `decode` takes this transfer syntax. Pydicom asks both of a plug-in."""
    return syntax in (*JPEG, *JPEG_2000)


def decode(data: bytes, runner: DecodeRunner) -> bytes:
    import imagecodecs

    syntax, shape = runner.transfer_syntax, (runner.rows, runner.columns, runner.samples_per_pixel)
    # A decoder would allocate whatever the stream declares, and fill a missing end with grey.
    if _declared_shape(data, syntax) != shape or END_OF_IMAGE not in data:
        raise Unreadable(DAMAGED)
    if syntax in JPEG_2000:
        image = imagecodecs.jpeg2k_decode(data)
    elif syntax in uid.JPEGLSTransferSyntaxes:
        image = imagecodecs.jpegls_decode(data)
    else:  # the samples as they are: pydicom converts the colours
        space = "RGB" if runner.samples_per_pixel == 3 else None
        image = imagecodecs.jpeg_decode(data, colorspace=space, outcolorspace=space)
    runner.set_option("planar_configuration", int(image.ndim == 3 and image.shape != shape))
    return image.astype(runner.pixel_dtype).tobytes()


def _declared_shape(data: bytes, syntax: uid.UID) -> tuple[int, ...]:
    if syntax in JPEG_2000:
        right, bottom, left, top, samples = unpack_from(
            ">8x4I16xH", data, data.index(b"\xff\x4f\xff\x51")
        )
        return bottom - top, right - left, samples
    at = 2
    while (marker := data[at + 1]) not in START_OF_FRAME:
        at += 1 if marker == 0xFF else 2 + int.from_bytes(data[at + 2 : at + 4])
    return unpack_from(">HHB", data, at + 5)


def check_decoders() -> list[str]:
    """The compressed transfer syntaxes, each after it has decoded an image correctly."""
    import imagecodecs

    encoders: dict[uid.UID, Callable[..., Any]] = {
        uid.JPEGBaseline8Bit: partial(imagecodecs.jpeg8_encode, level=100),
        uid.JPEGExtended12Bit: partial(imagecodecs.jpeg8_encode, level=100, bitspersample=12),
        uid.JPEGLosslessSV1: partial(imagecodecs.jpeg8_encode, lossless=True, bitspersample=16),
        uid.JPEGLSLossless: imagecodecs.jpegls_encode,
        uid.JPEG2000Lossless: partial(imagecodecs.jpeg2k_encode, codecformat="j2k"),
        uid.HTJ2KLossless: partial(imagecodecs.htj2k_encode, reversible=True),
    }
    for syntax, encode in encoders.items():
        bits, slope = (8, 2) if syntax == uid.JPEGBaseline8Bit else (16, 30)
        ramp = (slope * np.add.outer(range(32), range(48))).astype(f"uint{bits}")
        options: dict[str, Any] = {
            "rows": 32,
            "columns": 48,
            "samples_per_pixel": 1,
            "number_of_frames": 1,
            "bits_allocated": bits,
            "bits_stored": bits,
            "pixel_representation": 0,
            "photometric_interpretation": "MONOCHROME2",
        }
        with reading(syntax.name):
            decoded, _ = decoder_for(syntax).as_array(encapsulate([bytes(encode(ramp))]), **options)
        if not np.allclose(decoded, ramp, atol=2):
            raise InputError(f"{syntax.name} decodes to wrong values.")
    return [syntax.name for syntax in encoders]
