"""Super-resolution by sparse representation (ScSR). See docs/methods/yang.md."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from srengine.arrays import Floats
from srengine.degradation import Degradation
from srengine.learning import coupled
from srengine.learning.features import Derivatives
from srengine.learning.store import Arrays, Recipe
from srengine.parameters import parameter
from srengine.patches.grid import PatchGrid, centred, flatten, gather, lengths, scatter
from srengine.patches.lasso import Lasso
from srengine.problem import Method, OnePassParameters, Problem, Step
from srengine.reuse import reusable

NOISE_SHARE = 1.5  # a patch's contrast counts only above this many times the noise's energy


@dataclass(frozen=True)
class YangParameters(OnePassParameters):
    penalty: float = parameter(
        coupled.CODING_PENALTY,
        "Sparsity",
        "Weight of the l1 norm. Higher uses fewer atoms and is faster.",
        bounds=(0.02, 1.0),
        symbol="λ",
    )
    patch_size: int = parameter(5, "Patch size", "Side of a patch, in pixels.", bounds=(3, 8))
    stride: int = parameter(
        1, "Stride", "Distance between patches. Time falls with its square.", bounds=(1, 3)
    )


def yang(problem: Problem, p: YangParameters) -> Iterator[Step]:
    problem.products["atoms"] = problem.dictionary["high"].reshape(-1, p.patch_size, p.patch_size)
    enlarged = problem.bicubic()
    grid = PatchGrid(enlarged.shape, p.patch_size, p.stride, band_patches=2048)
    for share, estimate in _predict(enlarged, grid, problem.dictionary, problem.noise, p.penalty):
        yield Step(estimate, 0.99 * share)
    yield Step(p.project(problem, estimate), 1.0)


@reusable
def _predict(
    enlarged: Floats, grid: PatchGrid, dictionary: Arrays, noise: float, penalty: float
) -> Iterator[tuple[float, Floats]]:
    lasso, high_atoms, gain = Lasso(dictionary["low"]), dictionary["high"], dictionary["gain"]
    derivatives, pixels = Derivatives(enlarged), flatten(enlarged)
    noise_energy = NOISE_SHARE * (noise * grid.size) ** 2

    def add(band: slice, sums: Floats, start: int) -> None:
        origins = grid.origins[band]
        features = derivatives.at(origins, grid.size)
        features /= np.maximum(lengths(features), 1)
        detail = lasso.code(features, penalty) @ high_atoms
        patches = gather(pixels, grid.width, origins, grid.size)
        blurred = centred(patches)
        contrast = np.sqrt(np.maximum(lengths(blurred) ** 2 - noise_energy, 0))
        patches += detail * (gain * contrast / lengths(detail)) - blurred
        scatter(sums, start, grid.width, origins, patches, grid.window)

    yield from grid.average_gradually(add, enlarged)


def recipe(degradation: Degradation, p: YangParameters) -> Recipe:
    train = partial(coupled.train, size=p.patch_size)
    return Recipe.for_degradation("yang", degradation, train, patch_size=p.patch_size)


METHOD = Method(
    name="yang",
    title="Yang",
    summary="Sparse coding over coupled dictionaries, then back-projection.",
    citation="Yang, Wright, Huang and Ma, IEEE Transactions on Image Processing, 2010",
    defaults=YangParameters(),
    run=yang,
    recipe=recipe,
)
