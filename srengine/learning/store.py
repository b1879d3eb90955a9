"""Dictionary files, and where to find the one that a method needs.

A file is a NumPy .npz of plain arrays. Its `header` is JSON: the format's version, the kind of
dictionary and the settings that it was trained for.
"""

import io
import json
import zipfile
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, Self, TypeAlias

import numpy as np
from xxhash import xxh3_128_hexdigest

from srengine import __version__
from srengine.arrays import Floats, Pixels
from srengine.compute.parallel import serial_blas
from srengine.degradation import Degradation
from srengine.errors import InputError
from srengine.learning.photographs import photographs
from srengine.system.files import RESOURCES, cache_folder, write_atomically

Arrays: TypeAlias = dict[str, Pixels]

FORMAT = 1
SHIPPED = RESOURCES / "dictionaries"


@dataclass(frozen=True)
class Recipe:
    """How to learn a dictionary from images on a scale of 0 to 255."""

    kind: str
    settings: tuple[tuple[str, Any], ...]  # everything that the dictionary depends on
    train: Callable[[Sequence[Floats]], Arrays] = field(compare=False)
    any_blur: bool = field(default=False, compare=False)  # a user's dictionary may have another

    @classmethod
    def for_degradation(
        cls, kind: str, degradation: Degradation, train: Callable[..., Arrays], **settings: Any
    ) -> Self:
        """For a dictionary that undoes one blur. All estimated blurs share one dictionary."""
        trained = degradation.for_training()
        named = (*trained.optics(), *settings.items())
        return cls(kind, named, partial(train, degradation=trained), not degradation.states("blur"))

    @property
    def file_name(self) -> str:
        name = "-".join([self.kind, *(f"{name}={value}" for name, value in self.settings)])
        if " " in name:  # it lists the numbers of a user's own blur
            name = f"{self.kind}-{xxh3_128_hexdigest(name.encode())}"
        return f"{name}.npz"

    def build(self, images: Sequence[Floats]) -> bytes:
        """Train, and return the contents of the file."""
        with serial_blas():
            arrays = self.train(images)
        header = {"format": FORMAT, "kind": self.kind, "settings": dict(self.settings)}
        file = io.BytesIO()
        np.savez_compressed(file, allow_pickle=False, header=json.dumps(header), **arrays)
        return file.getvalue()


def fetch(recipe: Recipe, path: str = "") -> Arrays:
    """The dictionary at `path`, or else the shipped one, or else one trained once and cached."""
    return _load(Path(path), recipe, Path(path).name) if path else _standard(recipe)


@lru_cache(maxsize=16)
def _standard(recipe: Recipe) -> Arrays:
    cached = cache_folder() / __version__ / recipe.file_name
    for path in (SHIPPED / recipe.file_name, cached):
        with suppress(InputError):
            return _load(path, recipe, path.name)
    contents = recipe.build(photographs())
    with suppress(OSError, InputError):  # without a writable cache, the next run just trains again
        cached.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(cached, contents)
    return _load(io.BytesIO(contents), recipe, cached.name)


def _load(source: Path | io.BytesIO, recipe: Recipe, name: str) -> Arrays:
    try:
        with np.load(source, allow_pickle=False) as file:
            header = json.loads(str(file["header"]))
            version, kind, settings = header["format"], header["kind"], header["settings"]
            arrays = {key: file[key].astype(np.float32) for key in file if key != "header"}
    except OSError as error:
        raise InputError(f"The dictionary {name} cannot be read: {error.strerror}.") from error
    except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{name} is not a dictionary file, or it is damaged.") from error
    if version != FORMAT:
        raise InputError(f"{name} is in format {version}, which needs a newer SRViewer.")
    if kind != recipe.kind:
        raise InputError(f"{name} is a dictionary for {kind}, not for {recipe.kind}.")
    for key, value in recipe.settings:
        if settings.get(key) != value and not (key == "blur" and recipe.any_blur):
            raise InputError(f"{name} was trained for {key} {settings.get(key)}, not {value}.")
    return arrays
