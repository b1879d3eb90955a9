"""A table of numbers, which knows their units and digits."""

import html
import math
import re
import textwrap
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from tabulate import tabulate


class Column(NamedTuple):
    """A column of numbers, or without `decimals` one of words."""

    name: str
    unit: str = ""
    decimals: int | None = None
    signed: bool = False  # shows the plus too, as a difference should

    def __str__(self) -> str:
        return f"{self.name} ({self.unit})" if self.unit else self.name

    def format(self, value: Any) -> str:
        """Words stay on one line, NaN is left blank, and a pair of numbers is an interval."""
        if self.decimals is None:
            return " ".join(value.split())
        if isinstance(value, tuple):
            low, high = map(self.format, value)
            return f"[{low}, {high}]" if low else ""
        sign = "+" if self.signed else "-"
        return "" if math.isnan(value) else f"{value:{sign}z.{self.decimals}f}"


@dataclass(frozen=True, repr=False)
class Table:
    """Rows of values at full precision. They are rounded only when they are shown."""

    title: str
    columns: Sequence[Column] = ()
    rows: Sequence[Sequence[Any]] = ()
    note: str = ""
    means: Sequence[Sequence[Any]] = ()  # shown below the rows, and left out of a data frame
    best: Collection[tuple[int, int]] = ()  # the row and column of each cell to emphasise

    @classmethod
    def of_panels(
        cls, title: str, columns: Sequence[Column], rows: Mapping[str, Sequence[float]], note: str
    ) -> Self:
        """A row of numbers for each panel, whose title becomes the first column."""
        return cls(title, [Column("Panel"), *columns], [(n, *row) for n, row in rows.items()], note)

    @property
    def header(self) -> list[str]:
        return [str(column) for column in self.columns]

    @property
    def alignment(self) -> list[str]:
        return ["left" if column.decimals is None else "right" for column in self.columns]

    def cells(self) -> list[list[str]]:
        """The rows and then the means, as they are shown."""
        return [
            [column.format(value) for column, value in zip(self.columns, row, strict=True)]
            for row in (*self.rows, *self.means)
        ]

    def to_pandas(self) -> Any:
        """The rows as a `pandas.DataFrame`. It needs pandas, which SRViewer does not install."""
        import pandas

        return pandas.DataFrame(self.rows, columns=self.header)

    def tab_separated(self, point: str = ".") -> str:
        """Text to paste into a spreadsheet whose decimal mark is `point`."""
        rows = (
            [
                as_text(cell) if column.decimals is None else cell.replace(".", point)
                for column, cell in zip(self.columns, row, strict=True)
            ]
            for row in self.cells()
        )
        lines = [[as_text(self.title)], [*map(as_text, self.header)], *rows, [as_text(self.note)]]
        return "".join("\t".join(line) + "\n" for line in lines)

    def laid_out(self, style: str, header: Sequence[str], cells: Sequence[Sequence[str]]) -> str:
        """`header` and `cells` in one of tabulate's styles, and aligned like these columns."""
        alignment = self.alignment if cells else None
        return tabulate(cells, header, style, colalign=alignment, disable_numparse=True)

    def __repr__(self) -> str:
        body = textwrap.indent(self.laid_out("plain", self.header, self.cells()), "  ")
        lines = [self.title, *body.splitlines(), self.note]
        return "\n".join(line.rstrip() for line in lines if line)

    def _repr_html_(self) -> str:
        """What a notebook shows. The classes stop it from reading $ as mathematics."""
        title, note = html.escape(self.title), html.escape(self.note).replace("\n", "<br>")
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><b>{title}</b>'
            f"{self.laid_out('html', self.header, self.cells())}<small>{note}</small></div>"
        )


def highest(values: Sequence[float]) -> list[int]:
    """The places of the greatest value, or none if fewer than two values are known."""
    known = [value for value in values if not math.isnan(value)]
    top = max(known) if len(known) > 1 else None
    return [place for place, value in enumerate(values) if value == top]


def as_text(words: str) -> str:
    """One cell that no spreadsheet takes for a formula, even if it splits at , or ; as well."""
    words = " ".join(words.replace('"', "'").split())
    return re.sub(r"(^|[,;] ?)([=+\-@])", r"\1'\2", words)
