"""Command lines for the user to paste."""

import os
import re
import shlex
from collections.abc import Iterable


def quoted(words: Iterable[str], windows: bool = os.name == "nt") -> str:
    return " ".join(map(_for_windows if windows else shlex.quote, words))


def _for_windows(word: str) -> str:
    """Quote for both cmd and PowerShell, or for PowerShell alone if no quoting suits both."""
    if re.fullmatch(r"[\w\-.:\\/=]+", word):
        return word
    if not re.search(r'[$`%"“”„]', word):
        return f'"{word}"'
    return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"
