"""An application in a disk image.

It is signed if MACOS_IDENTITY names a Developer ID in the keychain, and notarised if
MACOS_NOTARY_PROFILE names credentials that `notarytool store-credentials` has stored.
"""

import os
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from product import COPYRIGHT, DIST, IMAGES, NAME, PROJECT, PROJECT_TYPE, VERSION

BUNDLE = DIST / f"{NAME}.app"
IDENTIFIER = "srviewer.SRViewer"
IDENTITY = os.environ.get("MACOS_IDENTITY")
OLDEST = (14, 0)  # the version of macOS that every binary must run on
VERSION_OFFSETS = {0x32: 12, 0x24: 8}  # in LC_BUILD_VERSION and LC_VERSION_MIN_MACOSX
PROPERTIES = {
    "CFBundleExecutable": "srviewer",
    "CFBundleVersion": VERSION,
    "LSApplicationCategoryType": "public.app-category.medical",
    "LSBackgroundOnly": False,  # PyInstaller would infer it from the console program
    "LSMinimumSystemVersion": "{}.{}".format(*OLDEST),
    "NSHighResolutionCapable": True,
    "NSHumanReadableCopyright": COPYRIGHT,
    "NSPrincipalClass": "NSApplication",
    "UTExportedTypeDeclarations": [
        {
            "UTTypeIdentifier": f"{IDENTIFIER}.project",
            "UTTypeDescription": f"{NAME} project",
            "UTTypeConformsTo": ["public.data"],
            "UTTypeTagSpecification": {
                "public.filename-extension": [PROJECT],
                "public.mime-type": [PROJECT_TYPE],
            },
        }
    ],
    "CFBundleDocumentTypes": [
        {
            "CFBundleTypeName": f"{NAME} project",
            "CFBundleTypeRole": "Editor",
            "CFBundleTypeIconFile": "srviewer.icns",
            "LSHandlerRank": "Owner",
            "LSItemContentTypes": [f"{IDENTIFIER}.project"],
        },
        {
            "CFBundleTypeName": "Scan or image",
            "CFBundleTypeRole": "Viewer",
            "LSHandlerRank": "Alternate",
            "CFBundleTypeExtensions": list(IMAGES),
        },
        {
            "CFBundleTypeName": "Folder, or DICOM file without a suffix",
            "CFBundleTypeRole": "Viewer",
            "LSHandlerRank": "None",  # only when dropped on the icon
            "LSItemContentTypes": ["public.folder", "public.data"],
        },
    ],
}


def signing_options() -> dict[str, str]:
    """PyInstaller signs every binary: ad hoc, unless it is given these."""
    entitlements = str(Path(__file__).with_name("entitlements.plist"))
    return {"codesign_identity": IDENTITY, "entitlements_file": entitlements} if IDENTITY else {}


def check_versions(files: Iterable[Path]) -> None:
    """Exit with the binaries that were built for a later macOS than the bundle promises."""
    late = {
        f"{file.name} needs macOS {needed[0]}.{needed[1]}"
        for file in files
        for needed in _oldest_systems(file.read_bytes())
        if needed > OLDEST
    }
    if late:
        sys.exit("\n  ".join(["These parts do not serve the oldest macOS:", *sorted(late)]))


def _oldest_systems(data: bytes) -> Iterator[tuple[int, int]]:
    """What each architecture of a Mach-O file states. Other files state nothing."""
    if data.startswith(b"\xca\xfe\xba\xbe"):  # a universal binary
        for number in range(int.from_bytes(data[4:8])):
            start, size = struct.unpack_from(">II", data, 16 + 20 * number)
            yield from _oldest_systems(data[start : start + size])
    elif data.startswith(b"\xcf\xfa\xed\xfe"):
        start = 32
        for _ in range(int.from_bytes(data[16:20], "little")):
            command, size = struct.unpack_from("<II", data, start)
            if offset := VERSION_OFFSETS.get(command):
                _, minor, major = struct.unpack_from("<BBH", data, start + offset)
                yield major, minor
            start += size


def finish(bundle: Path) -> None:
    check_versions(file for file in bundle.rglob("*") if file.is_file())
    _run("codesign", "--verify", "--deep", "--strict", bundle)  # PyInstaller only warns


def pack(bundle: Path, name: str) -> Path:
    image = DIST / f"{name}.dmg"
    with tempfile.TemporaryDirectory() as folder:
        _run("ditto", bundle, Path(folder, bundle.name))
        Path(folder, "Applications").symlink_to("/Applications")
        Path(folder, "Licences").symlink_to(f"{bundle.name}/Contents/Resources/licences")
        options = "-volname", NAME, "-fs", "HFS+", "-format", "ULMO", "-ov"
        _run("hdiutil", "create", "-srcfolder", folder, *options, image)
    if IDENTITY:
        _run("codesign", "--sign", IDENTITY, "--timestamp", image)
    if profile := os.environ.get("MACOS_NOTARY_PROFILE"):
        _run("xcrun", "notarytool", "submit", image, "--keychain-profile", profile, "--wait")
        _run("xcrun", "stapler", "staple", image)  # fails if Apple has refused it
    return image


def _run(*command: str | Path) -> None:
    subprocess.run(command, check=True)
