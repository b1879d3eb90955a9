"""Install silently, upgrade, run both programs, uninstall, and see that nothing is left.

python packaging/windows/check.py dist/SRViewer-…-setup.exe
"""

import os
import subprocess
import sys
import time
import winreg
from pathlib import Path

assert sys.platform == "win32"  # for the type checker

FOLDER = Path(os.environ["LOCALAPPDATA"], "Programs", "SRViewer")
CACHE = Path(os.environ["LOCALAPPDATA"], "SRViewer", "Cache")
SHORTCUT = Path(os.environ["APPDATA"], "Microsoft/Windows/Start Menu/Programs/SRViewer.lnk")
VALUES = (
    (r"Software\Classes\.srproj", ""),
    (r"Software\Classes\.dcm\OpenWithProgids", "SRViewer.Image"),
    (r"Software\Classes\SRViewer.Image\shell\open\command", ""),
    (r"Software\Classes\SRViewer.Project\shell\open\command", ""),
    (r"Software\Classes\Directory\shell\SRViewer\command", ""),
    (r"Software\Microsoft\Windows\CurrentVersion\Uninstall\SRViewer", "UninstallString"),
)


def registered(key: str, name: str) -> bool:
    try:
        with winreg.OpenKey(winreg.HKEY_CURRENT_USER, key) as opened:
            winreg.QueryValueEx(opened, name)
    except FileNotFoundError:
        return False
    return True


def traces() -> dict[object, bool]:
    files = {path: path.exists() for path in (FOLDER, CACHE, SHORTCUT)}
    return {**files, **{value: registered(*value) for value in VALUES}}


def run(*command: str | Path) -> str:
    bare = os.environ | {"PATH": os.path.expandvars(r"%SystemRoot%\System32")}  # without Python
    done = subprocess.run(command, env=bare, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    sys.stdout.buffer.write(done.stdout)
    done.check_returncode()
    return done.stdout.decode()


def main(installer: Path) -> None:
    run(installer, "/S")
    (outdated := FOLDER / "_internal" / "outdated.dll").touch()
    run(installer, "/S")
    assert not outdated.exists()

    assert "passed" in run(FOLDER / "srviewer.exe", "--self-test")
    run(FOLDER / "srengine.exe", "samples", samples := CACHE / "samples")
    said = run(FOLDER / "srengine.exe", "upscale", samples / "head-mr.dcm", samples / "big.dcm")
    assert "Compiling" not in said
    assert all(traces().values()), traces()

    run(FOLDER / "uninstall.exe", "/S")  # which starts a copy of itself, and returns at once
    deadline = time.monotonic() + 120
    while any(traces().values()):
        assert time.monotonic() < deadline, traces()
        time.sleep(1)


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
