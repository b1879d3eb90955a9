"""Training the network, on a processor or a GPU."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from srengine.arrays import Floats
from srengine.errors import InputError
from srengine.learning.network.model import Convolution, Network
from srengine.learning.network.muon import Muon
from srengine.learning.network.patches import Images, cut_patches, draw_patches, vary_patches
from srengine.learning.network.scanners import random_scanner
from srengine.learning.network.simulation import Problems, Scanners, stack
from srengine.system.files import drafting

ROUND = 1000  # steps with one draw of patches and scanners
WARM_UP = 200  # steps
FALLING = 0.8  # the last share of the steps, over which the rate falls to zero
ADAM_SHARE = 0.25  # of Muon's rate
SCORED = 256  # patches
SCANNERS = 768  # in a round


def loss(network: Network, problems: Problems, sharp: Tensor) -> Tensor:
    """The squared error against bicubic's, and a logarithm by which faint tissue counts too."""
    errors = (network(problems) - sharp) ** 2
    baseline = ((problems.bicubic - sharp) ** 2).mean((1, 2, 3)) + 5e-6
    local = torch.log(2e-7 + functional.avg_pool2d(errors, 6))
    return 6 * (errors.mean((1, 2, 3)) / baseline**0.75).mean() + 0.03 * local.mean()


def prepared(network: Network | None = None) -> Network:
    """`network`, or else one with the same random weights every time, on the best device."""
    torch.manual_seed(0)
    network = network or Network()
    network.to("cuda" if torch.cuda.is_available() else "cpu")
    return network


def gain(network: Network, images: Sequence[Floats]) -> float:
    """The mean gain over bicubic in dB, on patches and scanners that are the same every time."""
    device, random = next(network.parameters()).device.type, np.random.default_rng(0)
    gains = []
    with torch.random.fork_rng(), torch.no_grad():
        torch.manual_seed(0)
        for sharp in cut_patches(images, SCORED, random, device).split(32):
            scanners = stack([random_scanner(random) for _ in sharp])
            scanners = Scanners(*(field.to(device) for field in scanners))
            problems = scanners.pose(scanners.acquire(sharp))
            plain, ours = (
                ((result - sharp) ** 2).mean((1, 2, 3)) + 1e-6
                for result in (problems.bicubic, network(problems))
            )
            gains.append(10 * torch.log10(plain / ours))
    return float(torch.cat(gains).mean())


class Training:
    """One run of `steps` steps. All that a step reads stays in place, so a GPU can replay it."""

    def __init__(
        self, network: Network, images: Images, steps: int, batch: int, rate: float
    ) -> None:
        self.network, self.steps, self.done = network, steps, 0
        self._images, self._batch, self._peak_rate = images, batch, rate
        self._device = next(network.parameters()).device.type
        self._on_gpu = self._device == "cuda"
        self._rate, self._adam_rate, self._loss_sum = torch.zeros(3, device=self._device)
        convolutions = (m.weight for m in network.modules() if isinstance(m, Convolution))
        inner = [weight for weight in convolutions if min(weight.shape[:2]) >= 16]
        rest = [p for p in network.parameters() if not any(p is weight for weight in inner)]
        self._muon = Muon(inner)
        self._adam = torch.optim.Adam(
            rest, self._adam_rate, (0.9, 0.99), fused=self._on_gpu, capturable=self._on_gpu
        )
        self._loss = torch.compile(loss, dynamic=False) if self._on_gpu else loss
        self._drawn: list[Tensor] = []  # the patches, and then the scanners' fields

    def rounds(self) -> Iterator[float]:
        """Train, and give the mean loss after each round."""
        step = None
        with ThreadPoolExecutor(1) as background:
            scanners = background.submit(self._draw_scanners, self.done)
            while count := min(ROUND, self.steps - self.done):
                self._refill(scanners.result())
                step = step or self._prepared_step()
                scanners = background.submit(self._draw_scanners, self.done + count)
                self._loss_sum.zero_()
                for _ in range(count):
                    self.done += 1
                    falling = (1 - self.done / self.steps) / FALLING
                    self._rate.fill_(self._peak_rate * min(self.done / WARM_UP, 1, falling))
                    step()
                yield float(self._loss_sum) / count

    def save(self, checkpoint: Path) -> None:
        """To be called between rounds."""
        state = {
            "done": self.done,
            "network": self.network.state_dict(),
            "adam": self._adam.state_dict()["state"],
            "muon": self._muon.momenta,
        }
        with drafting(checkpoint) as draft:
            torch.save(state, draft)

    def resume(self, checkpoint: Path) -> None:
        try:
            state = torch.load(checkpoint, self._device, weights_only=True)
            self.done = min(state["done"], self.steps)
            self.network.load_state_dict(state["network"])
            self._adam.load_state_dict(self._adam.state_dict() | {"state": state["adam"]})
            torch._foreach_copy_(self._muon.momenta, state["muon"])
        except Exception as error:  # PyTorch has no one error for a file that it cannot read
            raise InputError(f"{checkpoint.name} is not a checkpoint, or is damaged.") from error
        self._adam.param_groups[0]["lr"] = self._adam_rate  # loading has made a copy

    def _draw_scanners(self, seed: int) -> Scanners:
        random = np.random.default_rng([seed, 1])
        return stack(
            [random_scanner(random) for _ in range(min(self.steps * self._batch, SCANNERS))]
        )

    def _refill(self, scanners: Scanners) -> None:
        torch.manual_seed(self.done + 1)
        random = np.random.default_rng([self.done, 2])
        count = max(min(ROUND, self.steps) // 4, 1) * self._batch
        drawn = [draw_patches(self._images, count, random, self._device), *scanners]
        self._drawn = self._drawn or [torch.empty_like(t, device=self._device) for t in drawn]
        for place, tensor in zip(self._drawn, drawn, strict=True):
            place.copy_(tensor)

    def _step(self) -> None:
        patches, *fields = self._drawn
        which, how = (
            torch.randint(len(pool), (self._batch,), device=self._device)
            for pool in (patches, fields[0])
        )
        sharp, scanners = vary_patches(patches[which]), Scanners(*(field[how] for field in fields))
        self.network.zero_grad()
        value = self._loss(self.network, scanners.pose(scanners.acquire(sharp)), sharp)
        value.backward()
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 1.0)
        self._loss_sum += value.detach()
        self._adam_rate.copy_(ADAM_SHARE * self._rate)
        self._adam.step()
        self._muon.step(self._rate)

    def _prepared_step(self) -> Any:
        """On a GPU the kernels are so short that launching them one by one would take longer."""
        if not self._on_gpu:
            return self._step
        torch.backends.cudnn.benchmark = True
        stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
        torch.cuda.synchronize()
        with torch.cuda.stream(stream):
            for _ in range(3):  # these compile and allocate, at a rate of zero
                self._step()
        with torch.cuda.graph(graph, stream=stream):
            self._step()
        return graph.replay
