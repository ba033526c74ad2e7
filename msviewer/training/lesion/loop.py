"""A seeded training loop that picks up where it was stopped."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load, save
from torch import Tensor, nn

from msviewer.inference.torch_device import device
from msviewer.progress import Progress, no_progress
from msviewer.storage import write_file

Loss = Callable[[nn.Module, np.random.Generator], Tensor]

_STEPS_PER_CHECKPOINT = 200
_WARM_UP_STEPS = 60


def train(
    network: nn.Module,
    make_loss: Callable[[], Loss],
    steps: int,
    rate: float,
    seed: int,
    checkpoint: Path,
    progress: Progress = no_progress,
) -> None:
    """Bring `network` to `steps` steps. Each step draws from its own seed, so resuming changes nothing.

    `make_loss` loads the data, and is not called when the checkpoint is already at the end.
    """
    network.to(device(), memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    optimisers = _optimisers(network)
    done = _restore(network, optimisers, checkpoint) if checkpoint.exists() else 0
    if done >= steps:
        return
    loss = make_loss()
    for step in range(done, steps):
        progress(step / steps)
        share = min((step + 1) / _WARM_UP_STEPS, 1, 0.02 + (1 - step / steps) / 0.7)
        value = loss(network, np.random.default_rng((seed, step)))
        network.zero_grad()
        value.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 2.0)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = rate * share
            optimiser.step()
        if (step + 1) % _STEPS_PER_CHECKPOINT == 0 or step + 1 == steps:
            _save(network, optimisers, step + 1, checkpoint)


class _Muon(torch.optim.Optimizer):
    """Momentum whose update of each kernel is made orthogonal (Jordan et al., 2024), for short training runs.

    torch's own Muon takes matrices only, not convolution kernels.
    """

    def __init__(self, kernels: list[nn.Parameter]) -> None:
        super().__init__(kernels, {"lr": 0.0})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        rate = self.param_groups[0]["lr"]
        for kernel in self.param_groups[0]["params"]:
            momentum = self.state[kernel].setdefault("momentum", torch.zeros_like(kernel))
            momentum.lerp_(kernel.grad, 0.08)
            update = kernel.grad.lerp(momentum, 0.92).flatten(1)
            update = update / (update.norm() + 1e-12)
            for _ in range(5):  # Newton-Schulz steps that push every singular value towards 1
                gram = update @ update.T
                update = 3.4445 * update + (2.0315 * gram @ gram - 4.775 * gram) @ update
            kernel.mul_(1 - 0.05 * rate).sub_(
                update.view(kernel.shape), alpha=0.2 * rate * update.shape[1] ** 0.5
            )


def _optimisers(network: nn.Module) -> list[torch.optim.Optimizer]:
    def is_kernel(parameter: Tensor) -> bool:
        return parameter.ndim == 4 and parameter.shape[-1] == 3 and parameter.shape[1] >= 8

    others = [parameter for parameter in network.parameters() if not is_kernel(parameter)]
    kernels = [parameter for parameter in network.parameters() if is_kernel(parameter)]
    return [_Muon(kernels), torch.optim.AdamW(others, weight_decay=0.0, fused=True)]


def _save(network: nn.Module, optimisers: list[torch.optim.Optimizer], step: int, path: Path) -> None:
    tensors = {f"network/{name}": value for name, value in network.state_dict().items()}
    for number, optimiser in enumerate(optimisers):
        for parameter, state in optimiser.state_dict()["state"].items():
            tensors |= {f"{number}/{parameter}/{name}": value for name, value in state.items()}
    tensors["step"] = torch.tensor(step)
    write_file(path, save({name: value.contiguous() for name, value in tensors.items()}))


def _restore(network: nn.Module, optimisers: list[torch.optim.Optimizer], path: Path) -> int:
    # Not `load_file`: it keeps the file mapped, and Windows would then refuse the next checkpoint.
    tensors = {name: value.to(device()) for name, value in load(path.read_bytes()).items()}
    step = int(tensors.pop("step"))
    network.load_state_dict({name: tensors.pop(f"network/{name}") for name in network.state_dict()})
    for key, value in tensors.items():
        number, index, name = key.split("/")
        optimiser = optimisers[int(number)]
        parameter = optimiser.param_groups[0]["params"][int(index)]
        # A fused step needs its state laid out in memory as the parameter is.
        optimiser.state[parameter][name] = torch.empty_like(parameter).copy_(value) if value.ndim else value
    return step
