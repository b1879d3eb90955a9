"""A user's own kernel or measured MTF, from a table of numbers in a text file."""

import re
from pathlib import Path

from srengine.errors import InputError
from srengine.imaging.blur import MTF, Kernel
from srengine.io.guards import reading

MOST_BYTES = 2**20


def read_blur(path: Path) -> Kernel | MTF:
    """One row or column holds a kernel's weights, and two columns cycles per mm and an MTF.

    The first line may be a heading, and # starts a comment.
    """
    with reading(path.name), path.open("rb") as file:
        contents = file.read(MOST_BYTES + 1)
    try:
        if len(contents) > MOST_BYTES:
            raise InputError("It is too long for a kernel or an MTF.")
        rows = _rows(contents.decode("utf-8-sig"))
        if len(rows) == 1 or all(len(row) == 1 for row in rows):
            return Kernel(number for row in rows for number in row)
        if any(len(row) != 2 for row in rows):
            raise InputError("It needs one column of weights, or two of cycles per mm and MTF.")
        frequencies, values = zip(*rows, strict=True)
        return MTF(frequencies, values, per_mm=True)
    except UnicodeDecodeError as error:
        raise InputError(f"{path.name} is not UTF-8 text; save it as that.") from error
    except InputError as error:
        cause = str(error)
        raise InputError(f"Cannot use {path.name}: {cause[0].lower()}{cause[1:]}") from error


def _rows(text: str) -> list[list[float]]:
    rows, headed = list[list[float]](), False
    for number, whole in enumerate(text.splitlines(), start=1):
        if not (line := whole.partition("#")[0].replace('"', "").strip(" \t;,")):
            continue
        if re.search("[;\t]", line):  # spreadsheets with a decimal comma separate cells by these
            line = line.replace(",", ".")
        try:
            rows.append([float(cell) for cell in re.split(r"[;,\s]+", line)])
        except ValueError:
            if rows or headed:
                raise InputError(f"Line {number} holds something other than numbers.") from None
            headed = True
    return rows
