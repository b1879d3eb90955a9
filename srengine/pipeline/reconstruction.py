"""The ways to run a method: to its result, step by step, or for a quick look at one part."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from srengine import methods
from srengine.arrays import Floats, Pixels, Shape
from srengine.compute.parallel import serial_blas, widened
from srengine.degradation import Degradation
from srengine.errors import InputError
from srengine.imaging.colour import as_image, each_channel, luma
from srengine.imaging.outliers import fill_gaps
from srengine.parameters import Parameters
from srengine.pipeline.estimation import filled_in
from srengine.pipeline.normalisation import Normalisation, Part, interpolate
from srengine.pipeline.tiling import regridding, tiled
from srengine.pipeline.volumes import check_volume, spline, thinned
from srengine.problem import Method, Problem, Step
from srengine.reuse import reusable, reuses_whole_runs

SMALLEST_SIDE = 8  # of the input to a method that works on patches
MOST_PIXELS = 120_000_000  # of a result
PREVIEW_MARGIN = SMALLEST_SIDE - 1  # so that a part of one pixel is enough


def reconstruct(
    low: Pixels,
    method: methods.Named,
    degradation: Degradation,
    *,
    padding: float | None = None,
    **parameters: Any,
) -> Floats:
    """Enlarge an image or a volume with one of the methods.

    Parameters
    ----------
    low : array
        (rows, columns) or (rows, columns, channels), of any real type. With three scales it is a
        volume, (slices, rows, columns), and "bicubic" is a cubic spline.
    method : str, path or callable
        "bicubic", "yang", "mca", "asds", "amdl" (Proposed), "lowrank", "unrolled", or a plug-in's
        name. Your own network is the path of an .onnx file, or a function from `low` to its
        enlargement in the same units; its result is returned as it is.
    degradation : Degradation
        How `low` came about. What it leaves out is estimated from `low`.
    padding : float, optional
        The value of pixels that are not part of the image, as in `series.padding`.
    **parameters
        The method's own, which `srengine methods NAME` lists.

    Returns
    -------
    array
        float32, in the units of `low`, unclipped. n pixels become round(n × scale).

    Notes
    -----
    Unless both the blur and the noise are stated, safeguards keep every acquired finding, the grain
    and the means. Tune a real scan with the degradation's `sharpness` and `denoising` before the
    method's parameters. For a series, pass what `estimate` gives, so that all slices are alike.

    Examples
    --------
    >>> import srengine
    >>> from srengine.io import SAMPLES
    >>> low = srengine.read(SAMPLES["Head MR"])[0].pixels[0][96:160, 96:160]
    >>> srengine.reconstruct(low, "amdl", srengine.Degradation(scale=1.5)).shape
    (96, 96)
    """
    return _finish(*_start(low, method, degradation, padding, parameters))


def steps(
    low: Pixels,
    method: methods.Named,
    degradation: Degradation,
    *,
    padding: float | None = None,
    **parameters: Any,
) -> Iterator[Step]:
    """`reconstruct` step by step: each estimate, with the method's intermediate products."""
    estimates, restore = _start(low, method, degradation, padding, parameters)
    for step in estimates:
        yield step._replace(image=restore(step.image))


def preview(
    low: Pixels,
    method: methods.Named,
    degradation: Degradation,
    part: Part,
    *,
    padding: float | None = None,
    **parameters: Any,
) -> Floats:
    """Roughly what the result holds over one `part` of `low`, from that and its surround alone."""
    rows, columns = (
        widened(span, PREVIEW_MARGIN, n) for span, n in zip(part, low.shape[:2], strict=True)
    )
    rough = methods.find(method).defaults.replace(**parameters).rough().values()
    image = _finish(*_start(low, method, degradation, padding, rough, (rows, columns)))
    shape = degradation.enlarged(low.shape)
    return each_channel(regridding((rows, columns), image.shape, part, low.shape, shape), image)


def result_shape(low: Pixels, method: methods.Named, degradation: Degradation) -> Shape:
    """The rows and columns of the result, if `method` can take an image of this size."""
    chosen = methods.find(method)
    smallest, size = SMALLEST_SIDE if chosen.run else 1, f"{low.shape[1]}×{low.shape[0]}"
    shape = degradation.enlarged(low.shape)
    if min(low.shape[:2]) < smallest:
        raise InputError(
            f"{chosen.title} needs a low-resolution image of at least {smallest}×{smallest} "
            f"pixels, and this one is {size}."
        )
    if shape[0] * shape[1] > MOST_PIXELS:
        raise InputError(
            f"Enlarging {size} pixels to {shape[1]}×{shape[0]} is beyond the limit of "
            f"{MOST_PIXELS // 10**6} megapixels."
        )
    return shape


def _start(
    low: Pixels,
    method: methods.Named,
    degradation: Degradation,
    padding: float | None,
    parameters: dict[str, Any],
    part: Part = (slice(None), slice(None)),
    examples: Sequence[Pixels] = (),
) -> tuple[Iterator[Step], Callable[[Floats], Floats]]:
    """The method's own steps, and what turns one's image into a result."""
    chosen = methods.find(method)
    if degradation.axes == 3:
        if chosen.direct:
            raise InputError("Your own network enlarges within the slice; give one or two scales.")
        return _volume_steps(low, method, degradation, padding, parameters), lambda image: image
    low, p = as_image(low), chosen.defaults.replace(**parameters)
    result_shape(low, method, degradation)
    low = fill_gaps(low)
    if chosen.direct:
        result = chosen.direct(low[part], degradation, padding, p)
        return iter([Step(result, 1.0)]), lambda image: image
    if not (chosen.run and (grey := luma(low)).min() < grey.max()):
        return iter([Step(interpolate(low[part], degradation), 1.0)]), lambda image: image
    normalisation = Normalisation(low, chosen, p, degradation, padding, part, examples)
    # A file may have changed under the same name.
    run = reusable(_estimates) if reuses_whole_runs() and not p.files() else _estimates
    return run(chosen, normalisation.problem, p), normalisation.restore


def _finish(estimates: Iterator[Step], restore: Callable[[Floats], Floats]) -> Floats:
    return restore(deque(estimates, maxlen=1)[0].image)


def _volume_steps(
    volume: Pixels,
    method: methods.Named,
    degradation: Degradation,
    padding: float | None,
    parameters: dict[str, Any],
) -> Iterator[Step]:
    def enlarge(low: Pixels, degradation: Degradation, examples: Sequence[Pixels]) -> Floats:
        return _finish(*_start(low, method, degradation, padding, parameters, examples=examples))

    chosen, volume = methods.find(method), as_image(volume, axes=3)
    chosen.defaults.replace(**parameters)  # refuses a wrong one
    check_volume(volume.shape, degradation, SMALLEST_SIDE if chosen.run else 1)
    volume = np.array([fill_gaps(image) for image in volume])
    if not chosen.run:
        return iter([Step(spline(volume, degradation.enlarged(volume.shape)), 1.0)])
    return thinned(volume, filled_in(degradation, volume, padding), enlarge)


def _estimates(method: Method, problem: Problem, p: Parameters) -> Iterator[Step]:
    assert method.run
    run, progress = tiled(method.run, problem, p), 0.0
    while progress < 1:
        with serial_blas():
            step = next(run, None)
        if step is None or step.image.shape != problem.acquisition.shape:  # a plug-in's mistake
            raise InputError(f"{method.title} gave no result of the right size with progress 1.")
        progress = step.progress
        yield step._replace(products={**problem.products, **step.products})
