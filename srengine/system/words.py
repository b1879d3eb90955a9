"""Wording that messages share."""


def counted(count: int, noun: str) -> str:
    """Such as "1 slice" or "7 slices"."""
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"
