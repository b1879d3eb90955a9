"""A table of numbers that says what they are."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple


class Column(NamedTuple):
    name: str
    unit: str
    decimals: int

    def __str__(self) -> str:
        return f"{self.name} ({self.unit})" if self.unit else self.name

    def format(self, value: float, sign: str = "-") -> str:
        return "" if math.isnan(value) else f"{value:{sign}z.{self.decimals}f}"


class Sheet(NamedTuple):
    title: str
    columns: Sequence[Column] = ()
    rows: Mapping[str, Sequence[float]] = {}  # NaN where a column does not apply
    note: str = ""

    def cells(self, row: str, point: str = ".") -> list[str]:
        return [
            column.format(value).replace(".", point)
            for column, value in zip(self.columns, self.rows[row], strict=True)
        ]

    def tab_separated(self, point: str = ".") -> str:
        """For pasting into a spreadsheet whose decimal mark is `point`."""
        lines = [
            [as_text(self.title)],
            ["Panel", *(as_text(str(column)) for column in self.columns)],
            *([as_text(row), *self.cells(row, point)] for row in self.rows),
            [as_text(self.note)],
        ]
        return "".join("\t".join(line) + "\n" for line in lines)


def as_text(words: str) -> str:
    """One cell that no spreadsheet takes for a formula, even if it splits at , or ; as well."""
    words = " ".join(words.replace('"', "'").split())
    return re.sub(r"(^|[,;] ?)([=+\-@])", r"\1'\2", words)
