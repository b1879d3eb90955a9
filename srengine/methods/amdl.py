"""Adaptive multi-dictionary learning with structural self-similarity. See docs/methods/amdl.md."""

from collections.abc import Iterator

from srengine.methods.adaptive import AdaptiveModel, AdaptiveParameters, photograph_recipe
from srengine.methods.solver import solve
from srengine.problem import Method, Problem, Step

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
    relearn=False,
    cross_scale=0.0,
    mirror=False,
)
PAN = AS_PUBLISHED.replace(samples="plain", pyramid_start=False)


def amdl(problem: Problem, p: AdaptiveParameters) -> Iterator[Step]:
    model = AdaptiveModel(problem, p)
    yield Step(model.start, 0.0, iteration=0)
    yield from solve(problem, p, model.start, model.adapt)


METHOD = Method(
    name="amdl",
    title="Proposed",
    summary="Sub-dictionaries learned from the image's own self-similarity pyramid.",
    citation="Super resolution reconstruction for medical image based on adaptive "
    "multi-dictionary learning and structural self-similarity, doi:10.1080/24699322.2018.1560092",
    defaults=AdaptiveParameters(),
    run=amdl,
    recipe=photograph_recipe,
    presets={"As published": AS_PUBLISHED, "Pan's method": PAN},
)
