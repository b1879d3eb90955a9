"""A report as text. Whatever a name holds, it stays words: never a formula, markup or a command."""

import csv
import io
import math
import re
import textwrap
from collections.abc import Callable
from typing import Any, NamedTuple

import msgspec

from srengine.tables.latex import as_latex
from srengine.tables.report import Report
from srengine.tables.table import Table, as_text


def as_plain_text(report: Report) -> str:
    facts = (
        textwrap.fill(f"{name + ':':13}{fact}", 100, subsequent_indent=" " * 13)
        for name, fact in report.protocol.items()
    )
    return "\n\n".join([*map(str, report.tables), "\n".join(facts)]) + "\n"


def as_csv(report: Report) -> str:
    """One rectangle, which any reader takes. `table` says what a row is, and every row carries the
    protocol, so that files can be filtered and joined."""
    protocol = {f"protocol_{name.lower()}": fact for name, fact in report.protocol.items()}
    records = {**report.records, "problems": [{"note": each} for each in report.problems]}
    rows = [{"table": name, **record} for name, each in records.items() for record in each]
    fields = dict.fromkeys(field for row in rows for field in row)
    text = io.StringIO()
    writer = csv.DictWriter(text, [*fields, *protocol])
    writer.writeheader()
    writer.writerows({key: _cell(v) for key, v in (row | protocol).items()} for row in rows)
    return text.getvalue()


def as_json(report: Report) -> str:
    """Numbers that are missing or infinite are null."""
    protocol = {**report.details, "in_words": report.protocol}
    contents = {"format": 1, "protocol": protocol, **report.records, "problems": report.problems}
    return msgspec.json.format(msgspec.json.encode(contents)).decode() + "\n"


def as_markdown(report: Report) -> str:
    blocks = []
    for table in report.tables:
        blocks += [f"### {_escaped(table.title)}", _pipe_table(table)]
    facts = [f"{name}: {fact}" for name, fact in report.protocol.items()]
    for title, items in (("Protocol", facts), ("Problems", report.problems)):
        if items:
            blocks += [f"### {title}", "\n".join(f"- {_item(item)}" for item in items)]
    return "\n\n".join(blocks) + "\n"


class Format(NamedTuple):
    title: str
    suffix: str
    render: Callable[[Report], str]


FORMATS = {
    "csv": Format("CSV", ".csv", as_csv),
    "json": Format("JSON", ".json", as_json),
    "markdown": Format("Markdown", ".md", as_markdown),
    "latex": Format("LaTeX", ".tex", as_latex),
}


def _pipe_table(table: Table) -> str:
    cells = [
        [f"**{cell}**" if (r, c) in table.best else _escaped(cell) for c, cell in enumerate(row)]
        for r, row in enumerate(table.cells())
    ]
    return table.laid_out("pipe", [*map(_escaped, table.header)], cells)


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return as_text(value)
    return "" if isinstance(value, float) and math.isnan(value) else value


def _escaped(words: str) -> str:
    """Escapes Markdown's signs, and web addresses, of which some renderers make links."""
    markup = r"[\\`*_\[\]|~$#!@^{}]|:(?=\S)|(?<=www)\."
    words = re.sub(markup, r"\\\g<0>", " ".join(words.split()))
    return words.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _item(words: str) -> str:
    """The text of a list item, whose first sign must not begin another list."""
    return re.sub(r"^(\d*)([-+.)])", r"\1\\\2", _escaped(words))
