"""The build's guards. The bundle itself is checked by its self-test."""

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
