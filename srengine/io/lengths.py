"""Units of length, as files spell them."""

SPELLINGS = {
    1e-9: "pm",
    1e-7: "å angstrom",
    1e-6: "nm nanometer nanometre",
    1e-3: "um µm μm \\u00b5m micron micrometer micrometre",
    1.0: "mm millimeter millimetre",
    10.0: "cm centimeter centimetre",
    25.4: "in inch inches",
    1000.0: "m meter metre",
}
MILLIMETRES = {name: mm for mm, names in SPELLINGS.items() for name in names.split()}


def millimetres(unit: str) -> float | None:
    """The mm in one `unit`, or None if that is no length."""
    name = unit.strip().lower()
    return MILLIMETRES.get(name) or (MILLIMETRES.get(name.removesuffix("s")) if name[2:] else None)
