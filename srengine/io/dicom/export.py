"""A result as a derived series, in its source's study and frame of reference."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from copy import deepcopy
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
from srengine.imaging.orientation import sides
from srengine.io.dicom import pet, quantities, values
from srengine.io.dicom.deidentification import deidentify
from srengine.io.dicom.encoding import Encoding, choose_encoding, needs_own_slopes, own_slope
from srengine.io.dicom.equipment import sign
from srengine.io.dicom.frame import Frame
from srengine.io.dicom.inheritance import CR, CT, MR, PET, PLAIN_CLASS, class_of, inherit
from srengine.io.dicom.instance import Instance
from srengine.io.dicom.items import item, taken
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
PLACED_CLASSES = (CT, MR, PET)  # they must have a place in the patient
MOST_BYTES = 2**32 - 2  # of one file's pixels


def write_folder(path: Path, result: Series, source: Series, derivation: Derivation) -> None:
    path.mkdir()
    derived = _Derived(result, source, derivation, multiframe=False)
    for index in range(len(result.pixels)):
        _save(path / f"{index + 1:05}.dcm", derived.header(index), derived.stored(index))


def check_file(source: Series, name: str) -> None:
    if source.inverted and len(source.pixels) > 1:
        raise InputError(
            f"Cannot write {name}: MONOCHROME1 slices need a file each; name a folder."
        )


def write_file(path: Path, result: Series, source: Series, derivation: Derivation) -> None:
    indices = range(len(result.pixels))
    derived = _Derived(result, source, derivation, multiframe=len(indices) > 1)
    if len(indices) > 1 and derived.sop_class == PET:
        slices = [derived.header(index) for index in indices]
        header = pet.joined(slices, source.frames[0].text("SeriesInstanceUID"))
    else:
        header = derived.header(0)
    with TemporaryFile(dir=path.parent) as stored:  # pydicom copies it piece by piece
        stored.writelines(map(derived.stored, indices))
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


class _Derived:
    """Makes the headers of one new series."""

    def __init__(self, result: Series, source: Series, derivation: Derivation, multiframe: bool):
        self.result, self.derivation = result, derivation
        self._whole = lru_cache(1)(Instance)
        self.colour = is_colour(result.pixels[0])
        self.sop_class = self._class(next(self._origins([0]), None), multiframe)
        self.is_one_volume = multiframe
        self.multiframe = multiframe and self.sop_class != PET  # whose headers are joined later
        has_own = not self.multiframe and (self.sop_class == PET or needs_own_slopes(source))
        self._shared = None if has_own else choose_encoding(result, source, self.multiframe)
        self.is_resliced = len(result.pixels) != len(source.pixels)
        sizes = result.pixels.shape[1:3], source.pixels.shape[1:3]
        # Down, then across. A result that is no larger was cropped, and its pixels keep their size.
        self.ratios = [Fraction(max(new, old), old) for new, old in zip(*sizes, strict=True)]
        self.study, self.series, self.space = (uid.generate_uid(None) for _ in range(3))
        self.now = datetime.now()

    def encoding(self, index: int) -> Encoding:
        return self._shared or own_slope(self.result.pixels[index])

    def stored(self, index: int) -> bytes:
        return self.encoding(index).store(self.result.pixels[index])

    def header(self, index: int) -> Dataset:
        """The header of slice `index`, or of all slices in a multi-frame file."""
        frame, encoding = next(self._origins([index]), None), self.encoding(index)
        header = inherit(frame, self.sop_class)
        header.SOPClassUID = self.sop_class
        self._identify(header, frame, index)
        sign(header, self.now)
        self._credit(header, range(len(self.result.pixels)) if self.multiframe else [index])
        self._describe_pixels(header, encoding)
        if not self.colour:
            self._describe_values(header, frame, encoding)
            self._describe_display(header, frame, encoding)
        self._place(header, index)
        if self.sop_class == PET:
            pet.number(header, index, len(self.result.pixels))
        elif self.sop_class not in (CT, MR, CR):
            header.ConversionType = "WSD"  # made on a workstation
        if self.multiframe:
            self._describe_frames(header)
        if self.derivation.deidentified:
            deidentify(header, self.study, self.space)
        return header

    def _origins(self, indices: Iterable[int]) -> Iterator[Frame]:
        """The source's frames, with their whole headers."""
        for index in indices if self.result.frames else ():
            frame = self.result.frames[index]
            with reading(frame.instance.file.name):
                yield Frame(self._whole(frame.instance.file), frame.index)

    def _class(self, frame: Frame | None, multiframe: bool) -> uid.UID:
        plain = PLAIN_CLASS.get(class_of(frame)) if frame and not self.colour else None
        if plain in PLACED_CLASSES and (self.result.positions is None or not self.result.spacing):
            plain = None
        if plain == PET or not multiframe:
            return plain or uid.SecondaryCaptureImageStorage
        if self.colour:
            return uid.MultiFrameTrueColorSecondaryCaptureImageStorage
        return uid.MultiFrameGrayscaleWordSecondaryCaptureImageStorage

    def _identify(self, header: Dataset, frame: Frame | None, index: int) -> None:
        header.StudyInstanceUID = header.get("StudyInstanceUID") or self.study
        header.SeriesInstanceUID, header.SOPInstanceUID = self.series, uid.generate_uid(None)
        header.Modality = header.get("Modality") or "OT"
        header.SeriesNumber = int((frame and frame.number("SeriesNumber")) or 0) % 10**9 + 1000
        header.InstanceNumber = index + 1
        title = f"Research reconstruction {self.derivation.title}"
        if header.get("SeriesDescription") and not self.derivation.deidentified:
            title += f": {header.SeriesDescription}"
        header.SeriesDescription = title.encode()[:64].decode(errors="ignore")
        flavour = "OTHER"
        if frame and header.SOPClassUID == CT:
            flavour = "LOCALIZER" if "LOCALIZER" in frame.text("ImageType") else "AXIAL"
        elif frame and class_of(frame) == header.SOPClassUID == MR:
            # Such as magnitude or phase.
            kind = "".join(frame.text("ImageType").split("\\")[2:3])
            flavour = kind.replace("MOSAIC", "") or flavour
        header.ImageType = ["DERIVED", "SECONDARY", flavour]
        if header.SOPClassUID == PET:  # PS3.3 C.8.9.4.1.1 allows nothing else
            header.ImageType = ["DERIVED", "PRIMARY"]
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
                sources[name] = item(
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

    def _describe_pixels(self, header: Dataset, encoding: Encoding) -> None:
        dtype = np.dtype(encoding.dtype)
        header.Rows, header.Columns = self.result.pixels.shape[1:3]
        header.BitsAllocated = header.BitsStored = 8 * dtype.itemsize
        header.HighBit = header.BitsStored - 1
        header.PixelRepresentation = int(dtype.kind == "i")
        header.SamplesPerPixel = 3 if self.colour else 1
        header.PhotometricInterpretation = "MONOCHROME1" if self.result.inverted else "MONOCHROME2"
        if self.colour:
            header.PhotometricInterpretation, header.PlanarConfiguration = "RGB", 0
            taken(header, *values.WINDOW)

    def _describe_values(self, header: Dataset, frame: Frame | None, encoding: Encoding) -> None:
        result = self.result
        is_rescaled = (encoding.slope, encoding.intercept) != (1, 0)
        if is_rescaled or self.multiframe or self.sop_class in (CT, PET) or result.units:
            header.RescaleSlope, header.RescaleIntercept = encoding.slope, encoding.intercept
            units = result.units.encode("ascii", "replace").decode()
            header.RescaleType = header.get("Units") or units or "US"
        if result.padding is not None and encoding.holds(padding := np.array(result.padding)):
            vr = "SS" if header.PixelRepresentation else "US"
            header.add_new("PixelPaddingValue", vr, int(encoding.levels(padding)))
        if frame:
            quantities.restate(header, frame, encoding)

    def _describe_display(self, header: Dataset, frame: Frame | None, encoding: Encoding) -> None:
        if frame and (
            values.is_tabulated(frame) or values.rescale(frame) != values.modality_rescale(frame)
        ):
            taken(header, *values.WINDOW)  # the source states its display in other values
        elif frame and (table := values.voi_table(frame)):
            is_signed = header.PixelRepresentation or encoding.intercept < 0 or table.first < 0
            vr = "SS" if is_signed and table.first < 2**15 else "US"
            # Only radiographs' own classes allow 10 to 15 bits.
            entries = np.rint(table.entries * (65535 / (2**table.bits - 1))).astype("<u2")
            header.VOILUTSequence = [lookup := Dataset()]
            lookup.add_new("LUTDescriptor", vr, [len(entries) % 2**16, table.first, 16])
            lookup.add_new("LUTData", "OW", entries.tobytes())
            return
        if not header.get("WindowWidth") and (
            ends := self.result.window or self.result.value_range
        ):
            header.WindowCenter, header.WindowWidth = sum(ends) / 2, ends[1] - ends[0]
            if header.WindowWidth < 1:
                header.VOILUTFunction = "LINEAR_EXACT"

    def _place(self, header: Dataset, index: int) -> None:
        result = self.result
        if result.spacing:
            header.PixelSpacing = list(result.geometry.only(index).spacing or result.spacing)
            header.pop(Tag("PixelAspectRatio"), None)
        else:
            aspect = Fraction(np.divide(*result.geometry.pixel_shape)).limit_denominator(10**4)
            taken(header, "PixelAspectRatio")
            if aspect != 1:
                header.PixelAspectRatio = list(aspect.as_integer_ratio())
        for keyword in (
            "ImagerPixelSpacing",
            "NominalScannedPixelSpacing",
            "ImagePlanePixelSpacing",
            "ReconstructionPixelSpacing",
        ):
            if keyword in header and header[keyword].VM == 2:
                lengths = zip(header[keyword].value, self.ratios, strict=True)
                header[keyword].value = [float(mm) / ratio for mm, ratio in lengths]
        if self.is_resliced:
            header.SliceThickness = result.geometry.thickness
            taken(header, "SpacingBetweenSlices")
        if self.is_resliced or "MOSAIC" in (result.frames and result.frames[0].text("ImageType")):
            taken(header, "SliceLocation")
        if result.orientation and result.positions is not None:
            stated = np.ravel(header.get("ImageOrientationPatient") or ())
            if len(stated) != 6 or not np.allclose(stated, result.orientation, atol=1e-3):
                header.ImageOrientationPatient = list(result.orientation)
            header.ImagePositionPatient = result.positions[index].tolist()
            header.setdefault("SliceThickness", result.geometry.thickness)
            if self.is_one_volume and not header.SliceThickness:  # which must state one
                header.SliceThickness = result.geometry.slice_spacing
            header.FrameOfReferenceUID = header.get("FrameOfReferenceUID") or self.space
        else:
            taken(header, "ImageOrientationPatient", "SliceThickness")
        if "FrameOfReferenceUID" in header:
            header.setdefault("PositionReferenceIndicator", None)
        if header.SOPClassUID not in PLACED_CLASSES:
            header.setdefault("PatientOrientation", None)
            # Most viewers take a secondary capture's left and right from this alone.
            if result.orientation and header.get("AnatomicalOrientationType") != "QUADRUPED":
                letters = sides(result.orientation)
                header.PatientOrientation = [letters.right, letters.bottom]

    def _describe_frames(self, header: Dataset) -> None:
        header.NumberOfFrames = count = len(self.result.pixels)
        header.BurnedInAnnotation = header.get("BurnedInAnnotation") or "YES"  # nobody said not
        header.FrameIncrementPointer = Tag("PageNumberVector")
        header.PageNumberVector = list(range(1, count + 1))
        if not self.colour:
            header.PresentationLUTShape = "IDENTITY"
        if self.result.positions is None:
            return

        geometry, frames = self.result.geometry, []
        shared = item(PlaneOrientationSequence=[taken(header, "ImageOrientationPatient")])
        measures = taken(header, "PixelSpacing", "SliceThickness")
        del header.ImagePositionPatient
        for index, position in enumerate(self.result.positions.tolist()):
            frames.append(item(PlanePositionSequence=[item(ImagePositionPatient=position)]))
            if geometry.spacings is not None:
                frames[-1].PixelMeasuresSequence = [deepcopy(measures)]
                frames[-1].PixelMeasuresSequence[0].PixelSpacing = geometry.spacings[index].tolist()
        if geometry.spacings is None:
            shared.PixelMeasuresSequence = [measures]
        header.SharedFunctionalGroupsSequence = [shared]
        header.PerFrameFunctionalGroupsSequence = frames
        if self.result.frames and not self.colour:
            origins = self._origins(range(count))
            quantities.restate_by_frame(header, origins, self.encoding(0))
