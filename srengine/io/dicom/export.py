"""A result as a derived series, in its source's study and frame of reference."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from fractions import Fraction
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import numpy as np
from pydicom import uid
from pydicom.dataset import Dataset, FileMetaDataset
from pydicom.tag import Tag
from pydicom.valuerep import format_number_as_ds

from srengine.errors import InputError
from srengine.imaging.colour import is_colour
from srengine.io.dicom import values
from srengine.io.dicom.encoding import choose_encoding
from srengine.io.dicom.frame import Frame
from srengine.io.dicom.inheritance import CR, CT, MR, PLAIN_CLASS, class_of, inherit
from srengine.io.dicom.instance import Instance
from srengine.io.guards import reading
from srengine.io.series import Derivation, Series

LOSSY_METHODS = {
    uid.JPEGBaseline8Bit: "ISO_10918_1",
    uid.JPEGExtended12Bit: "ISO_10918_1",
    uid.JPEGLSNearLossless: "ISO_14495_1",
    uid.JPEG2000: "ISO_15444_1",
    uid.HTJ2K: "ISO_15444_15",
}
# Some files of these classes hold several frames, but no reference may name one.
ONE_FRAME_CLASSES = (
    uid.SecondaryCaptureImageStorage,
    uid.UltrasoundImageStorage,
    *PLAIN_CLASS.values(),
)
MOST_BYTES = 2**32 - 2  # of one file's pixels


def write_folder(path: Path, result: Series, source: Series, derivation: Derivation) -> None:
    path.mkdir()
    derived = _Derived(result, source, derivation, multiframe=False)
    for index, image in enumerate(result.pixels):
        header = derived.header(index)
        _save(path / f"{index + 1:05}.dcm", header, derived.encoding.store(image))


def check_file(source: Series, name: str) -> None:
    if source.inverted and len(source.pixels) > 1:
        raise InputError(
            f"Cannot write {name}: MONOCHROME1 slices need a file each; name a folder."
        )


def write_file(path: Path, result: Series, source: Series, derivation: Derivation) -> None:
    derived = _Derived(result, source, derivation, multiframe=len(result.pixels) > 1)
    header = derived.header(0)
    with TemporaryFile(dir=path.parent) as stored:  # pydicom copies it piece by piece
        stored.writelines(map(derived.encoding.store, result.pixels))
        if stored.tell() > MOST_BYTES:
            raise InputError(f"Cannot write {path.name}: one file holds 4 GB; name a folder.")
        stored.write(bytes(stored.tell() % 2))
        stored.seek(0)
        _save(path, header, getattr(stored, "file", stored))  # Windows wraps it


def _save(path: Path, header: Dataset, pixels: Any) -> None:
    for element in header.iterall():
        if element.VR == "DS" and not element.is_empty:
            numbers = element.value if element.VM > 1 else [element.value]
            with suppress(ValueError):  # a source's malformed number is passed on as it is
                element.value = [
                    n if len(str(n)) <= 16 else format_number_as_ds(float(n)) for n in numbers
                ]
    header.add_new("PixelData", "OW" if header.BitsAllocated > 8 else "OB", pixels)
    header.file_meta = FileMetaDataset()
    header.file_meta.TransferSyntaxUID = uid.ExplicitVRLittleEndian
    header.save_as(path, enforce_file_format=True)


def _item(**attributes: Any) -> Dataset:
    item = Dataset()
    for keyword, value in attributes.items():
        setattr(item, keyword, value)
    return item


class _Derived:
    """Makes the headers of one new series."""

    def __init__(self, result: Series, source: Series, derivation: Derivation, multiframe: bool):
        self.result, self.derivation, self.multiframe = result, derivation, multiframe
        self.encoding = choose_encoding(result, source, multiframe)
        self.colour = is_colour(result.pixels[0])
        self.is_resliced = len(result.pixels) != len(source.pixels)
        sizes = result.pixels.shape[1:3], source.pixels.shape[1:3]
        # Down, then across. A result that is no larger was cropped, and its pixels keep their size.
        self.ratios = [Fraction(max(new, old), old) for new, old in zip(*sizes, strict=True)]
        self.study, self.series, self.space = (uid.generate_uid(None) for _ in range(3))
        self.now = datetime.now()
        self._whole = lru_cache(1)(Instance)

    def header(self, index: int) -> Dataset:
        """The header of slice `index`, or of all slices in a multi-frame file."""
        frame = next(self._origins([index]), None)
        sop_class = self._class(frame)
        header = inherit(frame, sop_class)
        header.SOPClassUID = sop_class
        self._identify(header, frame, index)
        self._credit(header, range(len(self.result.pixels)) if self.multiframe else [index])
        self._describe_pixels(header)
        if not self.colour:
            self._describe_values(header, frame)
        self._place(header, index)
        if sop_class not in (CT, MR, CR):
            header.ConversionType = "WSD"  # made on a workstation
        if self.multiframe:
            self._describe_frames(header)
        return header

    def _origins(self, indices: Iterable[int]) -> Iterator[Frame]:
        """The source's frames, with their whole headers."""
        for index in indices if self.result.frames else ():
            frame = self.result.frames[index]
            with reading(frame.instance.file.name):
                yield Frame(self._whole(frame.instance.file), frame.index)

    def _class(self, frame: Frame | None) -> uid.UID:
        if self.multiframe and self.colour:
            return uid.MultiFrameTrueColorSecondaryCaptureImageStorage
        if self.multiframe:
            return uid.MultiFrameGrayscaleWordSecondaryCaptureImageStorage
        plain = PLAIN_CLASS.get(class_of(frame)) if frame and not self.colour else None
        if plain in (CT, MR) and (self.result.positions is None or not self.result.spacing):
            plain = None  # they must have a place in the patient
        return plain or uid.SecondaryCaptureImageStorage

    def _identify(self, header: Dataset, frame: Frame | None, index: int) -> None:
        header.StudyInstanceUID = header.get("StudyInstanceUID") or self.study
        header.SeriesInstanceUID, header.SOPInstanceUID = self.series, uid.generate_uid(None)
        header.Modality = header.get("Modality") or "OT"
        header.SeriesNumber = int((frame and frame.number("SeriesNumber")) or 0) % 10**9 + 1000
        header.InstanceNumber = index + 1
        header.InstanceCreationDate = f"{self.now:%Y%m%d}"
        header.InstanceCreationTime = f"{self.now:%H%M%S}"
        title = f"Research reconstruction {self.derivation.title}"
        title += f": {header.SeriesDescription}" if header.get("SeriesDescription") else ""
        header.SeriesDescription = title.encode()[:64].decode(errors="ignore")
        flavour = "OTHER"
        if frame and header.SOPClassUID == CT:
            flavour = "LOCALIZER" if "LOCALIZER" in frame.text("ImageType") else "AXIAL"
        elif frame and class_of(frame) == header.SOPClassUID == MR:
            # Such as magnitude or phase.
            flavour = "".join(frame.text("ImageType").split("\\")[2:3]) or flavour
        header.ImageType = ["DERIVED", "SECONDARY", flavour]
        if "Laterality" not in header:
            header.setdefault("ImageLaterality", None)

    def _credit(self, header: Dataset, indices: Iterable[int]) -> None:
        """Record the source images, the method and any lossy compression."""
        header.DerivationDescription = str(self.derivation)[:1024]
        sources: dict[str, Dataset] = {}
        frames: dict[str, set[int]] = {}
        for frame in self._origins(indices):
            instance = frame.instance
            name = instance.header.get("SOPInstanceUID") or instance.meta.get(
                "MediaStorageSOPInstanceUID"
            )
            if name and uid.UID(name).is_valid and class_of(frame):
                sources[name] = _item(
                    ReferencedSOPClassUID=class_of(frame), ReferencedSOPInstanceUID=name
                )
                frames.setdefault(name, set()).add(frame.index + 1)
                if len(frames[name]) < frame.count and class_of(frame) not in ONE_FRAME_CLASSES:
                    sources[name].ReferencedFrameNumber = sorted(frames[name])
            if instance.header.get("LossyImageCompression") == "01":
                header.LossyImageCompression = "01"
            elif instance.syntax in LOSSY_METHODS and not header.get("LossyImageCompression"):
                header.LossyImageCompression = "01"
                header.LossyImageCompressionMethod = LOSSY_METHODS[instance.syntax]
        if sources:
            header.SourceImageSequence = list(sources.values())

    def _describe_pixels(self, header: Dataset) -> None:
        dtype = np.dtype(self.encoding.dtype)
        header.Rows, header.Columns = self.result.pixels.shape[1:3]
        header.BitsAllocated = header.BitsStored = 8 * dtype.itemsize
        header.HighBit = header.BitsStored - 1
        header.PixelRepresentation = int(dtype.kind == "i")
        header.SamplesPerPixel = 3 if self.colour else 1
        header.PhotometricInterpretation = "MONOCHROME1" if self.result.inverted else "MONOCHROME2"
        if self.colour:
            header.PhotometricInterpretation, header.PlanarConfiguration = "RGB", 0
            for keyword in (
                "WindowCenter",
                "WindowWidth",
                "WindowCenterWidthExplanation",
                "VOILUTFunction",
            ):
                header.pop(Tag(keyword), None)

    def _describe_values(self, header: Dataset, frame: Frame | None) -> None:
        result, encoding = self.result, self.encoding
        is_rescaled = (encoding.slope, encoding.intercept) != (1, 0)
        if is_rescaled or self.multiframe or header.SOPClassUID == CT or result.units:
            header.RescaleSlope, header.RescaleIntercept = encoding.slope, encoding.intercept
            declared = frame.text("RescaleType") if frame else ""
            header.RescaleType = "HU" if result.units == "HU" else declared or "US"
        if result.padding is not None and encoding.holds(padding := np.array(result.padding)):
            vr = "SS" if header.PixelRepresentation else "US"
            header.add_new("PixelPaddingValue", vr, int(encoding.levels(padding)))
        if frame and (table := values.voi_table(frame)):
            item = Dataset()
            is_signed = header.PixelRepresentation or encoding.intercept < 0 or table.first < 0
            descriptor = [len(table.entries) % 2**16, table.first, table.bits]
            item.add_new(
                "LUTDescriptor", "SS" if is_signed and table.first < 2**15 else "US", descriptor
            )
            item.add_new("LUTData", "OW", table.entries.astype("<u2").tobytes())
            header.VOILUTSequence = [item]
        elif not header.get("WindowWidth") and (ends := result.window or result.value_range):
            header.WindowCenter, header.WindowWidth = sum(ends) / 2, ends[1] - ends[0]
            if header.WindowWidth < 1:
                header.VOILUTFunction = "LINEAR_EXACT"

    def _place(self, header: Dataset, index: int) -> None:
        result = self.result
        if result.spacing:
            header.PixelSpacing = list(result.spacing)
            header.pop(Tag("PixelAspectRatio"), None)
        elif self.ratios[0] != self.ratios[1]:
            aspect = self.ratios[1] / self.ratios[0]
            with suppress(Exception):  # most sources have none, and some a malformed one
                aspect *= Fraction(*map(int, header.PixelAspectRatio))
            header.PixelAspectRatio = list(aspect.as_integer_ratio())
        for keyword in (
            "ImagerPixelSpacing",
            "NominalScannedPixelSpacing",
            "ReconstructionPixelSpacing",
        ):
            if keyword in header and header[keyword].VM == 2:
                lengths = zip(header[keyword].value, self.ratios, strict=True)
                header[keyword].value = [float(mm) / ratio for mm, ratio in lengths]
        if self.is_resliced:
            header.SliceThickness = result.geometry.thickness
            for keyword in ("SliceLocation", "SpacingBetweenSlices"):
                header.pop(Tag(keyword), None)
        if result.orientation and result.positions is not None:
            header.setdefault("ImageOrientationPatient", list(result.orientation))
            header.ImagePositionPatient = result.positions[index].tolist()
            header.setdefault("SliceThickness", result.geometry.thickness)
            header.FrameOfReferenceUID = header.get("FrameOfReferenceUID") or self.space
        else:
            for keyword in ("ImageOrientationPatient", "SliceThickness"):
                header.pop(Tag(keyword), None)
        if "FrameOfReferenceUID" in header:
            header.setdefault("PositionReferenceIndicator", None)
        if header.SOPClassUID not in (CT, MR):
            header.setdefault("PatientOrientation", None)

    def _describe_frames(self, header: Dataset) -> None:
        header.NumberOfFrames = count = len(self.result.pixels)
        header.BurnedInAnnotation = header.get("BurnedInAnnotation") or "YES"  # nobody said not
        header.FrameIncrementPointer = Tag("PageNumberVector")
        header.PageNumberVector = list(range(1, count + 1))
        if not self.colour:
            header.PresentationLUTShape = "IDENTITY"
        if self.result.positions is None:
            return

        def moved(*keywords: str) -> list[Dataset]:
            return [_item(**{k: header.pop(Tag(k)).value for k in keywords if k in header})]

        del header.ImagePositionPatient
        header.ContentDate = header.get("ContentDate") or header.InstanceCreationDate
        header.ContentTime = header.get("ContentTime") or header.InstanceCreationTime
        header.SharedFunctionalGroupsSequence = [
            _item(
                PixelMeasuresSequence=moved("PixelSpacing", "SliceThickness"),
                PlaneOrientationSequence=moved("ImageOrientationPatient"),
            )
        ]
        header.PerFrameFunctionalGroupsSequence = [
            _item(PlanePositionSequence=[_item(ImagePositionPatient=position)])
            for position in self.result.positions.tolist()
        ]
