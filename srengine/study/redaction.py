"""Keeping patients' names and IDs out of tables, since files and descriptions often hold them."""

import re
import unicodedata
from collections.abc import Iterable

from srengine.io import Series

UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss"})
GAP = r"[\W_]*"
# Short parts count only as words, or Ann would be found in "Cannot". A word also ends where a
# capital follows a small letter, or another script begins.
CAPITAL = "(?-i:(?<=[a-z])(?=[A-Z]))"
START, END = f"(?:(?<![a-z])|{CAPITAL})", f"(?:(?![a-z])|{CAPITAL})"
LONG = 5  # letters, from which a part is found within words too


def identifiers(patients: Iterable[str]) -> re.Pattern[str] | None:
    """Finds the parts of names and IDs, however they are joined, with or without accents."""
    words = {word for patient in patients for word in re.findall(r"[^\s,]+", patient.lower())}
    anywhere, alone = [], []
    for part in sorted({part for word in words for part in _parts(word)}, key=len, reverse=True):
        pattern = GAP.join(re.findall(r"[^\W_]+", part))
        if len(part) >= LONG or _is_unspaced(part):
            anywhere.append(pattern)
        elif len(part) > 1:  # an initial tells nothing
            alone.append(rf"(?<!\d){pattern}(?!\d)" if part.isdigit() else pattern)
    if not (anywhere or alone):
        return None
    return re.compile(
        "|".join([f"{START}(?:{'|'.join(anywhere + alone)})+{END}", *anywhere]), re.IGNORECASE
    )


def discreet(text: str, identifiers: re.Pattern[str] | None) -> str:
    """One printable line that names no patient."""
    if identifiers:
        text = identifiers.sub("…", unicodedata.normalize("NFC", text))
    return "".join(letter if letter.isprintable() else " " for letter in text)


def name_of(series: Series) -> str:
    return discreet(series.name, identifiers([series.patient]))


def _parts(word: str) -> set[str]:
    """A word in its usual spellings. Each half of a double name counts, but an ID only whole."""
    word = unicodedata.normalize("NFC", word)
    plain = "".join(c for c in unicodedata.normalize("NFD", word) if not unicodedata.combining(c))
    spellings = {word, word.translate(UMLAUTS), unicodedata.normalize("NFC", plain)}
    if not re.search(r"\d", word):
        spellings |= {half for each in spellings for half in re.findall(r"[^\W_]+", each)}
    return {each for each in spellings if re.search(r"[^\W_]", each)}


def _is_unspaced(part: str) -> bool:
    """Whether it is in a script such as Chinese, where one character can be a name."""
    return unicodedata.east_asian_width(part[0]) in "WH"
