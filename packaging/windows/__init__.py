"""An installer for one user, made with NSIS.

The programs, the installer and the uninstaller are signed if WINDOWS_THUMBPRINT names a
certificate in the user's store. WINDOWS_TIMESTAMP_URL is then its issuer's time server.
"""

import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

from product import COPYRIGHT, DIST, IMAGES, NAME, PROJECT, SUMMARY, VERSION, WORK, draw_icon

BUNDLE = DIST / NAME
NUMBERS = (*map(int, VERSION.split(".")[:3]), 0)


def version_resource() -> Any:
    """Explorer calls a program by its description."""
    from PyInstaller.utils.win32 import versioninfo as info

    facts = {
        "ProductName": NAME,
        "FileDescription": NAME,
        "ProductVersion": VERSION,
        "FileVersion": VERSION,
        "LegalCopyright": COPYRIGHT,
    }
    table = info.StringTable("040904B0", [info.StringStruct(*fact) for fact in facts.items()])
    language = info.VarFileInfo([info.VarStruct("Translation", [0x409, 0x4B0])])
    return info.VSVersionInfo(
        info.FixedFileInfo(NUMBERS, NUMBERS), [info.StringFileInfo([table]), language]
    )


def finish(bundle: Path) -> None:
    if sign := _signing_command():
        subprocess.run([*sign, *bundle.glob("*.exe")], check=True)


def pack(bundle: Path, name: str) -> Path:
    installer = DIST / f"{name}-setup.exe"
    definitions = {
        "NAME": NAME,
        "VERSION": VERSION,
        "NUMBERS": ".".join(map(str, NUMBERS)),
        "SUMMARY": SUMMARY,
        "COPYRIGHT": COPYRIGHT,
        "PROJECT": PROJECT,
        "ICON": draw_icon(".ico"),
        "FILES": bundle / "*",
        "INSTALLER": installer,
    }
    if sign := _signing_command():
        definitions["SIGN"] = subprocess.list2cmdline(sign)
    lines = [f"!define {key} `{value}`" for key, value in definitions.items()]
    each_suffix = (f"!insertmacro ${{action}} .{suffix}" for suffix in IMAGES)
    lines += ["!macro ForEachImageSuffix action", *each_suffix, "!macroend", ""]
    (header := WORK / "product.nsh").write_text("\n".join(lines), "utf-8-sig")
    makensis = shutil.which("makensis") or os.path.expandvars(r"%ProgramFiles(x86)%\NSIS\makensis")
    script = Path(__file__).with_name("installer.nsi")
    subprocess.run([makensis, "-V2", "-WX", f"-DPRODUCT={header}", script], check=True)
    return installer


def _signing_command() -> list[str]:
    if not (thumbprint := os.environ.get("WINDOWS_THUMBPRINT")):
        return []
    stamp = ["/tr", os.environ["WINDOWS_TIMESTAMP_URL"], "/td", "sha256"]
    return ["signtool", "sign", "/sha1", thumbprint, "/fd", "sha256", *stamp]
