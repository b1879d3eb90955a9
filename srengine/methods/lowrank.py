"""Proposed, with low-rank groups of similar patches. See docs/methods/lowrank.md."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from srengine.arrays import Floats
from srengine.methods.amdl import AdaptiveModel, AdaptiveParameters, photograph_recipe
from srengine.methods.solver import Prior, solve
from srengine.parameters import parameter
from srengine.patches.grid import PatchGrid
from srengine.patches.matching import LARGEST_RADIUS
from srengine.priors.groups import LARGEST_GROUP, LowRankPrior
from srengine.problem import Method, Problem, Step

GROUP_PATCH_SIZE = 8
GROUP_STRIDE = 6


@dataclass(frozen=True)
class LowRankParameters(AdaptiveParameters):
    group_weight: float = parameter(
        0.5, "Low-rank weight", "Share of the low-rank estimate in each step.", bounds=(0.0, 1.0)
    )
    group_size: int = parameter(
        16, "Group size", "Similar patches in a group.", bounds=(4, LARGEST_GROUP)
    )
    group_radius: int = parameter(
        12, "Group radius", "How far to look for them, in pixels.", bounds=(2, LARGEST_RADIUS)
    )
    group_threshold: float = parameter(
        0.7,
        "Group threshold",
        "The threshold on singular values, as a share of the solver's.",
        bounds=(0.1, 4.0),
    )
    floor: bool = parameter(
        True,
        "Background floor",
        "Where a scan's background is clipped to one value, let nothing fall below it.",
    )


def lowrank(problem: Problem, p: LowRankParameters) -> Iterator[Step]:
    model = AdaptiveModel(problem, p)
    # The lowest value is a true bound only if much of the image lies exactly on it.
    floor = 0 if p.floor and np.mean(problem.low < 0.1) > 0.01 else -np.inf

    def adapt(estimate: Floats, update: int) -> Prior:
        sparse = model.adapt(estimate, update)
        grid = PatchGrid(estimate.shape, GROUP_PATCH_SIZE, GROUP_STRIDE, update, band_patches=1024)
        threshold = p.group_threshold * p.levels()[update * p.update_every]
        low_rank = LowRankPrior(estimate, grid, p.group_size, p.group_radius, threshold)

        def prior(image: Floats, level: float) -> Floats:
            image = sparse(image, level)
            image += p.group_weight * (low_rank(image) - image)
            return image.clip(floor)

        return prior

    yield Step(model.start, 0.0, iteration=0)
    yield from solve(problem, p, model.start, adapt)


METHOD = Method(
    name="lowrank",
    title="Low-rank",
    summary="Proposed, with low-rank shrinkage of groups of similar patches.",
    citation="This project's own, after Dong et al. 2013, Gu et al. 2014 and Zhang et al. 2014",
    defaults=LowRankParameters(
        iterations=36,
        first_threshold=16.0,
        last_threshold=1.0,
        noise_damping=0.105,
        patch_size=5,
        search_radius=10,
        momentum=0.8,
    ),
    run=lowrank,
    recipe=photograph_recipe,
)
