"""Telling whether the code behind a method is still the same."""

import sys
import time
import uuid
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numba
import numpy as np
import scipy
from xxhash import xxh3_128

from srengine import __version__, methods
from srengine.study.experiments import STARTED
from srengine.system.files import RESOURCES

THIS_PROCESS = uuid.uuid4().hex


class Fingerprint(NamedTuple):
    code: str  # the same on every machine with this program and plug-in
    surroundings: str  # what else must be the same for a stored result to hold


def fingerprint(name: str) -> Fingerprint:
    method = methods.find(name)
    parts = filter(None, (method.run, method.recipe, type(method.defaults)))
    packages = [_files(package) for package in sorted({"srengine", *map(_package, parts)})]
    learned = "dictionaries", "networks", "photographs"
    shipped = [sorted((RESOURCES / each).iterdir()) for each in learned]
    digest, in_doubt = xxh3_128(__version__.encode()), not all(packages)
    for file in (file for files in packages + shipped for file in files):
        for block in _blocks(file):
            digest.update(block)
        in_doubt |= STARTED < file.stat().st_mtime <= time.time()
    libraries = [library.__version__ for library in (np, scipy, numba)]
    return Fingerprint(digest.hexdigest(), " ".join([*libraries, THIS_PROCESS if in_doubt else ""]))


def _package(part: Any) -> str:
    return _package(part.func) if isinstance(part, partial) else part.__module__.partition(".")[0]


def _files(package: str) -> list[Path]:
    """A package's code and data, which may be a network's weights. A notebook has none."""
    module = sys.modules.get(package)
    folders = [Path(folder) for folder in getattr(module, "__path__", ())]
    found = [file for folder in folders for file in folder.rglob("*")]
    found = found or [Path(getattr(module, "__file__", None) or "")]
    kept = (f for f in found if "__pycache__" not in f.parts and not f.name.startswith("."))
    own = (f for f in kept if RESOURCES not in f.parents)  # a checkout has them elsewhere
    return sorted(filter(Path.is_file, own), key=Path.as_posix)


def _blocks(file: Path) -> Iterator[bytes]:
    if file.suffix == ".py":
        yield file.read_bytes().replace(b"\r\n", b"\n")  # a checkout on Windows is the same code
    else:
        with file.open("rb") as stream:
            yield from iter(partial(stream.read, 2**20), b"")
