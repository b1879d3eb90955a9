"""The network as an ONNX file, and back.

The file is one graph whose input `stage` chooses the stage to run, so that the engine can take its
own data steps in between. Its weights have the names that they have in `Network`.
"""

import logging
import warnings
from collections.abc import Iterator, Mapping

import numpy as np
import onnx
import torch
from onnx import compose, helper, numpy_helper
from torch import Tensor, nn
from torch.nn import functional

from srengine.errors import InputError
from srengine.learning.network.conditions import CONDITIONS
from srengine.learning.network.model import HIDDEN, Network, Stage
from srengine.learning.network.runtime import CELL, COARSE, FINE, MARK

OPSET = 18
SHAPES = {  # of the inputs with which the exporter traces
    "conditions": (1, CONDITIONS, 1, 1),
    "noise": (1, 1, 1, 1),
    "setting": (1, HIDDEN, 1, 1),
    "estimate": (1, 1, 5 * CELL, 7 * CELL),
    "change": (1, 1, 5 * CELL, 7 * CELL),
    "fine": (1, 10, 14, FINE),
    "coarse": (1, 5, 7, COARSE),
}


class _ChannelsLast(Stage):
    """A stage whose features have their channels last, so that a tile of them is quick to copy."""

    def forward(
        self,
        estimate: Tensor,
        change: Tensor,
        noise: Tensor,
        setting: Tensor,
        fine: Tensor = 0,
        coarse: Tensor = 0,
    ) -> tuple[Tensor, Tensor, Tensor]:
        # Pooling single pixels changes nothing, but onnxruntime then adds them in a convolution.
        carried = (functional.max_pool2d(each.permute(0, 3, 1, 2), 1) for each in (fine, coarse))
        estimate, fine, coarse = super().forward(estimate, change, noise, setting, *carried)
        return estimate, fine.permute(0, 2, 3, 1), coarse.permute(0, 2, 3, 1)


def to_onnx(network: Network) -> bytes:
    """The contents of the file."""
    settings = _export(network.settings, "settings.", {"conditions": None, "noise": None})
    rows, columns = torch.export.Dim("rows"), torch.export.Dim("columns")
    image = {2: CELL * rows, 3: CELL * columns}
    sides = {"estimate": image, "change": image, "noise": None, "setting": None}
    sides |= {"fine": {1: 2 * rows, 2: 2 * columns}, "coarse": {1: rows, 2: columns}}
    stages = []
    for index, stage in enumerate(network.stages):
        (turned := _ChannelsLast()).load_state_dict(stage.state_dict())
        stages.append(_export(turned, f"stages.{index}.", sides))

    choice, (setting, dampings) = _choice(stages), settings.output
    number = helper.make_tensor_value_info("stage", onnx.TensorProto.INT64, [])
    images = (each for each in stages[0].input if each.name not in ("noise", "setting"))
    graph = helper.make_graph(
        [*settings.node, helper.make_node("Identity", [setting.name], ["setting"]), *choice.node],
        "unrolled",
        [number, *settings.input, *images],
        [dampings, *choice.output],
        [*settings.initializer, *choice.initializer],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", OPSET)], ir_version=10)
    helper.set_model_props(model, MARK)
    return bytes(model.SerializeToString())


def from_onnx(contents: bytes) -> Network:
    """The inverse of `to_onnx`, for a file that `Runtime` has accepted."""
    network, graphs = Network(), _graphs(onnx.load_from_string(contents).graph)
    stored = {tensor.name: tensor for graph in graphs for tensor in graph.initializer}
    if not stored.keys() >= network.state_dict().keys():
        raise InputError("This network file has been changed, and cannot be trained further.")
    arrays = {name: numpy_helper.to_array(stored[name]) for name in network.state_dict()}
    network.load_state_dict({name: torch.tensor(array) for name, array in arrays.items()})
    return network


def _export(module: nn.Module, prefix: str, sides: Mapping[str, object]) -> onnx.GraphProto:
    """`sides` names the inputs and their free sides. All other names get the `prefix`."""
    example = tuple(torch.zeros(SHAPES[name]) for name in sides)
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)  # it lists what else is not installed
    with warnings.catch_warnings(action="ignore"):
        graph = torch.onnx.export(
            module.eval(), example, dynamic_shapes=sides, opset_version=OPSET, verbose=False
        ).model_proto.graph
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.value_info):
        part.ClearField("metadata_props")  # the exporter's notes hold paths of this computer
    graph = compose.add_prefix_graph(graph, prefix)
    for given, name in zip(graph.input, sides, strict=True):
        graph.node.insert(0, helper.make_node("Identity", [name], [given.name]))
        given.name = name
    return graph


def _choice(stages: list[onnx.GraphProto], index: int = 0) -> onnx.GraphProto:
    """A graph without inputs of its own that runs the one of `stages` whose number is `stage`."""
    this = onnx.GraphProto()
    this.CopyFrom(stages[index])
    this.ClearField("input")
    if index == len(stages) - 1:
        return this
    outputs = [
        helper.make_value_info(f"choice.{index}.{place}", output.type)
        for place, output in enumerate(this.output)
    ]
    number = numpy_helper.from_array(np.array(index, np.int64), f"number.{index}")
    branches = {"then_branch": this, "else_branch": _choice(stages, index + 1)}
    nodes = [
        helper.make_node("Equal", ["stage", number.name], [f"is.{index}"]),
        helper.make_node("If", [f"is.{index}"], [each.name for each in outputs], **branches),
    ]
    return helper.make_graph(nodes, f"choice.{index}", [], outputs, [number])


def _graphs(graph: onnx.GraphProto) -> Iterator[onnx.GraphProto]:
    yield graph
    for attribute in (attribute for node in graph.node for attribute in node.attribute):
        if attribute.HasField("g"):
            yield from _graphs(attribute.g)
