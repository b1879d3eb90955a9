"""Reading and writing images. See docs/files.md."""

from srengine.files import SAMPLES
from srengine.io.dicom.codecs import check_decoders
from srengine.io.reading import join, read
from srengine.io.series import Contents, Derivation, Series
from srengine.io.writing import write

__all__ = ["SAMPLES", "Contents", "Derivation", "Series", "check_decoders", "join", "read", "write"]
