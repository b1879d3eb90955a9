"""Adaptive multi-dictionary learning with structural self-similarity. See docs/methods/amdl.md.

Sections and equations are the paper's. The defaults add the non-local centring of NCSR (Dong et
al. 2013), which earns most of their lead over `AS_PUBLISHED`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Self

import numpy as np

from srengine.arrays import Floats, Indices
from srengine.degradation import Degradation
from srengine.learning import clustered
from srengine.learning.clustered import Samples, SubDictionaries
from srengine.learning.store import Arrays, Recipe
from srengine.methods.solver import Prior, SolverParameters, solve, sparse_nonlocal_prior
from srengine.parameters import parameter
from srengine.priors.pyramid import upper_layers
from srengine.priors.similar import Copy, mirrored, sharpness, shrunk
from srengine.problem import Method, Problem, Step
from srengine.reuse import reusable

OWN_SAMPLES = 40_000  # places tried in the image's layers
LEAST_SAMPLES = 2000  # fewer give lopsided bases, so photographs make up the number
PHOTOGRAPH_SAMPLES = 20_000
RELEARNING_SCALES = (0.8, 0.6)
CROSS_SCALE = 0.6


@dataclass(frozen=True)
class AdaptiveParameters(SolverParameters):
    pyramid_start: bool = parameter(
        True, "Start from pyramid", "Start from the pyramid's top layer rather than from bicubic."
    )
    pyramid_steps: int = parameter(
        4, "Pyramid steps", "Layers above the input.", bounds=(1, 8), symbol="m"
    )
    pyramid_depth: int = parameter(
        1, "Pyramid depth", "Lower layers to search for similar patches.", bounds=(1, 3)
    )
    pyramid_similarity: float = parameter(
        200.0,
        "Pyramid similarity",
        "The mean squared difference at which a match's weight falls to 1/e (Eq. 15).",
        bounds=(1.0, 5000.0),
        symbol="σ²",
    )
    samples: str = parameter(
        "self-similar",
        "Samples",
        "Learn from the upper layers of the self-similarity pyramid, or from the input plainly "
        "shrunk, as Pan does.",
        choices=("self-similar", "plain"),
    )
    own_patches: bool = parameter(
        True, "Own patches", "Learn from the image itself. Off, the photographs are clustered."
    )
    photograph_patches: bool = parameter(
        True, "Photograph patches", "Add patches of photographs to the clusters that they fit."
    )
    admission: float = parameter(
        0.5,
        "Admission",
        "A photograph's patch joins a cluster within this share of the cluster's radius.",
        bounds=(0.0, 2.0),
        symbol="δ",
    )
    clusters: int = parameter(
        64, "Clusters", "The most sub-dictionaries.", bounds=(1, 400), symbol="K"
    )
    sparsity: float = parameter(
        0.2,
        "Rank penalty",
        "Weight of the l1 norm in Eq. 17. Higher keeps fewer atoms.",
        bounds=(0.0, 50.0),
        symbol="λ",
    )
    relearn: bool = parameter(
        True, "Relearn", "At each update, learn again from shrunk copies of the estimate."
    )
    cross_scale: float = parameter(
        0.5,
        "Cross-scale weight",
        "Weight of similar patches from a shrunk copy, in images with sharp edges.",
        bounds=(0.0, 1.0),
    )
    mirror: bool = parameter(
        True, "Mirror", "Also look for similar patches in the image flipped left to right."
    )

    def rough(self) -> Self:
        return super().rough().replace(relearn=False)  # learning is as slow on a small image


AS_PUBLISHED = AdaptiveParameters(
    data_step="gradient",
    iterations=1000,
    update_every=250,
    momentum=0.0,
    first_threshold=0.5,
    last_threshold=0.5,
    noise_damping=9.0,
    tolerance=1e-6,
    centring=False,
    neighbours=10,
    pyramid_depth=2,
    relearn=False,
    cross_scale=0.0,
    mirror=False,
)
PAN = AS_PUBLISHED.replace(samples="plain", pyramid_start=False)


def amdl(problem: Problem, p: AdaptiveParameters) -> Iterator[Step]:
    """Section 3.3: start from the pyramid's top layer, and solve Eq. 12 by iterative shrinkage,
    choosing the sub-dictionaries and the similar patches anew every P iterations."""
    model = AdaptiveModel(problem, p)
    yield Step(model.start, 0.0, iteration=0)
    yield from solve(problem, p, model.start, model.adapt)


class AdaptiveModel:
    """`start` is the first estimate, and `adapt` gives the prior at each update."""

    def __init__(self, problem: Problem, p: AdaptiveParameters) -> None:
        self._problem, self._p = problem, p
        # A volume's own sharp slices show what the pyramid and relearning can only guess at.
        self._taught = bool(problem.examples)
        grown = p.pyramid_start and not self._taught
        self.start = self._pyramid[-1] if grown else problem.bicubic()

    @cached_property
    def _pyramid(self) -> list[Floats]:
        """Section 3.1: the layers above the input, grown by self-similarity (Eq. 14–15)."""
        problem, p = self._problem, self._p
        growth = p.pyramid_steps, p.pyramid_depth, p.pyramid_similarity
        damping = p.damping(problem, p.first_threshold)
        layers = upper_layers(problem.low, problem.acquisition, *growth, damping)
        problem.products.update({f"pyramid {i}": x for i, x in enumerate(layers, start=1)})
        return layers

    def _first_samples(self) -> list[Floats]:
        """Section 3.1: the images that the first sub-dictionaries are learned from."""
        if not self._p.own_patches:
            return []
        if self._taught:
            return [
                turned for image in self._problem.examples for turned in (image, image.T.copy())
            ]
        if self._p.samples == "plain":
            return [shrunk(self._problem.low, factor) for factor in (0.64, 0.8, 1.0)]
        return self._pyramid[-3:]

    def _learn(self, layers: Sequence[Floats]) -> SubDictionaries:
        p, photographs = self._p, Samples(**self._problem.dictionary)
        if not p.photograph_patches:
            photographs = Samples(*(part[:0] for part in photographs))
        return learn(layers, photographs, p.patch_size, p.clusters, p.admission, p.sparsity)

    def adapt(self, estimate: Floats, update: int) -> Prior:
        """The sparse and the non-local term of Eq. 11, fitted to this estimate."""
        p, problem = self._p, self._problem
        grid = p.grid(estimate, update)

        def classify() -> tuple[SubDictionaries, Indices]:
            if not update:
                self._dictionaries = self._learn(self._first_samples())
            elif p.relearn and p.own_patches and not self._taught:  # as NCSR does
                self._dictionaries = self._learn([shrunk(estimate, f) for f in RELEARNING_SCALES])
            labels = self._dictionaries.select(estimate, grid)  # Eq. 18
            problem.products.update(self._dictionaries.products(grid, labels))
            return self._dictionaries, labels

        def copies() -> list[Copy]:
            """Further images in which the centring finds similar patches; not in the paper."""
            if self._taught:  # planes lie side by side, so no place has a mirrored partner
                return []
            found = [Copy(mirrored, matches=4, radius=8)] if p.mirror else []
            if weight := p.cross_scale and p.cross_scale * sharpness(estimate, problem.acquisition):
                found.append(Copy(partial(shrunk, factor=CROSS_SCALE), 4, 8, weight))
            return found

        return sparse_nonlocal_prior(estimate, grid, classify, p, problem.noise, copies)


@reusable
def learn(
    layers: Sequence[Floats],
    photographs: Samples,
    size: int,
    count: int,
    admission: float,
    sparsity: float,
) -> SubDictionaries:
    """Section 3.2: cluster the layers' patches, admit the photographs' patches that lie near a
    cluster, and give each cluster its PCA basis (Eq. 16–17).

    Without `layers`, the photographs themselves are clustered.
    """
    if not layers:
        return SubDictionaries.learn(clustered.cluster(photographs, count, 4), sparsity)
    own = clustered.sample(layers, size, OWN_SAMPLES)
    missing = max(LEAST_SAMPLES - len(own.patches), 0)
    own = Samples(*(np.r_[a, b[:missing]] for a, b in zip(own, photographs, strict=True)))
    clusters = clustered.cluster(own, count, rounds=4)
    return SubDictionaries.learn(clustered.admit(clusters, own, photographs, admission), sparsity)


def photograph_recipe(degradation: Degradation, p: AdaptiveParameters) -> Recipe:
    def train(images: Sequence[Floats]) -> Arrays:
        samples = clustered.sample_all_ways(images, p.patch_size, 10 * PHOTOGRAPH_SAMPLES)
        return {k: v[:PHOTOGRAPH_SAMPLES].astype(np.float16) for k, v in samples._asdict().items()}

    return Recipe("amdl", (("patch_size", p.patch_size),), train)


METHOD = Method(
    name="amdl",
    title="Proposed",
    summary="Sub-dictionaries learned from the image itself. By default it is in effect NCSR "
    "(Dong et al. 2013) with extras; the preset As published is the paper's own method.",
    citation="Super resolution reconstruction for medical image based on adaptive "
    "multi-dictionary learning and structural self-similarity, doi:10.1080/24699322.2018.1560092",
    defaults=AdaptiveParameters(),
    run=amdl,
    recipe=photograph_recipe,
    presets={"As published": AS_PUBLISHED, "Pan's method": PAN},
)
