# PyInstaller's recipe for every system. build.py runs it.
import sys

sys.path.insert(0, SPECPATH)

import audit
import contents
import linux
import macos
import windows
from product import NAME, RECIPES, ROOT, VERSION, WORK, draw_icon

analysis = Analysis(
    [str(RECIPES / "launch.py")],
    pathex=[str(ROOT)],
    hookspath=[str(RECIPES / "hooks")],
    datas=[
        (str(ROOT / "resources"), "srengine/resources"),
        (str(ROOT / "srengine" / "__init__.pyi"), "srengine"),  # read on import
    ],
    hiddenimports=contents.IMPORTED_ON_DEMAND,
    excludes=contents.UNUSED_MODULES,
    hooksconfig={"matplotlib": {"backends": ["Agg", "PDF", "SVG"]}},
    # The source tells whether compiled kernels and stored scores still hold.
    module_collection_mode={"srengine": "pyz+py"},
)
scripts, binaries, datas = map(contents.used, (analysis.scripts, analysis.binaries, analysis.datas))
options = {}
if sys.platform == "win32":
    options = {"icon": str(draw_icon(".ico")), "version": windows.version_resource()}
elif sys.platform == "darwin":
    options = macos.signing_options()
else:
    binaries = linux.without_desktop_libraries(binaries)
datas = contents.without_broken_links(datas, binaries)
datas += audit.notices([*scripts, *analysis.pure, *binaries, *datas], WORK / "licences")

archive = PYZ(analysis.pure)
programs = [
    EXE(archive, scripts, name=name, console=console, exclude_binaries=True, upx=False, **options)
    for name, console in (("srviewer", False), ("srengine", True))
]
folder = COLLECT(*programs, binaries, datas, name=NAME, upx=False)
if sys.platform == "darwin":
    BUNDLE(
        folder,
        name=macos.BUNDLE.name,
        icon=str(draw_icon(".icns")),
        version=VERSION,
        bundle_identifier=macos.IDENTIFIER,
        info_plist=macos.PROPERTIES,
    )
