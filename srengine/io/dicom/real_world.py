"""Real-world value maps (PS3.3 C.7.6.16.2.11), which start from the stored values."""

from typing import NamedTuple

import numpy as np
from pydicom.dataset import Dataset

from srengine.arrays import Pixels
from srengine.io.dicom.frame import Frame

UCUM = {"1": "", "[hnsf'U]": "HU", "{counts}": "counts", "{ratio}": ""}


class Map(NamedTuple):
    units: str
    pieces: list[Dataset]  # each for a range of stored values
    is_signed: bool

    @property
    def line(self) -> tuple[float, float] | None:
        """Slope and intercept, unless it takes a table or several lines."""
        lines = {_line(piece) for piece in self.pieces}
        return lines.pop() if len(lines) == 1 else None

    def apply(self, stored: Pixels) -> Pixels:
        """What no piece maps has no value, and is NaN."""
        values = np.full(stored.shape, np.nan)
        for piece in self.pieces:
            first, last = (self._end(piece, end) for end in ("First", "Last"))
            inside = (stored >= first) & (stored <= last)
            if line := _line(piece):
                values[inside] = stored[inside] * np.float64(line[0]) + line[1]
            else:
                table = np.atleast_1d(piece.RealWorldValueLUTData)
                values[inside] = table[stored[inside].astype(int) - int(first)]
        return values

    def are_apart(self, one: Dataset, other: Dataset) -> bool:
        firsts, lasts = ([self._end(p, end) for p in (one, other)] for end in ("First", "Last"))
        return max(firsts) > min(lasts)

    def _end(self, piece: Dataset, end: str) -> float:
        if (exact := piece.get(f"DoubleFloatRealWorldValue{end}ValueMapped")) is not None:
            return float(exact)
        value = piece[f"RealWorldValue{end}ValueMapped"].value
        return word(
            int.from_bytes(value, "little") if isinstance(value, bytes) else value, self.is_signed
        )


def word(value: int, signed: bool) -> int:
    """A 16-bit value read as `signed` says, since files often confuse US and SS."""
    return (value + 2**15) % 2**16 - 2**15 if signed else value % 2**16


def map_of(frame: Frame) -> Map | None:
    """The first quantity that is mapped. HU and PET's own units are kept, if the file has them."""
    items = frame.get("RealWorldValueMappingSequence")
    if not items or len(frame.shape) == 3 or frame.text("RescaleType") == "HU":
        return None
    if frame.text("Units") not in ("", "NONE"):
        return None
    usable = [item for item in items if _line(item) or item.get("RealWorldValueLUTData")]
    if not usable:
        return None
    found = Map(_units(usable[0]), [], bool(frame.get("PixelRepresentation")))
    for item in usable:
        # An item that covers the same values again is another quantity.
        if _units(item) == found.units and all(found.are_apart(item, p) for p in found.pieces):
            found.pieces.append(item)
    return found


def _line(item: Dataset) -> tuple[float, float] | None:
    slope, intercept = item.get("RealWorldValueSlope"), item.get("RealWorldValueIntercept")
    return (float(slope), float(intercept or 0)) if slope else None


def _units(item: Dataset) -> str:
    code = (item.get("MeasurementUnitsCodeSequence") or [Dataset()])[0]
    value, meaning = str(code.get("CodeValue") or ""), str(code.get("CodeMeaning") or "")
    if code.get("CodingSchemeDesignator") == "UCUM" and value:
        return UCUM.get(value, value)
    return "" if meaning.lower() == "no units" else meaning
