"""How any file is put in place."""

import os
import sys
from pathlib import Path

import pytest

from srengine import InputError
from srengine.system.files import drafting, write_atomically

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX permissions")


def fill(folder, *names):
    with drafting(folder) as draft:
        draft.mkdir()
        for name in names:
            (draft / name).write_text(name)


def test_an_empty_folder_is_filled_where_it_is(tmp_path, monkeypatch):
    (tmp_path / ".DS_Store").touch()
    monkeypatch.chdir(tmp_path)
    before = tmp_path.stat()
    fill(Path(), "a", "b")
    assert sorted(each.name for each in Path().iterdir()) == [".DS_Store", "a", "b"]
    assert (tmp_path.stat().st_ino, tmp_path.stat().st_mode) == (before.st_ino, before.st_mode)
    with pytest.raises(InputError, match="not empty"):
        fill(tmp_path, "c")


def test_a_folder_gets_all_files_or_none(tmp_path, monkeypatch):
    def rename(file, target, original=Path.rename):
        if any(tmp_path.glob("[ab]")):
            raise OSError(28, "No space left on device")
        original(file, target)

    monkeypatch.setattr(Path, "rename", rename)
    with pytest.raises(InputError, match="no space"):
        fill(tmp_path, "a", "b")
    assert not list(tmp_path.iterdir())


@posix
@pytest.mark.parametrize("mode", [0o600, 0o640, 0o400])
def test_a_replaced_file_keeps_its_permissions_and_its_draft_is_private(mode, tmp_path):
    (path := tmp_path / "table.csv").touch()
    path.chmod(mode)
    os.utime(path, (0, 0))
    with drafting(path) as draft:
        draft.write_text("new")
        assert not draft.parent.stat().st_mode & 0o077
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", mode)
    assert path.stat().st_mtime > 0


@posix
def test_a_link_is_written_through_and_a_pipe_is_left_alone(tmp_path):
    (tmp_path / "private").touch(0o600)
    (tmp_path / "link").symlink_to("private")
    write_atomically(tmp_path / "link", b"new")
    assert (tmp_path / "link").is_symlink() and (tmp_path / "private").read_text() == "new"
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(InputError, match="not a file"):
        write_atomically(tmp_path / "pipe", b"new")
