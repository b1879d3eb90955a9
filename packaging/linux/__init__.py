"""A folder in an archive, with a desktop entry."""

import re
import shutil
import subprocess
import tarfile
from pathlib import Path
from string import Template

import product
from contents import Entry, matches
from product import DIST, ICON, IMAGES, NAME, PROJECT_TYPE

HERE = Path(__file__).parent
BUNDLE = DIST / NAME
# Every desktop has these, and they must match its drivers, fonts and settings.
DESKTOP_LIBRARIES = [
    f"lib{name}.so*"
    for name in (
        *("stdc++", "gcc_s", "z", "zstd", "glib-2.0", "gthread-2.0", "dbus-1"),
        *("fontconfig", "freetype", "X11", "X11-xcb", "xkbcommon", "xkbcommon-x11"),
    )
]


def without_desktop_libraries(binaries: list[Entry]) -> list[Entry]:
    """And without the libraries that only they need."""
    kept = [entry for entry in binaries if "/" in entry[0] or entry[0].startswith("libpython")]
    optional = {entry[0]: entry for entry in binaries if entry not in kept}
    for _, source, _ in kept:  # which grows meanwhile
        for name in re.findall(r"NEEDED +(\S+)", _output("objdump", "-p", source)):
            if name in optional and not matches(name, DESKTOP_LIBRARIES):
                kept.append(optional.pop(name))
    return kept


def finish(bundle: Path) -> None:
    libraries = (file for file in bundle.rglob("*.so*") if not file.is_symlink())
    for library in libraries:
        # Stripping corrupts the libraries that a wheel's maker has patched.
        if ".libs" not in _output("objdump", "-p", library) + library.parent.name:
            _output("strip", "--strip-unneeded", library)
    (bundle / "srengine").unlink()  # here the two differ in name alone
    (bundle / "srengine").hardlink_to(bundle / "srviewer")
    types = ";".join(dict.fromkeys([PROJECT_TYPE, *IMAGES.values()]))
    for name in ("srviewer.desktop", "srviewer.xml"):
        template = Template((HERE / name).read_text("utf-8"))
        (bundle / name).write_text(template.substitute(vars(product), TYPES=types), "utf-8")
    shutil.copy(HERE / "add-to-menu", bundle)
    shutil.copy(ICON, bundle)
    (bundle / "licences").symlink_to("_internal/licences")


def pack(bundle: Path, name: str) -> Path:
    def anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo:
        return member.replace(uid=0, gid=0, uname="", gname="", deep=False)

    with tarfile.open(path := DIST / f"{name}.tar.gz", "w:gz", compresslevel=6) as archive:
        archive.add(bundle, bundle.name, filter=anonymous)
    return path


def _output(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True)
