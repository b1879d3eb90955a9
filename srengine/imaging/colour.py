"""Images are (rows, columns) or (rows, columns, channels): grey or RGB, then perhaps alpha."""

from collections.abc import Callable

import numpy as np

from srengine.arrays import Floats, Pixels
from srengine.errors import InputError

LUMA_WEIGHTS = np.array([0.299, 0.587, 0.114])  # ITU-R BT.601


def as_image(pixels: Pixels, axes: int = 2) -> Pixels:
    """`pixels` as an array, if it has an image's shape and type. A volume has three `axes`."""
    image = np.asarray(pixels)
    if image.dtype.kind not in "biuf":
        raise InputError(f"An image must hold real numbers, not {image.dtype}.")
    if not (image.ndim == axes or (image.ndim == axes + 1 and 1 <= image.shape[-1] <= 4)):
        noun, sides = (
            ("An image", "rows, columns") if axes == 2 else ("A volume", "slices, rows, columns")
        )
        raise InputError(f"{noun} must be ({sides}) or ({sides}, channels), not {image.shape}.")
    return image


def is_colour(image: Pixels) -> bool:
    return image.ndim == 3 and image.shape[2] >= 3


def without_alpha(image: Pixels) -> Pixels:
    """A view of the grey plane, or of the three colour planes."""
    if image.ndim == 2:
        return image
    return image[..., :3] if is_colour(image) else image[..., 0]


def luma(image: Pixels) -> Pixels:
    visible = without_alpha(image)
    return visible @ LUMA_WEIGHTS if is_colour(image) else visible


def luma_noise(image: Pixels) -> float:
    """The deviation that independent noise of 1 on each channel leaves on the luma."""
    return float(np.linalg.norm(LUMA_WEIGHTS)) if is_colour(image) else 1.0


def each_channel(transform: Callable[[Floats], Floats], image: Pixels, axes: int = 2) -> Floats:
    planes = [image] if image.ndim == axes else np.moveaxis(image, -1, 0)
    results = [transform(np.ascontiguousarray(plane, np.float32)) for plane in planes]
    return results[0] if image.ndim == axes else np.stack(results, axis=-1)
