"""`srengine info`"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from srengine.cli.options import slice_axis_option
from srengine.system.words import counted

if TYPE_CHECKING:
    from srengine.io import Series

CHANNELS = {2: "grey with alpha", 3: "RGB", 4: "RGB with alpha"}


@click.command()
@click.argument("path", type=Path)
@slice_axis_option
def info(path: Path, slice_axis: Any) -> None:
    """Say which series a file, folder, DICOMDIR or zip holds."""
    from srengine.io import read
    from srengine.io.guards import NOT_AN_IMAGE

    found = read(path, slice_axis)
    for number, series in enumerate(found, start=1):
        click.echo(f"{number}. {series.name}")
        click.echo(f"   {', '.join(filter(None, _contents(series)))}")
        click.echo(f"   {', '.join(_geometry(series))}")
    if found.copies:
        click.echo(f"Left out {counted(found.copies, 'duplicate file')}.")
    for sentence in found.unreadable:
        if NOT_AN_IMAGE not in sentence:
            click.echo(sentence, err=True)
    if found.skipped:
        click.echo(f"Passed over {counted(found.skipped, 'other file')}.")


def _contents(series: "Series") -> list[str]:
    count, rows, columns, *channels = series.pixels.shape
    return [
        series.modality,
        f"{counted(count, 'slice')} of {columns}×{rows}",
        CHANNELS[channels[0]] if channels else "",
        series.pixels.dtype.name,
        series.units,
        "processed by SRViewer" if series.processed else "",
    ]


def _geometry(series: "Series") -> list[str]:
    import numpy as np

    facts = ["no pixel spacing"]
    if series.spacing:
        size = f"{series.spacing[1]:.4g}×{series.spacing[0]:.4g} mm"
        facts = [f"pixels of {size} {series.spacing_note}".strip()]
        if series.geometry.spacings is not None:
            facts[0] += " in the middle slice"
    elif (shape := series.geometry.pixel_shape)[0] != shape[1]:
        facts.append(f"pixels {shape[0] / shape[1]:.3g} times as high as wide")
    if series.orientation:
        normal = np.cross(*np.reshape(series.orientation, (2, 3)))
        facts.append(("sagittal", "coronal", "axial")[np.abs(normal).argmax()])
        if series.positions is not None and len(series.positions) > 1:
            gaps = np.diff(series.positions @ normal)
            ends = dict.fromkeys(f"{gap:.3g}" for gap in (gaps.min(), gaps.max()))
            facts.append(f"{' to '.join(ends)} mm apart")
    if series.cut and series.cut.axis != "k":
        facts.append(f"cut across the axis {series.cut.axis}")
    return facts
