"""From a frame's stored values to the modality's units, and from those to the display."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from pydicom.dataset import Dataset
from pydicom.pixels.processing import apply_color_lut

from srengine.arrays import Pixels
from srengine.io.dicom.frame import Frame
from srengine.io.dicom.real_world import map_of, word
from srengine.io.guards import Unreadable
from srengine.io.profiles import to_srgb

COLOUR_MODELS = ("RGB", "YBR_FULL", "YBR_FULL_422", "YBR_ICT", "YBR_RCT", "PALETTE COLOR")
WINDOW = ("WindowCenter", "WindowWidth", "WindowCenterWidthExplanation", "VOILUTFunction")
UNITS = {
    "BQML": "Bq/ml",
    "CNTS": "counts",
    "CPS": "counts/s",
    "GML": "g/ml",
    "MGML": "mg/ml",
    "PCNT": "%",
    "GY": "Gy",
    "RELATIVE": "relative",
}


class Table(NamedTuple):
    """A lookup table. Values beyond its ends take the nearest entry."""

    first: int
    entries: Pixels
    bits: int

    def look_up(self, values: Pixels) -> Pixels:
        places = np.rint(np.nan_to_num(np.asarray(values, float))) - self.first
        return np.asarray(self.entries[places.clip(0, len(self.entries) - 1).astype(int)])

    def brightness(self, values: Pixels) -> Pixels:
        """The entries for `values`, scaled to span 0 to 1."""
        return self.look_up(values) / np.float32(2**self.bits - 1)


def _table(frame: Frame, descriptor: Any, data: Any, signed: bool) -> Table:
    count, first, bits = descriptor
    count = count % 2**16 or 2**16
    if isinstance(data, bytes):
        data = np.frombuffer(data, "<u2" if frame.instance.is_little_endian else ">u2")
        if len(data) < count and bits == 8:
            data = data.astype("<u2").view("u1")
    entries = np.atleast_1d(data)[:count].astype(np.uint16)
    if len(entries) < count:
        raise Unreadable("its lookup table is incomplete")
    return Table(word(first, signed), entries, max(bits, int(entries.max()).bit_length()))


def _is_signed(frame: Frame) -> bool:
    return bool(frame.get("PixelRepresentation"))


def _palette(frame: Frame) -> Table:
    header = frame.instance.header
    descriptor = header.RedPaletteColorLookupTableDescriptor
    if "RedPaletteColorLookupTableData" in header:
        data = [header[f"{c}PaletteColorLookupTableData"].value for c in ("Red", "Green", "Blue")]
    else:  # segmented
        places = np.arange(descriptor[0] or 2**16) + descriptor[1]
        data = list(apply_color_lut(places, header).T[:3])
    tables = [_table(frame, descriptor, entries, _is_signed(frame)) for entries in data]
    entries = np.stack([table.entries for table in tables], axis=1)
    bits = 16 if entries.max() > 255 else 8
    return Table(tables[0].first, entries.astype(f"uint{bits}"), bits)


def rescale(frame: Frame) -> tuple[float, float]:
    """Slope and intercept from the stored values to those that `load` gives."""
    if mapped := map_of(frame):
        return mapped.line or (1, 0)
    dose = frame.number("DoseGridScaling")
    return (dose, 0) if dose else modality_rescale(frame)


def is_tabulated(frame: Frame) -> bool:
    """Whether a real-world map gives the values, and no one line does."""
    mapped = map_of(frame)
    return bool(mapped and not mapped.line)


def modality_rescale(frame: Frame) -> tuple[float, float]:
    """The slope and intercept that a window follows. A table replaces them; colour has none."""
    if len(frame.shape) == 3 or frame.get("ModalityLUTSequence"):
        return 1, 0
    slope, intercept = frame.number("RescaleSlope"), frame.number("RescaleIntercept")
    return slope or 1, intercept or 0


def _to_units(frame: Frame, stored: Pixels) -> Pixels:
    for keyword in ("RescaleSlope", "RescaleIntercept", "DoseGridScaling"):
        if frame.text(keyword) and frame.number(keyword) is None:
            raise Unreadable(f"its {keyword} is not a number")
    mapped = map_of(frame)
    if mapped and not mapped.line:
        return mapped.apply(stored)
    if not mapped and (items := frame.get("ModalityLUTSequence")):
        table = _table(frame, items[0].LUTDescriptor, items[0].LUTData, _is_signed(frame))
        return table.look_up(stored)
    slope, intercept = rescale(frame)
    return stored if (slope, intercept) == (1, 0) else stored * np.float64(slope) + intercept


def dtype_of(frame: Frame) -> np.dtype[Any]:
    """The type that `load` needs."""
    size = -(-frame.get("BitsAllocated") // 8)
    if frame.get("PhotometricInterpretation") == "PALETTE COLOR":
        return _palette(frame).entries.dtype
    if rescale(frame) != (1, 0) or is_tabulated(frame):
        return np.dtype("f4" if size <= 2 else "f8")
    if frame.get("ModalityLUTSequence") and not map_of(frame):
        return np.dtype("u2")
    kind = "f" if "Float" in frame.instance.pixel_keyword else "i" if _is_signed(frame) else "u"
    return np.dtype(f"{kind}{size}")


def load(frame: Frame, padding: float | None) -> Pixels:
    """A frame in the modality's units or as RGB, with all its padding set to `padding`."""
    model = frame.get("PhotometricInterpretation")
    if len(frame.shape) == 3 and model not in COLOUR_MODELS:
        raise Unreadable(f"its colour model ({model}) is not supported")
    stored = frame.stored()
    if len(frame.shape) == 3:
        colours = _palette(frame).look_up(stored) if model == "PALETTE COLOR" else stored
        return to_srgb(colours, frame.get("ICCProfile"))
    values = _to_units(frame, stored)
    if padding is not None and (ends := _stored_padding(frame)):
        return np.where((stored >= min(ends)) & (stored <= max(ends)), np.float64(padding), values)
    return values


def _stored_padding(frame: Frame) -> list[float]:
    """The padding's value, and perhaps the other end of its range."""
    if (
        value := frame.number("FloatPixelPaddingValue", "DoubleFloatPixelPaddingValue")
    ) is not None:
        return [value]
    ends = [frame.get("PixelPaddingValue"), frame.get("PixelPaddingRangeLimit")]
    ends = [int.from_bytes(end, "little") if isinstance(end, bytes) else end for end in ends]
    if not isinstance(ends[0], int):
        return []
    return [word(end, _is_signed(frame)) for end in ends if end is not None]


def padding(frame: Frame) -> float | None:
    ends = _stored_padding(frame) if len(frame.shape) == 2 else []
    return float(_to_units(frame, np.array(ends)).astype(dtype_of(frame))[0]) if ends else None


def units(frame: Frame) -> str:
    if mapped := map_of(frame):
        return mapped.units
    table = (frame.get("ModalityLUTSequence") or [Dataset()])[0]
    declared = frame.text("Units") or frame.text("DoseUnits") or frame.text("RescaleType")
    declared = declared or str(table.get("ModalityLUTType") or "")
    if len(frame.shape) == 3 or declared in ("US", "NONE"):  # US is "unspecified"
        return ""
    if frame.text("Modality") == "CT" and (not declared or declared.upper().startswith("HOUN")):
        return "HU"
    return UNITS.get(declared, declared)


def is_inverted(frame: Frame) -> bool:
    """Whether the lowest value is white. Two attributes can say so, and they do not cancel."""
    return "MONOCHROME1" in frame.text("PhotometricInterpretation") or (
        len(frame.shape) == 2 and frame.text("PresentationLUTShape") == "INVERSE"
    )


def _from_modality(frame: Frame) -> tuple[float, float] | None:
    """Slope and intercept from the values that a window is stated in to those of `load`."""
    if is_tabulated(frame) or (map_of(frame) and frame.get("ModalityLUTSequence")):
        return None
    (slope, intercept), (own_slope, own_intercept) = rescale(frame), modality_rescale(frame)
    return slope / own_slope, intercept - own_intercept * slope / own_slope


def window(frame: Frame) -> tuple[float, float] | None:
    ends, line = _stated_window(frame), _from_modality(frame)
    if not (ends and line):
        return None
    low, high = sorted(end * line[0] + line[1] for end in ends)
    return low, high


def _stated_window(frame: Frame) -> tuple[float, float] | None:
    centre, width = frame.number("WindowCenter"), frame.number("WindowWidth")
    if len(frame.shape) == 2 and centre is not None and width and width > 0:
        return centre - width / 2, centre + width / 2
    table = voi_table(frame)
    return table and (table.first, table.first + len(table.entries) - 1)


def voi_table(frame: Frame) -> Table | None:
    item: Dataset = (frame.get("VOILUTSequence") or [Dataset()])[0]
    if len(frame.shape) == 3 or not (item.get("LUTDescriptor") and item.get("LUTData")):
        return None
    signed = _is_signed(frame) and not frame.get("ModalityLUTSequence")
    signed = signed or modality_rescale(frame)[1] < 0
    try:
        return _table(frame, item.LUTDescriptor, item.LUTData, signed)
    except Unreadable:  # the values are right without it
        return None


def voi_lut(frame: Frame) -> Callable[[Pixels], Pixels] | None:
    if (table := voi_table(frame)) and (line := _from_modality(frame)):
        return lambda values: table.brightness((np.asarray(values, float) - line[1]) / line[0])
    if frame.text("VOILUTFunction") != "SIGMOID" or not (ends := window(frame)):
        return None
    centre, width = sum(ends) / 2, ends[1] - ends[0]
    return lambda values: 0.5 + 0.5 * np.tanh(2 * (values - centre) / width)
