"""Colour profiles. All colour is sRGB once it has been read."""

from functools import lru_cache
from itertools import product

import numpy as np

from srengine.arrays import Pixels
from srengine.io.guards import Unreadable

PROBES = np.array([list(product(range(0, 256, 51), repeat=3))], np.uint8)
ROUNDING = 2  # levels of 255 by which the many profiles of sRGB differ


def describes(profile: bytes | None, space: str) -> bool:
    """Whether an ICC profile is one for "RGB" or "CMYK"."""
    return profile is not None and profile[16:20] == space.ljust(4).encode()


def to_srgb(image: Pixels, profile: bytes | None) -> Pixels:
    """RGB of 8 or 16 bits, with any alpha, as its profile shows it. All else is left alone."""
    is_rgb = image.ndim == 3 and image.shape[2] >= 3 and image.dtype in ("u1", "u2")
    if not (is_rgb and profile and describes(profile, "RGB")) or _is_srgb(profile):
        return image
    return np.dstack([convert(image[..., :3], profile, "rgb"), image[..., 3:]])


def convert(colours: Pixels, profile: bytes, space: str) -> Pixels:
    import imagecodecs

    try:
        return imagecodecs.cms_transform(
            np.ascontiguousarray(colours),
            profile,
            imagecodecs.cms_profile("srgb"),
            colorspace=space,
            outcolorspace="rgb",
        )
    except imagecodecs.CmsError as error:
        raise Unreadable("its colour profile is damaged") from error


@lru_cache(8)
def _is_srgb(profile: bytes) -> bool:
    return bool(np.abs(convert(PROBES, profile, "rgb") - PROBES.astype(int)).max() <= ROUNDING)
