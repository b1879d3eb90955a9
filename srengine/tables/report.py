"""What an experiment has to say, before it is put into a format."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

Record: TypeAlias = Mapping[str, Any]


class Table(NamedTuple):
    """The first `labels` columns are words, and the others numbers."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    labels: int = 1
    best: Collection[tuple[int, int]] = ()  # rows and columns


class Report(NamedTuple):
    """`protocol` and `tables` are for people. `details` and `records` are the same for programs."""

    protocol: Mapping[str, str]
    tables: Sequence[Table]
    details: Record
    records: Mapping[str, Sequence[Record]]
    problems: Sequence[str]


def highest(values: Sequence[float]) -> list[int]:
    """Where the greatest is, of several that are not NaN."""
    known = [value for value in values if value == value]
    top = max(known) if len(known) > 1 else None
    return [place for place, value in enumerate(values) if value == top]
