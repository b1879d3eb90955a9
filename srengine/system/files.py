"""Where the shipped files are, and how any file is written."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib import resources
from pathlib import Path

import platformdirs

from srengine.errors import InputError

RESOURCES = Path(str(resources.files("srengine.resources")))
SAMPLES = {
    "Head MR": RESOURCES / "samples" / "head-mr.dcm",
    "Abdomen CT": RESOURCES / "samples" / "abdomen-ct.dcm",
    "Head CT": RESOURCES / "samples" / "head-ct.dcm",
    "Photograph": RESOURCES / "samples" / "astronaut.png",
}


def cache_folder() -> Path:
    return Path(os.environ.get("SRENGINE_CACHE") or platformdirs.user_cache_dir("SRViewer", False))


def is_among(path: Path, files: Iterable[Path]) -> bool:
    """Whether `path` is one of `files`, also under another name or through a link."""
    return path.exists() and any(file.exists() and path.samefile(file) for file in files)


@contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """A hidden place for a file or a folder, which becomes `path` only if the block succeeds."""
    try:
        with _hidden_folder(path.parent) as folder:
            draft = folder / path.name
            yield draft
            for file in draft.iterdir() if draft.is_dir() else [draft]:
                with file.open("r+b") as stream:
                    os.fsync(stream.fileno())  # a full disk may show only now
            if draft.is_dir() and path.is_dir():
                path.rmdir()  # fails unless it is empty
            draft.replace(path)
    except OSError as error:
        cause = error.strerror or "The disk may be full"
        raise InputError(f"Cannot write {path.name}: {cause[0].lower()}{cause[1:]}.") from error


def write_atomically(path: Path, contents: bytes) -> None:
    """Write a file so that a failure leaves the old one as it was."""
    with drafting(path) as draft:
        draft.write_bytes(contents)


@contextmanager
def _hidden_folder(parent: Path) -> Iterator[Path]:
    """A temporary folder. On Windows, files moved out of `tempfile`'s would stay private."""
    (folder := parent / f".draft-{secrets.token_hex(4)}").mkdir()
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
