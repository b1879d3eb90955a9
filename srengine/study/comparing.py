"""The `compare` command as one Python call."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import TypeAlias

import numpy as np

from srengine.arrays import Pixels
from srengine.degradation import TRIAL_DEFAULT, Degradation
from srengine.errors import InputError
from srengine.io import Series
from srengine.io.npy import as_series
from srengine.methods import METHODS, split_names
from srengine.study.assumption import Assumption
from srengine.study.experiments.comparison import Comparison
from srengine.study.experiments.conditions import Conditions, Scoring
from srengine.study.experiments.experiment import METRICS
from srengine.study.experiments.selection import Selection
from srengine.tables.table import Column, Table

Image: TypeAlias = str | PathLike[str] | Series | Pixels


def compare(
    images: Image | Iterable[Image],
    methods: str | Iterable[str] | None = None,
    degradation: Degradation = TRIAL_DEFAULT,
    *,
    assume: str = "told",
    slices: str = "all",
    score: str = "papers",
    fresh: bool = False,
) -> Table:
    """Degrade each image, reconstruct it with each method, and score the results.

    Parameters
    ----------
    images : path, series or array, or a list of them
        A path is anything that `read` takes. An array is an image or a stack of them; a last axis
        of 4 or less means channels.
    methods : str or list of str, optional
        The methods' names, or paths of .onnx files. By default, all of them.
    degradation : Degradation
        By default ×3 after a Gaussian blur of σ 1.6, without noise.
    assume : str
        What the methods take the degradation to be: "told", "estimated", or either with other
        values, such as "told sigma=1.2".
    slices : str
        Of each series: "all", "middle", "every:5" or "3,10-20".
    score : str
        "papers", "body", or a window such as "-160:240".
    fresh : bool
        Compute again what an identical earlier run has scored.

    Returns
    -------
    Table
        A row for each image and method. Printed, it also shows the means, the protocol and what
        was left out. `to_pandas()` gives the rows as a data frame, if pandas is installed.

    Notes
    -----
    The numbers are those of the `srengine compare` command. An array carries no padding value, so
    pass a CT as a path or a series.

    Examples
    --------
    >>> from srengine.io import SAMPLES
    >>> paper = srengine.Degradation(scale=3, blur="gaussian", sigma=1.6, noise=0.0)
    >>> table = srengine.compare(SAMPLES["Head CT"], ["bicubic"], paper)
    >>> table.header
    ['Image', 'Method', 'PSNR (dB)', 'SSIM', 'Time (s)']
    >>> round(table.rows[0][2], 2)
    38.67
    """
    if isinstance(methods, str):
        methods = split_names(methods)
    comparison = Comparison(
        _selection(images, slices),
        list(METHODS if methods is None else methods),
        Conditions(
            degradation, scoring=Scoring.parse(score), assumed=Assumption.parse(assume.split())
        ),
    )
    report = comparison.run(fresh=fresh).report()
    scores, means = report.records["images"], report.records["means"]
    if all(np.isnan(each["psnr"]) for each in scores):
        raise InputError(report.problems[-1])
    stated = ("Degradation", "Assumed", "Scoring")
    facts = (f"{name}: {fact}" for name, fact in report.protocol.items() if name in stated)
    return Table(
        "Scores",
        [Column("Image"), Column("Method"), *METRICS.values()],
        [[each[key] for key in ("image", "title", *METRICS)] for each in scores],
        note="\n".join([*facts, *report.problems]),
        means=[
            [f"Mean of {each['n']}", *(each[key] for key in ("title", *METRICS))]
            for each in means
            if len(scores) > len(means)
        ],
    )


def _selection(images: Image | Iterable[Image], slices: str) -> Selection:
    listed = [images] if isinstance(images, str | PathLike | Series) else images
    paths, loaded = [], []
    for number, image in enumerate([listed] if hasattr(listed, "ndim") else listed, start=1):
        if isinstance(image, str | PathLike):
            paths.append(Path(image))
        elif isinstance(image, Series):
            loaded.append(image)
        else:
            loaded.append(as_series(np.asarray(image), f"Image {number}"))
    return Selection(paths, slices=slices, loaded=loaded)
