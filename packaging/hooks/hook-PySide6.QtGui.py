"""In place of PyInstaller's hook, which takes every plug-in, and with them QML, GTK and the virtual
keyboard, which is under the GPL."""

from pathlib import Path

from PyInstaller.utils.hooks.qt import add_qt6_dependencies

PLUGINS = {
    *("qwindows", "qcocoa", "qxcb", "qoffscreen"),  # on Wayland, through XWayland
    *("composeplatforminputcontextplugin", "ibusplatforminputcontextplugin"),
    *("qxdgdesktopportal", "qsvgicon", "qsvg", "qjpeg"),
}

hiddenimports, found, datas = add_qt6_dependencies(__file__)
binaries = [each for each in found if Path(each[0]).stem.removeprefix("lib") in PLUGINS]
