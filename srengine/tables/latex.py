"""A report as tables to \\input into a paper. It is plain ASCII, so any engine compiles it."""

import re
import unicodedata

from srengine.tables.report import Report
from srengine.tables.table import Table

MOST_ROWS = 32  # of a float; a longer table breaks across pages
SIGNS = {
    **{sign: "\\" + sign for sign in "#$%&_{}"},
    **{sign: f"{{{sign}}}" for sign in "[]*`"},  # they would join the command or sign before them
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "×": r"$\times$",
    "−": "$-$",
    "…": r"\ldots{}",
    "ß": r"\ss{}",
    "ø": r"\o{}",
    "Ø": r"\O{}",
    "µ": r"$\mu$",
    **{
        letter: f"$\\{unicodedata.name(letter).split()[-1].lower().replace('lamda', 'lambda')}$"
        for letter in "αβγδεζηθικλμνξπρστυφχψω"
    },
}
ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327", "`'^~\"rvc", strict=True))


def as_latex(report: Report) -> str:
    """The report's tables, each with the protocol below it, since it may be used alone."""
    protocol = " ".join(f"{name}: {fact}." for name, fact in report.protocol.items())
    blocks = [r"% Needs \usepackage{booktabs,longtable}"]
    blocks += (_table(table, escaped(protocol)) for table in report.tables)
    blocks += (rf"\noindent{{\footnotesize {escaped(each)}\par}}" for each in report.problems)
    return "\n\n".join(blocks) + "\n"


def escaped(words: str) -> str:
    words = unicodedata.normalize("NFC", " ".join(words.split()))
    return re.sub(r"-(?=-)", "-{}", "".join(map(_letter, words)))


def _letter(letter: str) -> str:
    if letter in SIGNS or " " <= letter <= "~":
        return SIGNS.get(letter, letter)
    base, *marks = list(unicodedata.normalize("NFD", letter))
    if base.isascii() and base.isalpha() and len(marks) == 1 and marks[0] in ACCENTS:
        return f"\\{ACCENTS[marks[0]]}{{{base}}}"
    return f"(U+{ord(letter):04X})"


def _table(table: Table, protocol: str) -> str:
    def cell(row: int, column: int, text: str) -> str:
        text = escaped(text if table.columns[column].decimals is None else text.replace("-", "−"))
        return rf"\textbf{{{text}}}" if (row, column) in table.best else text

    columns = "".join(side[0] for side in table.alignment)
    caption = rf"\caption{{{escaped(table.title)}}}"
    head = [r"\toprule", " & ".join(map(escaped, table.header)) + r" \\", r"\midrule"]
    body = [
        ("{}" if row[0].startswith("(") else "")  # booktabs would take it for an option
        + " & ".join(cell(r, c, text) for c, text in enumerate(row))
        + r" \\"
        for r, row in enumerate(table.cells())
    ]
    size, note = r"\small\setlength{\tabcolsep}{4pt}", rf"\noindent{{\scriptsize {protocol}\par}}"
    if len(body) > MOST_ROWS:
        start = ["{" + size, rf"\begin{{longtable}}{{{columns}}}", caption + r" \\", *head]
        start += [r"\endfirsthead", *head, r"\endhead"]
        end = [r"\end{longtable}}", note]
    else:
        start = [r"\begin{table}[htbp]", size, caption, r"\smallskip", r"\centerline{%"]
        start += [rf"\begin{{tabular}}{{{columns}}}", *head]
        end = [r"\end{tabular}}", r"\medskip", note, r"\end{table}"]
    return "\n".join([*start, *body, r"\bottomrule", *end])
