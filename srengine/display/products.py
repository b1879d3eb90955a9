"""A method's intermediate products as 8-bit pictures."""

import colorsys
import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from srengine.arrays import Pixels

GAP = 40  # the grey between the tiles of a mosaic
ATOMS_PER_CLASS = 8


class Exhibit(NamedTuple):
    draw: Callable[[], Pixels]
    note: str


def exhibits(products: Mapping[str, Pixels]) -> dict[str, Exhibit]:
    """The products that can be drawn, by title. A plug-in's are stretched from black to white."""
    return {
        name.capitalize(): _exhibit(name, product)
        for name, product in products.items()
        if product.ndim == 2 or name == "atoms"
    }


def _exhibit(name: str, product: Pixels) -> Exhibit:
    size = f"{product.shape[1]} × {product.shape[0]} pixels"
    if name == "clusters":
        note = "The sub-dictionary that each patch chose at the last update. Black is smooth."
        return Exhibit(lambda: class_map(product), note)
    if name == "atoms" and product.ndim == 4:
        note = (
            f"The {ATOMS_PER_CLASS} leading atoms of each of {len(product)} sub-dictionaries, side "
            "by side. The last, for smooth patches, is the cosine basis."
        )
        leading = product[:, 1 : 1 + ATOMS_PER_CLASS].reshape(-1, *product.shape[2:])
        return Exhibit(lambda: mosaic(leading, ATOMS_PER_CLASS), note)
    if name == "atoms":
        return Exhibit(lambda: mosaic(product), f"{len(product)} atoms, each at full contrast.")
    if name == "texture":
        limit = float(np.quantile(np.abs(product), 0.995))
        note = f"{size}, from −{limit:.3g} to {limit:.3g} on the image's scale of 0 to 255."
        return Exhibit(lambda: _grey(product, (-limit, limit)), note)
    ours = name == "structure" or name.startswith("pyramid")
    span = (0.0, 255.0) if ours else (product.min(), product.max())
    return Exhibit(lambda: _grey(product, span), f"{size}.")


def class_map(labels: Pixels) -> Pixels:
    """Hues a golden angle apart, so that any number of classes stay distinct."""
    hues = [colorsys.hsv_to_rgb(n * 0.618034 % 1, 0.65, 255) for n in range(labels.max())]
    return np.asarray(np.array([*hues, (0, 0, 0)], np.uint8)[labels])


def mosaic(atoms: Pixels, run: int = 1) -> Pixels:
    """Tile the atoms in a rough square, with each `run` in one row and apart from the next."""
    size, runs = atoms.shape[-1] + 1, len(atoms) // run
    across, width = max(round(math.sqrt(runs / run)), 1), run * size + (3 if run > 1 else 0)
    picture = np.full((-(-runs // across) * size + 1, across * width + 1), GAP, np.uint8)
    for number, atom in enumerate(atoms):
        row, column = divmod(number // run, across)
        top, left = row * size + 1, column * width + number % run * size + 1
        limit = np.abs(atom).max()
        picture[top : top + size - 1, left : left + size - 1] = _grey(atom, (-limit, limit))
    return picture


def _grey(image: Pixels, span: Sequence[float]) -> Pixels:
    return np.asarray(np.rint(np.interp(image, span, (0, 255))), np.uint8)
