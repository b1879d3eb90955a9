"""PNG, JPEG, BMP, WebP, AVIF and GIF."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, PngImagePlugin

from srengine.arrays import Pixels
from srengine.errors import InputError
from srengine.io.guards import TOO_MANY_PIXELS, Unreadable
from srengine.io.profiles import convert, describes, to_srgb
from srengine.io.raster import Size, raster_series
from srengine.io.series import Derivation, Series, is_own
from srengine.io.sources import File

FORMATS = ("PNG", "JPEG", "BMP", "WEBP", "AVIF", "GIF")
PNG_CHANNELS = {0: 1, 2: 3, 4: 2, 6: 4}  # by colour type
PNG_HEADER_BYTES = 33  # the signature and the first chunk


def recognises(file: File) -> bool:
    signatures = (b"\x89PNG", b"\xff\xd8\xff", b"BM", b"GIF8")
    is_avif = file.head[4:8] == b"ftyp" and b"avi" in file.head[8 : file.head[3]]
    return file.head.startswith(signatures) or file.head[8:12] == b"WEBP" or is_avif


def read(file: File) -> list[Series]:
    with file.open() as stream:
        try:
            image = Image.open(stream, formats=FORMATS)
        except Image.DecompressionBombError as error:
            raise Unreadable(TOO_MANY_PIXELS) from error
        # A PNG's own `getexif` would decode the pixels.
        turn = Image.Image.getexif(image).get(ExifTags.Base.Orientation, 1)
    deep = image.format == "PNG" and file.head[24] == 16  # Pillow would cut its colour to 8 bits
    mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
    mode += "A" if image.has_transparency_data else ""
    channels = PNG_CHANNELS[file.head[25]] if deep else len(mode)

    profile = image.info.get("icc_profile")
    is_for_press = image.mode == "CMYK" and describes(profile, "CMYK")

    def load(index: int) -> Pixels:
        with file.open() as stream:
            if deep:
                import imagecodecs

                stored = np.atleast_3d(imagecodecs.png_decode(stream.read()))[..., :channels]
                return to_srgb(stored, profile)
            opened = Image.open(stream, formats=FORMATS)
            if profile and is_for_press:
                return convert(np.asarray(opened), profile, "cmyk")
            return to_srgb(np.asarray(opened.convert(mode)), profile)

    # A picture's resolution is for printing, and tells only the shape of its pixels.
    stated = (image.info.get(key) for key in ("aspect", "jfif_density", "dpi"))
    across, down = map(float, next(filter(None, stated), (1, 1)))
    size = Size(pixel_shape=(across, down) if 0 < down / 8 <= across <= 8 * down else None)

    shape = (1, image.height, image.width, channels)
    series = raster_series(file, shape, np.dtype("u2" if deep else "u1"), load, turn, size)
    return [replace(series, processed=is_own(image.info.get("Software")))]


def check_png(source: Series, name: str) -> None:
    if len(source.pixels) > 1:
        raise InputError(
            f"Cannot write {name}: a PNG holds one slice, not {len(source.pixels)}; "
            "use .tif, .nii or a folder."
        )
    image = source.pixels[0]
    if not np.array_equal(image, np.clip(np.rint(image, dtype=float), 0, 65535)):
        raise InputError(
            f"Cannot write {name}: a PNG holds only whole numbers from 0 to 65535, and the source "
            "has others; use .tif, .nii or .dcm."
        )


def write_png(path: Path, result: Series, source: Series, derivation: Derivation) -> None:
    import imagecodecs

    image = result.pixels[0]
    if source.inverted:  # a PNG cannot say that its lowest value is white
        image = (source.value_range or (0, source.pixels[0].max()))[1] - image
    depth = np.uint8 if source.pixels.dtype.itemsize == 1 else np.uint16
    levels = np.clip(np.rint(image), 0, np.iinfo(depth).max).astype(depth)
    encoded = bytes(imagecodecs.png_encode(levels))  # Pillow cannot write 16-bit colour
    with path.open("wb") as stream:
        stream.write(encoded[:PNG_HEADER_BYTES])
        PngImagePlugin.putchunk(stream, b"tEXt", f"Software\0{derivation}".encode())
        stream.write(encoded[PNG_HEADER_BYTES:])
