"""Iterative shrinkage: alternate the data step with a prior that adapts to the estimate."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self, TypeAlias

import numpy as np

from srengine.arrays import Floats, Indices
from srengine.compute.parallel import together
from srengine.errors import InputError
from srengine.learning.clustered import SubDictionaries
from srengine.parameters import parameter
from srengine.patches.grid import PatchGrid
from srengine.patches.matching import LARGEST_RADIUS, match
from srengine.priors.prediction import Predictor
from srengine.priors.similar import Copy, SimilarPatches, sharpness
from srengine.priors.sparse import SparsePrior
from srengine.problem import LearningParameters, Problem, Step

Prior: TypeAlias = Callable[[Floats, float], Floats]  # (image, threshold level) -> a likelier image

PREDICTING_NEIGHBOURS = 10
FINAL_DAMPING = 0.3  # times the noise's variance: the last data step undoes little denoising
GUESS_DAMPING = 0.004  # undoing an estimated blur amplifies no frequency more than eightfold
SMOOTH_DAMPING = 1.0  # further damping for an image without sharp edges


@dataclass(frozen=True)
class SolverParameters(LearningParameters):
    """Thresholds and errors are on a scale on which the image spans 0 to 255."""

    iterations: int = parameter(
        24, "Iterations", "The most steps to take.", bounds=(1, 5000), symbol="Max_Iter"
    )
    first_threshold: float = parameter(
        25.0,
        "First threshold",
        "The level below which detail counts as error at the start. It falls geometrically.",
        bounds=(0.01, 100.0),
        symbol="√c",
    )
    last_threshold: float = parameter(
        2.0,
        "Last threshold",
        "That level at the end. Higher is smoother.",
        bounds=(0.01, 100.0),
    )
    noise_damping: float = parameter(
        0.27,
        "Noise damping",
        "How far the result may depart from noisy data. Without noise it has no effect.",
        bounds=(0.0, 10.0),
    )
    nonlocal_term: bool = parameter(
        True,
        "Non-local term",
        "Let similar patches predict each other. Off, the next six do nothing.",
    )
    nonlocal_weight: float = parameter(
        0.03,
        "Non-local weight",
        "Pull of each pixel toward the same pixel of similar patches.",
        bounds=(0.0, 0.25),
        symbol="η",
    )
    centring: bool = parameter(
        True,
        "Non-local centring",
        "Shrink each patch's code toward the mean of similar patches, rather than toward zero.",
    )
    neighbours: int = parameter(
        16, "Neighbours", "Similar patches for each patch.", bounds=(1, 48), symbol="L"
    )
    search_radius: int = parameter(
        12, "Search radius", "How far to look for them, in pixels.", bounds=(1, LARGEST_RADIUS)
    )
    similarity: float = parameter(
        150.0,
        "Similarity",
        "The mean squared difference at which a neighbour's weight falls to 1/e.",
        bounds=(1.0, 5000.0),
        symbol="h",
    )
    patch_size: int = parameter(
        6, "Patch size", "Side of a patch, in pixels.", bounds=(5, 8), symbol="√n"
    )
    stride: int = parameter(
        2, "Stride", "Distance between patches. Time falls with its square.", bounds=(1, 3)
    )
    update_every: int = parameter(
        6,
        "Update every",
        "Iterations between new choices of sub-dictionaries and neighbours.",
        bounds=(1, 5000),
        symbol="P",
    )
    data_step: str = parameter(
        "exact",
        "Data step",
        "exact solves for agreement with the data; gradient takes the small steps of Eq. 19 and "
        "needs hundreds of iterations.",
        choices=("exact", "gradient"),
    )
    momentum: float = parameter(
        0.75, "Momentum", "Share of the last change that carries over.", bounds=(0.0, 0.88)
    )
    tolerance: float = parameter(
        1e-5,
        "Tolerance",
        "Stop once the mean squared change of an iteration is this small.",
        bounds=(0.0, 10.0),
        symbol="e",
    )

    def rough(self) -> Self:
        """Updates take half the time, and two of them show much the same."""
        return self.replace(update_every=max(self.update_every, math.ceil(self.iterations / 2)))

    def levels(self) -> list[float]:
        """The threshold level of each iteration."""
        return list(
            map(float, np.geomspace(self.first_threshold, self.last_threshold, self.iterations))
        )

    def damping(self, problem: Problem, level: float) -> float:
        """The weight of the estimate against the data: the ratio of their errors' variances."""
        least = GUESS_DAMPING / math.prod(problem.acquisition.scales) if problem.guessed else 0.0
        return max(self.noise_damping * (problem.noise / level) ** 2, least)

    def grid(self, estimate: Floats, update: int) -> PatchGrid:
        """The grid moves with each update, so that it leaves no pattern."""
        return PatchGrid(estimate.shape, self.patch_size, self.stride, phase=update)


def solve(
    problem: Problem, p: SolverParameters, start: Floats, adapt: Callable[[Floats, int], Prior]
) -> Iterator[Step]:
    """Minimise ‖y − Hx‖² + η‖(I − A)x‖² + Σ λᵢⱼ|αᵢⱼ − βᵢⱼ| from `start` (Eq. 11 and 12).

    y is the data, H the acquisition, and A predicts each pixel from similar patches. αᵢ is the code
    of patch i in its sub-dictionary, and βᵢ the mean code of its similar patches, or zero without
    centring. Each iteration takes two steps, with a threshold σ that falls geometrically:

        z = argmin ‖y − Hz‖² + μ‖z − (x + momentum · last change)‖²,  where μ ∝ (noise / σ)²
        x = prior(z, σ), which descends the second term and soft-thresholds the codes

    `adapt(z, update)` gives the prior anew every P iterations. A last data step ends the run.
    """
    acquisition, low = problem.acquisition, problem.low

    def agree(image: Floats, damping: float) -> Floats:
        if p.data_step == "exact":
            return acquisition.data_step(image, low, damping)
        step = math.prod(acquisition.scales)  # the longest that the norm of H allows in Eq. 19
        return image + acquisition.adjoint((low - acquisition.forward(image)) * step)

    estimate, change = start, np.zeros_like(start)
    caution = 1.0
    for k, level in enumerate(p.levels()):
        damping = caution * p.damping(problem, level)
        agreeing = agree(estimate + np.float32(p.momentum) * change, damping)
        if k % p.update_every == 0:
            if k and problem.noise:
                caution = 1 + SMOOTH_DAMPING * (1 - sharpness(estimate, acquisition))
            prior: Prior | None = None  # the old one is large, and must go before the new one comes
            prior = adapt(agreeing, k // p.update_every)
        if p.data_step == "gradient":  # it has no damping, so the thresholds rise with the noise
            level = math.sqrt(level**2 + p.noise_damping * problem.noise**2)
        assert prior
        previous, estimate = estimate, prior(agreeing, level)
        change = estimate - previous
        movement = float(np.vdot(change, change)) / change.size
        if not movement < 255**2:
            raise InputError("The iteration diverges; assume less blur, or lower the weights.")
        if movement <= p.tolerance or k + 1 == p.iterations:
            break
        yield Step(estimate, (k + 1) / p.iterations, iteration=k + 1)
    result = agree(estimate, FINAL_DAMPING * problem.noise**2 * bool(p.noise_damping))
    yield Step(result, 1.0, iteration=k + 1)


def sparse_nonlocal_prior(
    estimate: Floats,
    grid: PatchGrid,
    classify: Callable[[], tuple[SubDictionaries, Indices]],
    p: SolverParameters,
    noise: float,
    copies: Callable[[], Sequence[Copy]] = tuple,
) -> Prior:
    """The two terms of Eq. 11: a step down the non-local one, then shrinkage.

    `classify` gives the sub-dictionaries and the class of each patch, while the search goes on.
    """
    if not p.nonlocal_term:
        return SparsePrior(estimate, grid, *classify(), None)
    search = partial(match, estimate, grid, count=p.neighbours, radius=p.search_radius)
    found, rest = together(search, lambda: (*classify(), copies() if p.centring else ()))
    dictionaries, labels, others = rest

    def predict() -> Predictor:
        best = found.best(PREDICTING_NEIGHBOURS)
        return Predictor(grid, best.origins, best.weights(p.similarity), p.search_radius)

    def shrink() -> SparsePrior:
        similar = (
            SimilarPatches(estimate, grid, found, p.similarity, others) if p.centring else None
        )
        return SparsePrior(estimate, grid, dictionaries, labels, similar, noise)

    sparse, predictor = together(shrink, predict)
    return lambda image, level: sparse(predictor.descend(image, p.nonlocal_weight), level)
