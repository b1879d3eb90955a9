"""Where compiled kernels are kept, and when they are out of date.

Numba's own rule looks only at a kernel's file, and so misses a change in a kernel that it calls.
Frozen, it looks at the executable instead, and the two programs would keep evicting each other.
"""

import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, Self

import numba
import numpy as np
import scipy
from numba.core import caching, serialize
from xxhash import xxh3_64

from srengine.system.files import cache_folder

ENGINE = Path(__file__).parents[1]
UNSEEN_BY_KERNELS = {"cli", "display", "io", "pipeline", "resources", "study", "system", "tables"}


def keep_on_disk(dispatcher: Any) -> None:
    """Where no folder can be written, the kernel is compiled in every run."""
    with suppress(RuntimeError):
        dispatcher._cache = _Cache(dispatcher.py_func)


@cache
def _edition() -> str:
    """A checksum of all that can end up in the engine's machine code."""
    digest = xxh3_64(" ".join(each.__version__ for each in (numba, np, scipy)).encode())
    for file in sorted(ENGINE.rglob("*.py")):
        if file.relative_to(ENGINE).parts[0] not in UNSEEN_BY_KERNELS:
            digest.update(file.read_bytes())
    return digest.hexdigest()


def _folders(source: Path) -> Iterator[Path]:
    if numba.config.CACHE_DIR:
        yield Path(numba.config.CACHE_DIR, _edition())
    if not getattr(sys, "frozen", False):  # a new file would break an application's signature
        yield source.parent / "__pycache__"
    yield cache_folder() / "kernels" / _edition()


class _Locator(caching._CacheLocator):  # type: ignore[misc]
    def __init__(self, folder: Path, source: Path, line: int) -> None:
        self._folder, self._py_file, self._line = folder, source, line

    @classmethod
    def from_function(cls, function: Callable[..., Any], _: str) -> Self | None:
        source = Path(function.__globals__.get("__file__", ""))  # frozen, Numba's is relative
        for folder in _folders(source) if source.is_file() else ():
            with suppress(OSError):
                locator = cls(folder, source, function.__code__.co_firstlineno)
                locator.ensure_cache_path()
                return locator
        return None

    def get_cache_path(self) -> str:
        return str(self._folder)

    def get_source_stamp(self) -> tuple[str, str]:
        return _edition(), xxh3_64(self._py_file.read_bytes()).hexdigest()  # it may be a plug-in's

    def get_disambiguator(self) -> str:
        return str(self._line)


class _Storage(caching.CompileResultCacheImpl):  # type: ignore[misc]
    """Keeps a checksum with each kernel, since damaged machine code would crash the program."""

    _locator_classes = (_Locator,)

    def reduce(self, compiled: Any) -> tuple[int, bytes]:
        packed = serialize.dumps(super().reduce(compiled))
        return xxh3_64(packed).intdigest(), packed

    def rebuild(self, context: Any, stored: tuple[int, bytes]) -> Any:
        checksum, packed = stored
        if xxh3_64(packed).intdigest() != checksum:
            raise pickle.UnpicklingError("The kernel is damaged.")
        return super().rebuild(context, pickle.loads(packed))


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    _impl_class = _Storage

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # a damaged pickle fails in every possible way
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):  # neither a full disk nor a damaged index may cost the result
            super().save_overload(signature, compiled)
