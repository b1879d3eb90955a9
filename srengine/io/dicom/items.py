"""Building the items of sequences."""

from typing import Any

from pydicom.dataset import Dataset
from pydicom.tag import Tag


def item(**attributes: Any) -> Dataset:
    made = Dataset()
    for keyword, value in attributes.items():
        setattr(made, keyword, value)
    return made


def coded(value: str, meaning: str, scheme: str = "DCM") -> list[Dataset]:
    """A code sequence."""
    return [item(CodeValue=value, CodingSchemeDesignator=scheme, CodeMeaning=meaning)]


def taken(header: Dataset, *keywords: str) -> Dataset:
    """An item of those attributes that `header` has, which loses them."""
    return Dataset({tag: header.pop(tag) for tag in map(Tag, keywords) if tag in header})
