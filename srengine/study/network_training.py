"""Training or fine-tuning the network of the method `unrolled` on scans in files."""

from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import numpy as np

from srengine.arrays import Floats, Pixels
from srengine.errors import InputError
from srengine.imaging.colour import luma
from srengine.imaging.outliers import fill_gaps
from srengine.io import Series, read
from srengine.learning.network import runtime
from srengine.learning.network.scanners import SIDE
from srengine.learning.photographs import photographs
from srengine.monitor import announce
from srengine.pipeline.normalisation import normalise
from srengine.system.files import is_among, write_atomically

MOST_VOXELS = 100_000_000  # of more scans, only every so many planes are kept
MOST_ELONGATED = 1.3  # voxels longer than this, over their width, are sharp within the slice alone


class Plan(NamedTuple):
    start: Path | None  # the network to fine-tune, or None for random weights
    steps: int
    batch: int
    rate: float
    set_aside: float  # the share of the slices that is only scored
    checkpoint: Path | None = None


class Scans(NamedTuple):
    """Grey images on a scale of 0 to 255."""

    slices: list[Floats]
    planes: list[Floats]  # of thin-slice volumes, in all three directions
    set_aside: list[Floats]


def train_network(paths: Sequence[Path], target: Path, plan: Plan) -> Iterator[str]:
    """Write the network to `target`, and report on the way."""
    if target.suffix != ".onnx" or not target.parent.is_dir():
        raise InputError(f"Cannot write {target.name}: it needs an existing folder and .onnx.")
    if plan.start and is_among(target, [plan.start]):
        raise InputError(f"Training starts from {target.name}, so choose another name to write.")
    if not all(map(find_spec, ("torch", "onnx", "onnxscript"))):
        raise InputError("Training needs PyTorch: install srviewer[training] with pip or uv.")
    from srengine.learning.network import export, patches, training

    if plan.start:
        runtime.Runtime(plan.start)  # it says what is wrong with a file
    network = training.prepared(export.from_onnx(plan.start.read_bytes()) if plan.start else None)
    scans = read_scans(paths, plan.set_aside)
    groups = [group for group in (scans.slices, scans.planes) if group]
    yield f"Training on {sum(map(len, groups))} images, with {len(scans.set_aside)} set aside."
    before = training.gain(network, scans.set_aside) if scans.set_aside else None

    images = patches.Images(photographs(), groups)
    run = training.Training(network, images, plan.steps, plan.batch, plan.rate)
    if plan.checkpoint and plan.checkpoint.exists():
        run.resume(plan.checkpoint)
    for loss in run.rounds():
        if not np.isfinite(loss):
            raise InputError("The training has diverged; try a lower rate.")
        if plan.checkpoint:
            run.save(plan.checkpoint)
        yield f"Step {run.done} of {plan.steps}: loss {loss:.4f}"
    if before is not None:
        after = training.gain(network, scans.set_aside)
        yield f"Gain over bicubic on those set aside: {before:.2f} dB before, {after:.2f} after."
    write_atomically(target, export.to_onnx(network.cpu()))


def read_scans(paths: Sequence[Path], set_aside: float) -> Scans:
    """The last slices of each series are set aside, and so are the last of the single images."""
    announce("Reading the images")
    found = [s for path in paths for s in read(path) if min(s.pixels.shape[1:3]) >= SIDE]
    every = -(-sum(int(np.prod(s.pixels.shape[:3])) for s in found) // MOST_VOXELS) or 1

    def split(count: int) -> int:
        return count - int(count * set_aside)

    singles = [s for s in found if len(s.pixels) == 1][::every]
    grey = [image for series in singles for image in _normalised([_grey(series, 0)], series)]
    scans = Scans(grey[: split(len(grey))], [], grey[split(len(grey)) :])
    for series in (s for s in found if len(s.pixels) > 1):
        volume = np.array([_grey(series, index) for index in range(len(series.pixels))])
        kept, rest = np.split(volume, [split(len(volume))])
        least = 0.5 * volume.std()  # planes that miss the body hold only noise
        thin = len(kept) >= SIDE and _is_isotropic(series)
        for stack, group in (
            *((np.moveaxis(kept, axis, 0), scans.planes) for axis in range(3) if thin),
            *([] if thin else [(kept, scans.slices)]),
            (rest, scans.set_aside),
        ):
            group += _normalised([plane for plane in stack[::every] if plane.std() > least], series)
    if not (scans.slices or scans.planes):
        raise InputError(f"Training needs images with detail, of at least {SIDE} pixels a side.")
    return scans


def _grey(series: Series, index: int) -> Floats:
    return np.asarray(luma(fill_gaps(series.pixels[index])), np.float32)


def _normalised(planes: Sequence[Pixels], series: Series) -> list[Floats]:
    return [normalise(plane, series.padding).image for plane in planes if np.ptp(plane)]


def _is_isotropic(series: Series) -> bool:
    sides = np.linalg.norm(series.geometry.affine[:3, :3], axis=0)
    return series.positions is not None and sides.max() <= MOST_ELONGATED * sides.min()
