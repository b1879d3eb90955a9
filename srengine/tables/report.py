"""An experiment's tables, protocol and problems, ready to be written in any format."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from srengine.tables.table import Table

Record: TypeAlias = Mapping[str, Any]


class Report(NamedTuple):
    """`protocol` and `tables` are for people. `details` and `records` are the same for programs."""

    protocol: Mapping[str, str]
    tables: Sequence[Table]
    details: Record
    records: Mapping[str, Sequence[Record]]
    problems: Sequence[str]
