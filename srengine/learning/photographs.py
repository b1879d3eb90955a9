"""The photographs that ship for training, and random patches from any images."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from PIL import Image

from srengine.arrays import Floats, Indices
from srengine.compute.parallel import spread
from srengine.errors import InputError
from srengine.system.files import RESOURCES

LEAST_PATCHES = 2000


@cache
def photographs() -> list[Floats]:
    paths = sorted((RESOURCES / "photographs").glob("*.png"))
    return spread(lambda path: np.asarray(Image.open(path), np.float32), paths)


def random_origins(images: Sequence[Floats], size: int, count: int) -> list[Indices]:
    """Up to about `count` places for patches, shared among the images by area."""
    random = np.random.default_rng(0)
    share = min(count / sum((image.size for image in images), start=1), 1.0)
    origins = []
    for image in images:
        rows, columns = (
            random.integers(length - size + 1, size=int(share * image.size), dtype=np.int32)
            for length in image.shape
        )
        origins.append(rows * np.int32(image.shape[1]) + columns)
    return origins


def require_enough(patches: int) -> None:
    if patches < LEAST_PATCHES:
        raise InputError(
            f"These images have only {patches} patches with detail, and training needs "
            f"{LEAST_PATCHES}; add more images."
        )
