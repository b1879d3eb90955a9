"""Build SRViewer for this system, into dist/. See docs/install.md."""

import platform
import sys
from pathlib import Path

import click
import PyInstaller.__main__
from product import DIST, NAME, RECIPES, VERSION, WORK

if sys.platform == "win32":
    import windows as system
elif sys.platform == "darwin":
    import macos as system
else:
    import linux as system

MOST_MEBIBYTES = 500


def check_size(bundle: Path) -> float:
    files = (path.lstat() for path in bundle.rglob("*") if not path.is_dir())
    size = sum(file.st_size / file.st_nlink for file in files) / 2**20
    if size >= MOST_MEBIBYTES:
        raise click.ClickException(f"The bundle has {size:.0f} MiB; the limit is {MOST_MEBIBYTES}.")
    return size


@click.command(help=__doc__)
@click.option("--unpacked", is_flag=True, help="Stop before making the installer or archive.")
def main(unpacked: bool) -> None:
    folders = ["--distpath", str(DIST), "--workpath", str(WORK)]
    options = ["--noconfirm", "--clean", "--log-level", "WARN"]
    PyInstaller.__main__.run([str(RECIPES / "srviewer.spec"), *folders, *options])
    system.finish(system.BUNDLE)
    click.echo(f"{system.BUNDLE}: {check_size(system.BUNDLE):.0f} MiB")
    if not unpacked:
        name = f"{NAME}-{VERSION}-{system.__name__}-{platform.machine().lower()}"
        download = system.pack(system.BUNDLE, name)
        click.echo(f"{download}: {download.stat().st_size / 2**20:.0f} MiB")


if __name__ == "__main__":
    main()
