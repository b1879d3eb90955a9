"""What goes into the bundle beyond what PyInstaller finds, and what stays out."""

import os
from collections.abc import Iterable
from fnmatch import fnmatch
from pathlib import Path

from product import ROOT

Entry = tuple[str, str, str]  # PyInstaller's: the name in the bundle, the source, the kind

# For DICOM, 16-bit PNG, and the compressions of TIFF.
CODECS = """shared shared_cython imcd jpeg8 ljpeg jpegsof3 jpegls jpeg2k htj2k png
    ccitt deflate zlib lzma zstd lerc webp jpegxl jpegxr cms""".split()  # noqa: SIM905

IMPORTED_ON_DEMAND = [
    *(
        ".".join(file.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
        for file in sorted((ROOT / "srengine").rglob("*.py"))
    ),
    *(f"imagecodecs._{codec}" for codec in CODECS),
    # Numba binds to these by name.
    "scipy.linalg.cython_blas",
    "scipy.linalg.cython_lapack",
]

UNUSED_MODULES = [
    # Optional, or for development.
    *("distributed", "dask", "psutil", "yaml", "jinja2", "rich", "SimpleITK"),
    *("setuptools", "pkg_resources", "pip", "pytest", "_pytest", "hypothesis", "mypy", "IPython"),
    *("data_store", "importlib_metadata", "tornado", "fsspec", "networkx", "imageio", "pandas"),
    *("torch", "onnx", "onnxscript"),  # they only train the network
    # Python's own. Readline and GDBM are under the GPL, and nothing uses the network.
    *("readline", "dbm", "_dbm", "_gdbm", "curses", "_curses", "tkinter", "_tkinter"),
    *("ssl", "_ssl", "_hashlib", "_uuid", "pydoc_data", "lib2to3"),
    # Parts of libraries.
    *(f"scipy.{part}" for part in ("cluster", "integrate", "interpolate", "optimize")),
    *(f"scipy.{part}" for part in ("signal", "spatial", "stats")),
    *(f"skimage.{part}" for part in ("color", "data", "draw", "exposure", "feature", "filters")),
    *(f"skimage.{part}" for part in ("io", "measure", "morphology", "restoration", "transform")),
    *("numba.np.ufunc.omppool", "numba.np.ufunc.tbbpool"),
    *("PIL._imagingft", "PIL._imagingcms", "PIL._imagingtk", "PIL.ImageQt"),
    *("PySide6.QtNetwork", "PySide6.QtDBus", "PySide6.QtUiTools", "PySide6.QtPrintSupport"),
    *("pyqtgraph.opengl", "pyqtgraph.examples"),
]

UNUSED_FILES = (
    "pyi_rth_mplconfig",  # see launch.py
    "*/__pycache__/*",
    "*/tests/*",
    "*/translations/*",
    "matplotlib/mpl-data/sample_data/*",
    "matplotlib/mpl-data/images/*",
    "pydicom/data/charset_files/*",
    "pyqtgraph/icons/peegee/*",
    "*/opengl32sw.dll",
    # onnxruntime's Python module holds all of it. This copy serves programs in C.
    "*libonnxruntime.*",
    "onnxruntime/capi/onnxruntime.dll",
    # Windows has these.
    "api-ms-win-*.dll",
    "ucrtbase.dll",
)


def used(entries: Iterable[Entry]) -> list[Entry]:
    return [entry for entry in entries if not matches(entry[0], UNUSED_FILES)]


def without_broken_links(datas: list[Entry], binaries: list[Entry]) -> list[Entry]:
    """PyInstaller links to libraries from the top folder, and some were left out since."""
    kept = {Path(name) for name, _, _ in (*datas, *binaries)}
    kept |= {folder for path in kept for folder in path.parents}
    return [
        (name, source, kind)
        for name, source, kind in datas
        if kind != "SYMLINK" or os.sep in name or Path(source) in kept
    ]


def matches(name: str, patterns: Iterable[str]) -> bool:
    return any(fnmatch(Path(name).as_posix().lower(), each.lower()) for each in patterns)
