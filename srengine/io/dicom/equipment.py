"""What made a derived image, and when (PS3.3 C.7.5.1 and C.12.1.1.5)."""

from contextlib import suppress
from datetime import datetime

from pydicom.dataset import Dataset

from srengine import __version__
from srengine.io.dicom.items import coded, taken
from srengine.io.series import MAKER

EQUIPMENT = """
    Manufacturer ManufacturerModelName DeviceSerialNumber SoftwareVersions StationName
    InstitutionName InstitutionAddress InstitutionalDepartmentName
    InstitutionalDepartmentTypeCodeSequence DateOfLastCalibration TimeOfLastCalibration
    DeviceUID UDISequence GantryID ManufacturerDeviceClassUID DateOfManufacture DateOfInstallation
"""
DECAYING = ("PT", "NM")  # their series' time is what the decay is reckoned from


def sign(header: Dataset, now: datetime) -> None:
    """This program becomes the equipment, and the source's is kept as a contributor."""
    earlier = taken(header, *EQUIPMENT.split())
    if earlier.get("Manufacturer"):
        earlier.PurposeOfReferenceCodeSequence = (
            coded("109102", "Processing Equipment")
            if earlier.Manufacturer == MAKER
            else coded("109101", "Acquisition Equipment")
        )
        contributors = header.get("ContributingEquipmentSequence") or []
        header.ContributingEquipmentSequence = [*contributors, earlier]
    header.Manufacturer = header.ManufacturerModelName = MAKER
    header.SoftwareVersions = __version__

    with suppress(ValueError):  # few headers state a zone, but all their times are in it
        now = now.astimezone(
            datetime.strptime(header.get("TimezoneOffsetFromUTC") or "", "%z").tzinfo
        )
    day, time = f"{now:%Y%m%d}", f"{now:%H%M%S}"
    header.InstanceCreationDate = header.ContentDate = day
    header.InstanceCreationTime = header.ContentTime = time
    if header.Modality not in DECAYING:
        header.SeriesDate, header.SeriesTime = day, time
