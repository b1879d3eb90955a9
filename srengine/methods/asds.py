"""Adaptive sparse domain selection with adaptive regularisation. See docs/methods/asds.md."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from srengine.arrays import Floats
from srengine.degradation import Degradation
from srengine.learning.clustered import SubDictionaries, cluster, sample_all_ways
from srengine.learning.store import Arrays, Recipe
from srengine.methods.solver import Prior, SolverParameters, solve, sparse_nonlocal_prior
from srengine.monitor import announce
from srengine.parameters import parameter
from srengine.priors.prediction import Predictor, learn_taps
from srengine.problem import Method, Problem, Step

CLUSTERS = 200
SAMPLES = 900_000


@dataclass(frozen=True)
class AsdsParameters(SolverParameters):
    autoregressive_weight: float = parameter(
        0.1,
        "Autoregressive weight",
        "Pull of each pixel toward what its cluster's model predicts from the eight around it.",
        bounds=(0.0, 0.15),
        symbol="γ",
    )


def asds(problem: Problem, p: AsdsParameters) -> Iterator[Step]:
    centres, bases, taps = (problem.dictionary[name] for name in ("centres", "bases", "taps"))
    dictionaries = SubDictionaries(centres, bases, np.full(len(bases), bases.shape[1], np.int32))

    def adapt(estimate: Floats, update: int) -> Prior:
        grid = p.grid(estimate, update)
        labels = dictionaries.select(estimate, grid)
        problem.products.update(dictionaries.products(grid, labels))
        local = Predictor.autoregressive(grid, taps[labels])
        rest = sparse_nonlocal_prior(
            estimate, grid, lambda: (dictionaries, labels), p, problem.noise
        )

        def prior(image: Floats, level: float) -> Floats:
            # The term keeps its proportion to the thresholds, which go with the level's square.
            fading = min(level / p.first_threshold, 1) ** 2
            return rest(local.descend(image, fading * p.autoregressive_weight), level)

        return prior

    yield from solve(problem, p, problem.bicubic(), adapt)


def recipe(degradation: Degradation, p: AsdsParameters) -> Recipe:
    def train(images: Sequence[Floats]) -> Arrays:
        announce("Training the sub-dictionaries of ASDS")
        clusters = cluster(sample_all_ways(images, p.patch_size, SAMPLES), CLUSTERS, rounds=15)
        bases = SubDictionaries.learn(clusters).bases
        return {"centres": clusters.centres, "bases": bases, "taps": learn_taps(clusters)}

    return Recipe("asds", (("patch_size", p.patch_size),), train)


METHOD = Method(
    name="asds",
    title="ASDS",
    summary="PCA sub-dictionaries from photographs, with autoregressive and non-local terms.",
    citation="Dong, Zhang, Shi and Wu, IEEE Transactions on Image Processing, 2011",
    defaults=AsdsParameters(),
    run=asds,
    recipe=recipe,
)
