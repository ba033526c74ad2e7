"""A trained network as the bytes of an ONNX file."""

import warnings
from collections.abc import Mapping

import torch
from onnxscript import optimizer
from torch import Tensor, nn

from msviewer.anatomy.network_input import PIXEL_MM
from msviewer.inference.resampling import SIZE_STEP
from msviewer.training.lesion.networks import AnatomyNetwork, FinderNetwork


def exported_anatomy(network: AnatomyNetwork) -> bytes:
    """It gives probabilities of each structure and sequence."""
    return exported(_Softmax(network), network.CHANNELS, {"pixel_mm": str(PIXEL_MM)})


def exported_finder(network: FinderNetwork) -> bytes:
    """It gives probabilities of lesion, ventricle and cortex."""
    return exported(Sigmoid(network), network.CHANNELS, {})


def exported(wrapper: nn.Module, channels: int, settings: Mapping[str, str]) -> bytes:
    """The weights keep the names that they have in `wrapper.network`, so that training can go on."""
    rows, columns = (SIZE_STEP * torch.export.Dim(name, min=2) for name in ("rows", "columns"))
    with warnings.catch_warnings(action="ignore"):  # the exporter's about its own insides
        program = torch.onnx.export(
            wrapper.cpu().eval(),
            (torch.zeros(2, channels, 4 * SIZE_STEP, 5 * SIZE_STEP),),
            dynamic_shapes=({0: torch.export.Dim("slices"), 2: rows, 3: columns},),
            optimize=False,
            verbose=False,
        )
    assert program is not None
    graph = program.model.graph
    for node in graph:
        # The exporter computes zeros for a missing bias, which keeps the runtime from fusing what follows.
        if node.op_type == "Conv" and (bias := node.inputs[-1]) is not None and not bias.is_initializer():
            node.replace_input_with(2, None)
    optimizer.remove_unused_nodes(program.model)
    for value in list(graph.initializers.values()):
        value.name = str(value.name).removeprefix("network.")
    # The exporter notes where in the source each step came from, with this computer's paths.
    graph.metadata_props.clear()
    for node in graph.all_nodes():
        node.metadata_props.clear()
    for value in (*graph.initializers.values(), *graph.inputs, *graph.outputs):
        value.metadata_props.clear()
    program.model.metadata_props.update(settings)
    return program.model_proto.SerializeToString()


class _Softmax(nn.Module):
    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor]:
        maps, sequences = self.network(images)
        # Spelt out, because the runtime's own softmax over channels takes half as long as the network.
        odds = (maps - maps.amax(1, keepdim=True)).exp()
        return odds / odds.sum(1, keepdim=True), sequences.softmax(1)


class Sigmoid(nn.Module):
    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, inputs: Tensor) -> Tensor:
        return self.network(inputs).sigmoid()
