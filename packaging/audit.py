"""Every part of the bundle must have a known licence that allows shipping it.

A package is judged by what it declares. A native library declares nothing, whoever brought it, so
it must be listed in licences/native.toml.
"""

import re
import shutil
import sys
import sysconfig
import tomllib
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

from contents import Entry, matches
from product import NAME, RECIPES, ROOT, VERSION

TEXTS = RECIPES / "licences"
ALLOWED = {
    *("MIT", "MIT-CMU", "0BSD", "BSD-2-Clause", "BSD-3-Clause", "Apache-2.0", "PSF-2.0", "Zlib"),
    *("CC0-1.0", "IJG", "libpng-2.0", "libtiff", "bzip2-1.0.6", "blessing", "Unicode-3.0"),
    *("MIT License", "BSD License", "Apache Software License"),  # PyPI's classifiers
    "Python Software Foundation License",
    "Apache-2.0 WITH LLVM-exception",
    # These ask for a notice and that the library can be replaced, and bind nothing else.
    *("LGPL-2.1-or-later", "LGPL-3.0-only"),
    "MPL-2.0",  # asks for a notice and for the source of its own files
    # These exceptions free a program that merely uses the runtime.
    "GPL-3.0-or-later WITH GCC-exception-3.1",
    "GPL-2.0-or-later WITH Bootloader-exception",
    "LicenseRef-Microsoft-Redistributable",
}
SHIPPED_UNDER = {
    "llvmlite": "BSD-2-Clause AND Apache-2.0 WITH LLVM-exception",  # undeclared on Windows
    # Their metadata also covers the build tools, which are not shipped.
    "pyinstaller": "GPL-2.0-or-later WITH Bootloader-exception AND Apache-2.0",
    "pyinstaller-hooks-contrib": "Apache-2.0",
}
# An extension module has its package's licence, but for these, which wrap others' libraries.
WRAPPERS = ("PySide6/*", "imagecodecs/*", "PIL/*", "onnxruntime/*", "*readline*", "*dbm*")
LICENCE_FILES = ("*licen[sc]e*", "*copying*", "*notice*")


def notices(entries: Iterable[Entry], folder: Path) -> list[Entry]:
    """Write the licences of `entries` to `folder`, or exit with what must not ship."""
    parts, packages = examine(entries)
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(TEXTS / "texts", folder)
    shutil.copyfile(ROOT / "LICENSE", folder / f"{NAME}.txt")
    shutil.copyfile(ROOT / "resources" / "CREDITS.md", folder / "Images.md")
    shutil.copyfile(_python_licence(), folder / "Python.txt")
    for package in packages:
        texts = [
            f"==== {file.as_posix()}\n\n{Path(file.locate()).read_text('utf-8', 'replace')}"
            for file in package.files or ()
            if matches(file.name, LICENCE_FILES) and file.suffix not in (".py", ".pyc")
        ]
        if texts:
            (folder / f"{package.name}.txt").write_text("\n\n".join(texts), "utf-8")
    listed = (f"{part}: {parts[part]}" for part in sorted(parts, key=str.lower))
    preface = (TEXTS / "preface.txt").read_text("utf-8").format(name=NAME, version=VERSION)
    (folder / "README.txt").write_text("\n".join([preface, *listed, ""]), "utf-8")
    return [(str(Path("licences", file.name)), str(file), "DATA") for file in folder.iterdir()]


def examine(entries: Iterable[Entry]) -> tuple[dict[str, str], set[metadata.Distribution]]:
    """The licence of each part, and the packages among them."""
    owners = {
        Path(file.locate()): package
        for package in metadata.distributions()
        if package.name != "srviewer"
        for file in package.files or ()
    }
    native = tomllib.loads((TEXTS / "native.toml").read_text("utf-8"))
    parts, packages, faults = {f"Python {sys.version.split()[0]}": "PSF-2.0"}, set(), []
    for name, source, kind in entries:
        if package := owners.get(Path(source)):
            packages.add(package)
        elif "site-packages" in Path(source).parts:
            faults.append(f"{name} belongs to no package")
        if kind == "BINARY" or (kind == "EXTENSION" and matches(name, WRAPPERS)):
            known = [part for part in native if matches(Path(name).name, native[part]["files"])]
            parts |= {part: native[part]["licence"] for part in known}
            faults += [f"{name} is not in native.toml"] * (not known)
    parts |= {f"{package.name} {package.version}": _declared(package) for package in packages}
    faults += (f"{part} is under {terms}" for part, terms in parts.items() if not allows(terms))
    if faults:
        sys.exit("\n  ".join(["These parts must not ship:", *sorted(faults)]))
    return parts, packages


def allows(expression: str) -> bool:
    """An SPDX expression. With brackets, every licence in it must be allowed."""
    if "(" in expression:
        expression = re.sub(r"[()]", "", expression).replace(" OR ", " AND ")
    return any(set(choice.split(" AND ")) <= ALLOWED for choice in expression.split(" OR "))


def _declared(package: metadata.Distribution) -> str:
    fields = package.metadata
    classifiers = fields.get_all("Classifier", [])
    classified = [each.split(" :: ")[-1] for each in classifiers if each.startswith("License")]
    stated = fields.get_all("License-Expression") or classified or fields.get_all("License")
    return SHIPPED_UNDER.get(package.name) or " AND ".join(stated or ["no licence"])


def _python_licence() -> Path:
    folders = Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix)
    return next(file for folder in folders for file in folder.glob("LICENSE*.txt"))
