"""A learned prior between exact data steps. See docs/methods/unrolled.md."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from srengine.learning.network import runtime
from srengine.learning.network.conditions import describe
from srengine.parameters import Parameters, parameter
from srengine.problem import Method, Problem, Step

WHITE = np.float32(255)  # a problem's, where the network's is 1


@dataclass(frozen=True)
class UnrolledParameters(Parameters):
    weights: str = parameter(
        "",
        "Network file",
        "One that is fine-tuned on your own scans. Without it, the shipped network is used.",
        filter="Network (*.onnx)",
    )


def unrolled(problem: Problem, p: UnrolledParameters) -> Iterator[Step]:
    """Half-quadratic splitting, cut off after a few rounds, with a network as the prior's step."""
    network, operator = runtime.Runtime(Path(p.weights or runtime.SHIPPED)), problem.acquisition
    # The network has learned only images whose first axis is enlarged at least as much.
    order = -1 if operator.scales[0] < operator.scales[1] else 1
    axes = (0, 1)[::order]
    conditions = describe(operator.scales[::order], operator.blurs[::order], problem.guessed)
    noise = problem.noise / 255
    first, *dampings = network.dampings(conditions, noise)

    prior = problem.bicubic()
    fitted = operator.data_step(prior, problem.low, first)
    features = runtime.Features.empty(operator.shape[::order])
    for stage, damping in enumerate(dampings):
        estimate, change = (each.transpose(axes) / WHITE for each in (fitted, fitted - prior))
        estimate, features = network.improve(stage, conditions, noise, estimate, change, features)
        prior = np.ascontiguousarray(estimate.transpose(axes) * WHITE)
        fitted = operator.data_step(prior, problem.low, damping)
        yield Step(fitted, (stage + 1) / len(dampings), iteration=stage + 1)


METHOD = Method(
    name="unrolled",
    title="Unrolled",
    summary="A small network between exact data steps, which is told the blur and the noise.",
    citation="This project's own, after Zhang, Van Gool and Timofte 2020 (USRNet)",
    defaults=UnrolledParameters(),
    run=unrolled,
)
