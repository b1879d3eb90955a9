"""What the spec and the three installers must agree on."""

from pathlib import Path

from srengine import __version__
from srengine.system.files import RESOURCES

NAME, VERSION = "SRViewer", __version__
SUMMARY = "Compare super-resolution methods on MRI, CT and photographs"
ICON = RESOURCES / "icons" / "srviewer.svg"

RECIPES = Path(__file__).resolve().parent
ROOT = RECIPES.parent
WORK, DIST = ROOT / "build", ROOT / "dist"
COPYRIGHT = next(
    line for line in (ROOT / "LICENSE").read_text("utf-8").splitlines() if "Copyright" in line
)

# Suffixes, and their media types. SRViewer owns projects, and only offers to open the others.
PROJECT, PROJECT_TYPE = "srproj", "application/x-srviewer-project"
IMAGES = {
    "dcm": "application/dicom",
    "nii": "application/x-nifti",
    "gz": "application/gzip",  # no system tells .nii.gz from other .gz
    "zip": "application/zip",
    "npy": "application/x-npy",
    "png": "image/png",
    "jpg": "image/jpeg",
    "jpeg": "image/jpeg",
    "tif": "image/tiff",
    "tiff": "image/tiff",
    "bmp": "image/bmp",
    "webp": "image/webp",
    "gif": "image/gif",
}


def draw_icon(suffix: str) -> Path:
    """As .ico or .icns, each with all its sizes."""
    from PIL import ImageQt
    from PySide6.QtGui import QImage, QPainter
    from PySide6.QtSvg import QSvgRenderer

    image = QImage(1024, 1024, QImage.Format.Format_ARGB32)
    image.fill(0)
    with QPainter(image) as painter:
        QSvgRenderer(str(ICON)).render(painter)
    WORK.mkdir(exist_ok=True)
    ImageQt.fromqimage(image).save(path := WORK / f"srviewer{suffix}")
    return path
