"""Whole series to files: enlarged, or degraded as the input for another program."""

from collections.abc import Callable, Iterator
from os import PathLike
from pathlib import Path

from srengine.arrays import Floats
from srengine.degradation import Degradation
from srengine.errors import InputError
from srengine.io import Derivation, Series, write
from srengine.monitor import check_cancelled
from srengine.pipeline.reconstruction import reconstruct
from srengine.study.trial import Original

DEGRADED_SUFFIXES = (".tif", ".tiff", ".png", ".npy", ".nii", ".nii.gz")


def export_enlarged(
    path: str | PathLike[str],
    series: Series,
    derivation: Derivation,
    report: Callable[[int], None],
    overwrite: bool = False,
) -> None:
    """`report` hears how many slices are done."""
    method, degradation, padding = derivation.method, derivation.degradation, series.padding

    def enlarged() -> Iterator[Floats]:
        for _ in series.pixels:  # a damaged slice should stop the work now, not an hour into it
            check_cancelled()
        for done, low in enumerate(series.pixels):
            report(done)
            yield reconstruct(low, method, degradation, padding=padding, **derivation.parameters)
            check_cancelled()
        report(len(series.pixels))

    write(path, enlarged(), series, derivation, overwrite=overwrite)


def export_degraded(
    path: Path, series: Series, degradation: Degradation, overwrite: bool = False
) -> None:
    """What the methods are given in a trial of each slice."""
    if not path.name.lower().endswith(DEGRADED_SUFFIXES):
        raise InputError(f"Cannot write {path.name}: use {', '.join(DEGRADED_SUFFIXES)}.")

    def degraded() -> Iterator[Floats]:
        for index in range(len(series.pixels)):
            check_cancelled()
            yield degradation.apply(Original(series, index).image)

    write(
        path,
        degraded(),
        series,
        Derivation("degraded input", degradation),
        overwrite=overwrite,
        shrunk=True,
    )
