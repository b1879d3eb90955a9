"""Learning a method's dictionary from the user's own images."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from srengine import methods
from srengine.arrays import Floats
from srengine.degradation import Degradation
from srengine.errors import InputError
from srengine.imaging.colour import luma
from srengine.imaging.outliers import fill_gaps
from srengine.io import read
from srengine.monitor import announce, check_cancelled
from srengine.pipeline.normalisation import normalise
from srengine.system.files import write_atomically

MOST_PIXELS = 30_000_000  # more would add time, and nothing to the few patches that are drawn
SMALLEST_SIDE = 32


def train(
    method: str,
    paths: Sequence[Path],
    target: Path,
    degradation: Degradation,
    parameters: Mapping[str, Any],
) -> int:
    """Write the dictionary to `target`, and return the number of slices that it learned from."""
    chosen = methods.find(method)
    if not chosen.recipe:
        raise InputError(f"{chosen.title} has no dictionary.")
    if target.suffix != ".npz" or not target.parent.is_dir():
        raise InputError(f"Cannot write {target.name}: it needs an existing folder and .npz.")
    recipe = chosen.recipe(degradation, chosen.defaults.replace(**parameters))
    images = _read_images(paths)
    contents = recipe.build(images)
    check_cancelled()
    write_atomically(target, contents)
    return len(images)


def _read_images(paths: Sequence[Path]) -> list[Floats]:
    """Slices as the methods see them, evenly spaced through all that there are."""
    announce("Reading the images")
    usable = [s for p in paths for s in read(p) if min(s.pixels.shape[1:3]) >= SMALLEST_SIDE]
    if not usable:
        raise InputError(f"Training needs images of at least {SMALLEST_SIDE} pixels a side.")
    pixels = sum(int(np.prod(series.pixels.shape[:3])) for series in usable)
    slices = [(series, index) for series in usable for index in range(len(series.pixels))]
    slices = slices[:: -(-pixels // MOST_PIXELS)]
    images = []
    for done, (series, index) in enumerate(slices):
        check_cancelled()
        announce("Reading the images", done / len(slices))
        images.append(normalise(luma(fill_gaps(series.pixels[index])), series.padding).image)
    return images
