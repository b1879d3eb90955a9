"""The limits on input, and the one sentence that any failure to read becomes."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from srengine.arrays import Shape
from srengine.errors import InputError

MOST_PIXELS = 120_000_000  # of a slice
MOST_SLICES = 100_000  # of a file
MOST_FILES = 200_000  # of a folder or a zip
MOST_UNPACKED = 2**30  # bytes that have to be unpacked in memory at once
TOO_MANY_PIXELS = f"it is beyond the limit of {MOST_PIXELS // 10**6} megapixels"
NOT_AN_IMAGE = "it is not an image in a known format"
DAMAGED = "the file is damaged or incomplete"

_quiet = ContextVar("quiet", default=False)


class _WhileQuiet(type):
    def __subclasscheck__(cls, category: type) -> bool:
        return _quiet.get()


class _Remark(Warning, metaclass=_WhileQuiet):
    """In a filter, this matches any warning, but only in a thread that is within `quietly`."""


for _library in ("tifffile", "imagecodecs", "nibabel.global"):
    logging.getLogger(_library).addFilter(lambda record: not _quiet.get())


@contextmanager
def quietly() -> Iterator[None]:
    """Hide the libraries' remarks on a file's harmless quirks, which may quote a patient's name.

    `warnings.catch_warnings` would do so for all threads, and is not safe in several at once.
    """
    if not warnings.filters or warnings.filters[0][2] is not _Remark:
        warnings.filterwarnings("ignore", category=_Remark, module=r"(pydicom|PIL|nibabel)\.")
    token = _quiet.set(True)
    try:
        yield
    finally:
        _quiet.reset(token)


class Unreadable(Exception):
    """Why a file cannot be read, as a clause that `reading` puts into a sentence."""


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Turn any failure into an `InputError` that names the file."""
    try:
        with quietly():
            yield
    except InputError:
        raise
    except Unreadable as error:
        raise InputError(f"Cannot read {name}: {error}.") from error
    except Exception as error:  # decoders fail on damaged files in every possible way
        cause = getattr(error, "strerror", None) or DAMAGED
        raise InputError(f"Cannot read {name}: {cause[0].lower()}{cause[1:]}.") from error


def check_shape(shape: Shape) -> None:
    """Refuse (slices, rows, columns[, channels]) before anything of that size is allocated."""
    slices, rows, columns, *channels = shape
    if min(shape) < 1:
        raise Unreadable("it holds no pixels")
    if rows * columns > MOST_PIXELS:
        raise Unreadable(f"at {columns}×{rows} pixels {TOO_MANY_PIXELS}")
    if slices > MOST_SLICES:
        raise Unreadable(f"its {slices:,} slices are beyond the limit of {MOST_SLICES:,}")
    if channels and channels[0] > 4:
        raise Unreadable(f"it has {channels[0]} channels, and an image has at most 4")


def check_unpacked(size: int) -> None:
    if size > MOST_UNPACKED:
        raise Unreadable(f"it unpacks to more than the limit of {MOST_UNPACKED >> 30} GiB")
