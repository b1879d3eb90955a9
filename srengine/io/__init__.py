"""Reading and writing images. See docs/files.md."""

from srengine.io.dicom.codecs import check_decoders
from srengine.io.reading import join, read
from srengine.io.series import Contents, Derivation, Series
from srengine.io.writing import write
from srengine.system.files import SAMPLES

__all__ = ["SAMPLES", "Contents", "Derivation", "Series", "check_decoders", "join", "read", "write"]
