"""Super-resolution of the texture that MCA splits off. See docs/methods/mca.md."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from srengine.arrays import Floats
from srengine.degradation import Degradation
from srengine.imaging.resampling import resize
from srengine.learning.features import Derivatives
from srengine.learning.ksvd import ksvd, regress, two_dimensional_pca
from srengine.learning.photographs import random_origins, require_enough
from srengine.learning.store import Arrays, Recipe
from srengine.monitor import announce
from srengine.parameters import parameter
from srengine.patches.grid import PatchGrid, extract, flatten, gather, lengths, scatter
from srengine.patches.lasso import Lasso
from srengine.priors.morphology import split
from srengine.problem import Method, OnePassParameters, Problem, Step
from srengine.reuse import reusable

SIZE = 6
ATOMS = 1024
SAMPLES = 900_000
VARIANCE_KEPT = 0.999
WHITENING = 0.7
LEAST_FEATURE_LENGTH = 25.0  # flatter patches are not trained on


@dataclass(frozen=True)
class McaParameters(OnePassParameters):
    penalty: float = parameter(
        0.15,
        "Sparsity",
        "Weight of the l1 norm, for features of unit length. Higher is faster.",
        bounds=(0.02, 1.0),
        symbol="λ",
    )
    consistency: float = parameter(
        0.5,
        "Overlap consistency",
        "Weight of agreement with the patches that are already estimated (Eq. 17).",
        bounds=(0.0, 1.5),
    )
    delta: float = parameter(
        1.0,
        "Curvature",
        "How far the second derivative bends the gradient features.",
        bounds=(0.0, 10.0),
        symbol="δ",
    )
    stride: int = parameter(
        2, "Stride", "Distance between patches. Time falls with its square.", bounds=(1, 4)
    )


def mca(problem: Problem, p: McaParameters) -> Iterator[Step]:
    structure, texture = split(problem.low, problem.noise)
    atoms = problem.dictionary["high"].reshape(-1, SIZE, SIZE)
    problem.products.update(structure=structure, texture=texture, atoms=atoms)
    shape = problem.acquisition.shape
    enlarged, first = resize(structure, shape), resize(texture, shape)
    whole = resize(structure + texture, shape)
    code = partial(_code, whole, problem.dictionary, p.delta, p.penalty)
    if p.consistency:  # patches that barely overlap go first, and the rest must agree with them
        *_, (_, sharp) = code(PatchGrid(shape, SIZE, stride=4, band_patches=1024), first, 0)
        first = p.project(problem, enlarged + sharp) - enlarged
    grid = PatchGrid(shape, SIZE, p.stride, band_patches=2048)
    for share, sharp in code(grid, first, p.consistency):
        yield Step(enlarged + sharp, 0.99 * share)
    yield Step(p.project(problem, enlarged + sharp), 1.0)


@reusable
def _code(
    image: Floats,
    dictionary: Arrays,
    delta: float,
    penalty: float,
    grid: PatchGrid,
    known: Floats,
    consistency: float,
) -> Iterator[tuple[float, Floats]]:
    """The texture by Eq. 17, where `known` is what other patches have estimated of it."""
    projection, low, high = (dictionary[name] for name in ("projection", "low", "high"))
    lasso = Lasso(np.c_[low, consistency * high] if consistency else low)
    derivatives, overlap = Derivatives(image, delta), flatten(consistency * known)

    def add(band: slice, sums: Floats, start: int) -> None:
        origins = grid.origins[band]
        signals = derivatives.at(origins, SIZE) @ projection
        contrast = np.maximum(lengths(signals), 1)
        if consistency:
            signals = np.hstack([signals, gather(overlap, grid.width, origins, SIZE)])
        signals /= contrast
        patches = lasso.code(signals, penalty) @ high * contrast
        scatter(sums, start, grid.width, origins, patches, grid.window)

    yield from grid.average_gradually(add, known)


def train(images: Sequence[Floats], degradation: Degradation, delta: float) -> Arrays:
    """Steps 1 to 6 of the paper's Section 5."""
    images = [degradation.crop(image) for image in images]
    found, wanted = [], []
    for done, origins in enumerate(random_origins(images, SIZE, SAMPLES)):
        announce("Splitting the training images", done / len(images))
        image, low = images[done], degradation.apply(images[done])
        patches = Derivatives(resize(low, image.shape), delta).at(origins, SIZE)
        busy = lengths(patches)[:, 0] > LEAST_FEATURE_LENGTH
        found.append(patches[busy])
        wanted.append(extract(image - resize(split(low)[0], image.shape), origins[busy], SIZE))
    features, textures = np.concatenate(found), np.concatenate(wanted)
    require_enough(len(features))

    projection = two_dimensional_pca(features[::5].reshape(-1, 4 * SIZE, SIZE), VARIANCE_KEPT)
    # The faint components tell most about the missing detail, and the lasso would drop them.
    deviations = np.std(features[::5] @ projection, axis=0)
    projection *= (deviations.max() / deviations) ** WHITENING
    signals = features @ projection
    contrast = lengths(signals)
    signals /= contrast
    penalty = McaParameters().penalty
    low_atoms = ksvd(signals, ATOMS, 1.5 * penalty, rounds=8)
    # Strong patches count for more, but less than their energy would make them.
    weights = contrast**0.75
    codes = Lasso(low_atoms).code_all(signals, penalty).multiply(weights).tocsr()
    high_atoms = regress(codes, np.asarray(textures * weights / contrast, np.float32))
    arrays = {"projection": projection, "low": low_atoms, "high": high_atoms}
    return {name: array.astype(np.float16) for name, array in arrays.items()}


def recipe(degradation: Degradation, p: McaParameters) -> Recipe:
    return Recipe.for_degradation("mca", degradation, partial(train, delta=p.delta), delta=p.delta)


METHOD = Method(
    name="mca",
    title="MCA",
    summary="Bicubic for the structure, and K-SVD sparse coding for the texture.",
    citation="Yang, Xue and Wang, Advances in Molecular Imaging, 2018, doi:10.4236/ami.2018.81001",
    defaults=McaParameters(),
    run=mca,
    recipe=recipe,
)
