"""Where the shipped files are, and how any file is written."""

import errno
import os
import secrets
import shutil
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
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
OF_THE_SYSTEM = {"lost+found", "System Volume Information", "$RECYCLE.BIN", "desktop.ini"}


def cache_folder() -> Path:
    return Path(os.environ.get("SRENGINE_CACHE") or platformdirs.user_cache_dir("SRViewer", False))


def is_among(path: Path, files: Iterable[Path]) -> bool:
    """Whether `path` is one of `files`, also under another name or through a link."""
    return path.exists() and any(file.exists() and path.samefile(file) for file in files)


def version(path: Path) -> tuple[int, int] | None:
    """What tells that a file has changed, without reading it. None if it has gone."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns


def is_empty(folder: Path) -> bool:
    """Whether `folder` holds nothing but hidden files and what a system puts on a new disk."""
    return all(each.name.startswith(".") or each.name in OF_THE_SYSTEM for each in folder.iterdir())


@contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """A hidden place for a file or a folder, which becomes `path` only if the block succeeds.

    A file that is replaced passes on its permissions. An empty folder is filled where it is, since
    it may be a mount point or somebody's working directory.
    """
    try:
        target = Path(os.path.realpath(path))
        if target.exists() and not (target.is_file() or target.is_dir()):
            raise InputError(f"Cannot write {path.name}: it is not a file.")
        with _hidden_folder(target if target.is_dir() else target.parent) as folder:
            draft = folder / (path.name if path.suffix else target.name or "draft")
            yield draft
            for file in draft.iterdir() if draft.is_dir() else [draft]:
                with file.open("r+b") as stream:
                    os.fsync(stream.fileno())  # a full disk may show only now
            if draft.is_dir() and target.is_dir():
                _fill(target, draft)
                return
            if target.is_file():
                _copy_permissions(target, draft)
            draft.replace(target)
    except OSError as error:
        cause = error.strerror or "The disk may be full"
        raise InputError(f"Cannot write {path.name}: {cause[0].lower()}{cause[1:]}.") from error


def write_atomically(path: Path, contents: bytes) -> None:
    """Write a file so that a failure leaves the old one as it was."""
    with drafting(path) as draft:
        draft.write_bytes(contents)


def _fill(folder: Path, draft: Path) -> None:
    """Move all of the draft's files into `folder`, or none."""
    if not is_empty(folder):
        raise OSError(errno.ENOTEMPTY, "The folder is not empty")
    with ExitStack() as undo:
        for file in list(draft.iterdir()):
            undo.callback((folder / file.name).unlink, missing_ok=True)
            file.rename(folder / file.name)
        undo.pop_all()


def _copy_permissions(old: Path, new: Path) -> None:
    status = old.stat()
    with suppress(OSError):  # some disks keep no permissions
        shutil.copystat(old, new)  # unlike copymode, it includes Linux's access control lists
        os.utime(new)
        if sys.platform != "win32" and new.stat().st_gid != status.st_gid:
            new.chmod(status.st_mode & ~stat.S_IRWXG)  # and so it stays if the group is not ours
            os.chown(new, -1, status.st_gid)
            new.chmod(status.st_mode)


@contextmanager
def _hidden_folder(parent: Path) -> Iterator[Path]:
    """A temporary folder. It is private except on Windows, where its files would stay so."""
    folder = parent / f".draft-{secrets.token_hex(4)}"
    folder.mkdir(0o777 if sys.platform == "win32" else 0o700)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
