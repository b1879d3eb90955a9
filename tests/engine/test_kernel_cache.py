"""Kernels are compiled once, and again whenever any of them changes."""

import os
import shutil
import subprocess
import sys

import pytest

from srengine.compute.kernel_cache import ENGINE
from srengine.system.files import RESOURCES

KERNEL = """
from srengine.compute.simd import kernel
{}

@kernel
def {}():
    return {}
"""
PROGRAM = """
import sys
sys.frozen = {frozen}
from srengine.outer import outer
print(outer(), "compiled" if outer.stats.cache_misses else "found")
"""


@pytest.fixture
def installed(tmp_path):
    """A copy of the engine, with a kernel that calls one in another file."""
    engine = tmp_path / "srengine"
    shutil.copytree(ENGINE, engine, ignore=shutil.ignore_patterns("__pycache__", RESOURCES.name))
    (engine / "resources").mkdir()
    (engine / "resources/__init__.py").touch()
    (engine / "inner.py").write_text(KERNEL.format("", "inner", 1))
    caller = KERNEL.format("from srengine.inner import inner", "outer", "inner()")
    (engine / "outer.py").write_text(caller)
    return engine


def run(engine, frozen):
    env = os.environ | {"SRENGINE_CACHE": str(engine.parent / "cache"), "NUMBA_CACHE_DIR": ""}
    command = [sys.executable, "-B", "-c", PROGRAM.format(frozen=frozen)]
    return subprocess.check_output(command, cwd=engine.parent, env=env, text=True).strip()


@pytest.mark.parametrize("frozen", [False, True])
def test_a_change_in_a_called_kernel_is_noticed(installed, frozen):
    assert [run(installed, frozen), run(installed, frozen)] == ["1 compiled", "1 found"]
    (installed / "inner.py").write_text(KERNEL.format("", "inner", 2))
    assert run(installed, frozen) == "2 compiled"
    assert bool(list(installed.rglob("*.nbi"))) != frozen


def test_kernels_run_where_nothing_can_be_written(installed):
    for blocked in (installed / "__pycache__", installed.parent / "cache"):
        blocked.touch()
    assert run(installed, frozen=False) == "1 compiled"


@pytest.mark.parametrize(
    ("suffix", "damage"),
    [
        ("nbi", lambda data: b""),
        ("nbc", lambda data: data[: len(data) // 2]),
        ("nbc", lambda data: data[:200] + bytes(800) + data[1000:]),  # within the machine code
    ],
)
def test_a_damaged_kernel_is_compiled_again_and_kept(installed, suffix, damage):
    run(installed, frozen=False)
    for file in installed.rglob(f"*.{suffix}"):
        file.write_bytes(damage(file.read_bytes()))
    assert [run(installed, False), run(installed, False)] == ["1 compiled", "1 found"]
