"""Spares a run the stages that it shares with an earlier one.

A stage is known by its function and the contents of its arguments, so a reused one is exactly what
would have been computed. Outside `reusing`, nothing is kept.
"""

import dataclasses
import inspect
import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import wraps
from typing import Any, TypeVar, cast

import numpy as np
import xxhash
from cachetools import LRUCache

Function = TypeVar("Function", bound=Callable[..., Any])


class Stages(LRUCache[Hashable, Any]):
    """What recent stages gave, within a budget of memory."""

    def __init__(self, most_bytes: int = 256 * 2**20) -> None:
        super().__init__(most_bytes, _weight)


_lock = threading.Lock()
_stages: ContextVar[Stages | None] = ContextVar("stages", default=None)
_whole_runs = ContextVar("whole runs", default=False)


@contextmanager
def reusing(stages: Stages, whole_runs: bool = False) -> Iterator[None]:
    """With `whole_runs`, a method that has solved the same problem before gives only its last step.

    Sharpness and Denoising act after the method, so a change of them is then shown at once.
    """
    tokens = _stages.set(stages), _whole_runs.set(whole_runs)
    try:
        yield
    finally:
        _stages.reset(tokens[0])
        _whole_runs.reset(tokens[1])


def reuses_whole_runs() -> bool:
    return _whole_runs.get()


def reusable(function: Function) -> Function:
    """For a function of its arguments alone, whose result nobody changes. Of a generator, only
    the last item is reused."""

    @wraps(function)
    def stage(*arguments: Any, **options: Any) -> Any:
        if (stages := _stages.get()) is None:
            return function(*arguments, **options)
        key = function, _fingerprint((arguments, options))

        def keep(value: Any) -> Any:
            with _lock, suppress(ValueError):  # it is larger than the whole budget
                stages[key] = value
            return value

        def keep_last(items: Iterator[Any]) -> Iterator[Any]:
            for item in items:
                yield item
            keep(item)

        with _lock:
            known = stages.get(key)
        if inspect.isgeneratorfunction(function):
            return keep_last(function(*arguments, **options)) if known is None else [known]
        return keep(function(*arguments, **options)) if known is None else known

    return cast(Function, stage)


def _parts(value: Any) -> list[Any] | None:
    if isinstance(value, dict):
        return list(value.items())
    if isinstance(value, list | tuple):
        return list(value)
    if dataclasses.is_dataclass(value):
        return [getattr(value, field.name) for field in dataclasses.fields(value)]
    return None


def _fingerprint(value: Any) -> Hashable:
    if isinstance(value, np.ndarray):
        return value.shape, value.dtype, xxhash.xxh3_128_digest(np.ascontiguousarray(value).data)
    parts = _parts(value)
    return value if parts is None else (type(value), *map(_fingerprint, parts))


def _weight(value: Any) -> int:
    return (
        value.nbytes
        if isinstance(value, np.ndarray)
        else 64 + sum(map(_weight, _parts(value) or ()))
    )
