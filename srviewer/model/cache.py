"""Recent work, kept within a budget of memory."""

from collections.abc import Hashable
from contextlib import suppress
from typing import TypeVar

from cachetools import LRUCache

Value = TypeVar("Value")


class Cache(LRUCache[Hashable, Value]):
    """An LRU cache that skips what is too large. Only the window's thread may use it."""

    def put(self, key: Hashable, value: Value) -> None:
        with suppress(ValueError):  # it is larger than the whole budget
            self[key] = value
