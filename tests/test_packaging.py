"""The build's guards. The bundle itself is checked by its self-test."""

import struct
from importlib import import_module, metadata
from pathlib import Path

import numpy as np
import pytest

NUMPY = ("numpy", np.__file__, "PYMODULE")


@pytest.fixture
def audit(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "packaging")
    return import_module("audit")


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("libreadline.so.8", "BINARY"),
        ("python3.11/lib-dynload/readline.cpython-311-x86_64-linux-gnu.so", "EXTENSION"),
        ("PySide6/Qt/lib/libQt6VirtualKeyboard.so.6", "BINARY"),
        ("PySide6/QtCharts.pyd", "EXTENSION"),
        ("imagecodecs/_heif.abi3.so", "EXTENSION"),
        ("icuuc.dll", "BINARY"),
    ],
)
def test_an_unlisted_library_stops_the_build(audit, name, kind):
    with pytest.raises(SystemExit, match=Path(name).name):
        audit.examine([(name, name, kind)])


@pytest.mark.parametrize(
    "terms", ["GPL-3.0-only", "MIT AND CC-BY-NC-4.0", "(MIT OR Zlib) AND GPL-2.0-only", "Mine"]
)
def test_a_package_under_other_terms_stops_the_build(audit, monkeypatch, terms):
    monkeypatch.setitem(audit.SHIPPED_UNDER, "numpy", terms)
    with pytest.raises(SystemExit, match="numpy"):
        audit.examine([NUMPY])


def test_the_notices_name_each_part_and_hold_its_licence(audit, tmp_path):
    audit.notices([NUMPY, ("Qt6Core.dll", "Qt6Core.dll", "BINARY")], tmp_path)
    listed = (tmp_path / "README.txt").read_text("utf-8")
    assert f"numpy {metadata.version('numpy')}: BSD-3-Clause" in listed
    assert "Qt: LGPL-3.0-only" in listed
    assert "NumPy Developers" in (tmp_path / "numpy.txt").read_text("utf-8")


@pytest.mark.parametrize("universal", [False, True])
def test_a_binary_for_a_later_macos_stops_the_build(audit, universal, tmp_path):
    def library(major, minor):
        commands = struct.pack("<II16x", 0x1B, 24)  # its UUID, then its versions
        commands += struct.pack("<6I", 0x32, 24, 1, major << 16 | minor << 8, 26 << 16, 0)
        thin = struct.pack("<8I", 0xFEEDFACF, 0x100000C, 0, 6, 2, 48, 0, 0) + commands
        fat = struct.pack(">7I", 0xCAFEBABE, 1, 0x100000C, 0, 28, len(thin), 0)
        (path := tmp_path / f"lib{major}{minor}").write_bytes(fat + thin if universal else thin)
        return path

    with pytest.raises(SystemExit, match=r":\n  lib144 needs macOS 14.4$"):
        import_module("macos").check_versions([library(14, 0), library(14, 4), Path(__file__)])
