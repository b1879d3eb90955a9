"""Whole series to files: enlarged, or degraded as the input for another program."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from os import PathLike
from pathlib import Path

import numpy as np

from srengine.arrays import Floats
from srengine.degradation import Degradation
from srengine.errors import InputError
from srengine.io import Derivation, Series, write
from srengine.monitor import check_cancelled
from srengine.pipeline.reconstruction import reconstruct, steps
from srengine.pipeline.volumes import check_volume
from srengine.study.estimation import estimate
from srengine.study.reslicing import check_stack
from srengine.study.trial import Original, as_simulated

DEGRADED_SUFFIXES = (".tif", ".tiff", ".png", ".npy", ".nii", ".nii.gz", ".nrrd", ".mha")


def export_enlarged(
    path: str | PathLike[str],
    series: Series,
    derivation: Derivation,
    report: Callable[[int], None],
    overwrite: bool = False,
    later: Sequence[Series] = (),
) -> None:
    """Enlarge every slice with one estimate for all. `report` hears how many are done.

    With three scales the slices are made together, and it hears the same share of their number.
    `later` are the other volumes of a 4-D file, which follow in one NIfTI.
    """
    if derivation.degradation.axes == 3:
        check_stack(series)
        check_volume(series.pixels.shape, derivation.degradation, least_side=1)
    derivation = replace(derivation, degradation=estimate(series, derivation.degradation))
    method, degradation, padding = derivation.method, derivation.degradation, series.padding

    volumes, count = [series, *later], len(series.pixels)

    def enlarged() -> Iterator[Floats]:
        for _ in chain(*(each.pixels for each in volumes)):
            check_cancelled()  # a damaged slice should stop the work now, not an hour into it
        for done, low in enumerate(chain(*(each.pixels for each in volumes))):
            report(done)
            yield reconstruct(low, method, degradation, padding=padding, **derivation.parameters)
            check_cancelled()
        report(count * len(volumes))

    def thinned() -> Iterator[Floats]:
        for done, each in enumerate(volumes):
            low = np.asarray(each.pixels)
            for step in steps(low, method, degradation, padding=padding, **derivation.parameters):
                report(int((done + step.progress) * count))
            yield from step.image

    write(
        path,
        enlarged() if degradation.axes == 2 else thinned(),
        series,
        derivation,
        overwrite=overwrite,
        volumes=len(volumes),
    )


def export_degraded(
    path: Path,
    series: Series,
    degradation: Degradation,
    overwrite: bool = False,
    only: int | None = None,
) -> None:
    """Write what the methods are given in a trial of each slice, or of `only` that one."""
    if not path.name.lower().endswith(DEGRADED_SUFFIXES):
        raise InputError(f"Cannot write {path.name}: use {', '.join(DEGRADED_SUFFIXES)}.")

    def degraded() -> Iterator[Floats]:
        for index in range(len(series.pixels)) if only is None else [only]:
            check_cancelled()
            yield Original(series, index).degraded(degradation)

    write(
        path,
        degraded(),
        series if only is None else series.only(only),
        Derivation("degraded input", as_simulated(degradation)),
        overwrite=overwrite,
        shrunk=True,
    )
