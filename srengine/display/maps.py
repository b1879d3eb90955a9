"""The maps that can be shown in place of a result, and their colour scales."""

from enum import StrEnum
from typing import NamedTuple

# Black is always "nothing to see". Blue and orange stay apart for the colour-blind.
SIGNED = ("#b8e6ff", "#2a78d0", "#000000", "#d0602a", "#ffe0a8")
LIKENESS = ("#fcf6b0", "#f08020", "#b03060", "#401068", "#000000")


class Map(StrEnum):
    NONE = "Image"
    DIFFERENCE = "Difference"
    SSIM = "Local SSIM"
    UNCONFIRMED = "Unconfirmed"
    REMOVED = "Removed"

    def heading(self, enhancing: bool) -> str:
        difference = "acquired again, less the scan" if enhancing else "less the original"
        return {
            Map.DIFFERENCE: f"Difference: each result {difference}",
            Map.SSIM: "Local SSIM against the original",
            Map.UNCONFIRMED: "Unconfirmed: added detail that the acquired data cannot check",
            Map.REMOVED: "Removed: contrast that the scan has and the result lacks",
        }[self]

    def label(self, value: float, units: str) -> str:
        """The text at an end of the colour bar."""
        return f"{value:g}" if self == Map.SSIM else f"{value:+g} {units}".strip()


class Scale(NamedTuple):
    low: float
    high: float
    colours: tuple[str, ...]


def scale_of(kind: Map, window_width: float) -> Scale:
    """Differences span a share of the window, so that they follow the contrast being judged."""
    if kind == Map.SSIM:
        return Scale(0, 1, LIKENESS)
    limit = float(f"{window_width / (4 if kind == Map.DIFFERENCE else 10):.2g}")
    return Scale(-limit, limit, SIGNED)
