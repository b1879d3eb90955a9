"""`srengine samples`"""

import shutil
from pathlib import Path

import click


@click.command()
@click.argument("folder", type=Path)
def samples(folder: Path) -> None:
    """Copy the built-in samples to the new FOLDER, to try the other commands on."""
    from srengine.system.files import SAMPLES, drafting

    with drafting(folder.absolute()) as draft:
        draft.mkdir()
        for sample in SAMPLES.values():
            shutil.copyfile(sample, draft / sample.name)
    click.echo(", ".join(sample.name for sample in SAMPLES.values()))
