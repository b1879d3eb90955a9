"""The network: a few learned corrections, with an exact data step before and after each."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from srengine.learning.network.conditions import CONDITIONS
from srengine.learning.network.runtime import COARSE, FINE, STAGES
from srengine.learning.network.simulation import Problems

HIDDEN = 128  # numbers that describe the acquisition to the blocks
CONTRAST = 16  # brings detail on a scale of 0 to 1 to about unit size
BFLOAT16_PROCESSOR = torch.cpu._is_avx512_bf16_supported()


class Convolution(nn.Conv2d):
    """Without a bias, so that faint detail is treated like strong detail."""

    def __init__(
        self, before: int, after: int, size: int, stride: int = 1, gain: float = 1
    ) -> None:
        super().__init__(before, after, size, stride, (size - 1) // 2, bias=False)
        nn.init.normal_(self.weight, std=gain / (before * size**2) ** 0.5)

    def forward(self, features: Tensor) -> Tensor:
        if not features.is_cuda:
            return super().forward(features)
        # Tensor cores take channels in eights.
        extra_in, extra_out = -self.in_channels % 8, -self.out_channels % 8
        weight = functional.pad(self.weight, (0, 0, 0, 0, 0, extra_in, 0, extra_out))
        features = functional.pad(features, (0, 0, 0, 0, 0, extra_in))
        features = features.contiguous(memory_format=torch.channels_last)
        result = functional.conv2d(features, weight, None, self.stride, self.padding)
        return result[:, : self.out_channels]


class Block(nn.Module):
    """A residual block of one convolution or two, with channels scaled to suit the acquisition."""

    def __init__(self, width: int, single: bool = False) -> None:
        super().__init__()
        self.first = None if single else Convolution(width, width, 3, gain=1.4)
        self.second = Convolution(width, width, 3, gain=0.2)
        self.gains = nn.Conv2d(HIDDEN, width, 1)
        nn.init.zeros_(self.gains.weight)
        nn.init.ones_(self.gains.bias)

    def forward(self, features: Tensor, setting: Tensor) -> Tensor:
        hidden = self.first(features) if self.first else features
        return features + self.second(hidden.relu() * self.gains(setting))


class Stage(nn.Module):
    """A U-Net on cells of 2×2 and 4×4 pixels. The features of both go on to the next stage."""

    def __init__(self) -> None:
        super().__init__()
        self.entry = Convolution(9, FINE, 3)
        self.head = Block(FINE)
        self.down = Convolution(FINE, COARSE, 2, stride=2, gain=0.7)
        self.body = Block(COARSE)
        self.up = Convolution(COARSE, 4 * FINE, 1, gain=0.3)
        self.tail = Block(FINE, single=True)
        self.exit = Convolution(FINE, 4, 3, gain=0.02)

    def forward(
        self,
        estimate: Tensor,
        change: Tensor,
        noise: Tensor,
        setting: Tensor,
        fine: Tensor | int = 0,
        coarse: Tensor | int = 0,
    ) -> tuple[Tensor, Tensor, Tensor]:
        """A better `estimate`, given the `change` that the data step has just made to it."""
        folded = functional.pixel_unshuffle(estimate, 2)
        mean = folded.mean(1, keepdim=True)
        detail = folded - functional.avg_pool2d(mean, 3, 1, 1, count_include_pad=False)
        inputs = detail, functional.pixel_unshuffle(change, 2), noise.expand_as(mean)
        features = CONTRAST * torch.cat(inputs, 1)
        if self.training:
            features = features.contiguous(memory_format=torch.channels_last)
        quick = self.training and (estimate.is_cuda or BFLOAT16_PROCESSOR)
        with torch.autocast(estimate.device.type, torch.bfloat16, enabled=quick):
            fine = self.head(self.entry(features) + fine, setting)
            coarse = self.body(self.down(fine) + coarse, setting)
            fine = self.tail(fine + functional.pixel_shuffle(self.up(coarse), 2), setting)
            correction = functional.pixel_shuffle(self.exit(fine), 2)
        return estimate + correction.float() / CONTRAST, fine, coarse


class Settings(nn.Module):
    """Turns what is known of the acquisition into the blocks' setting and each step's damping."""

    def __init__(self) -> None:
        super().__init__()
        self.first = nn.Conv2d(CONDITIONS + 2, HIDDEN, 1)
        self.second = nn.Conv2d(HIDDEN, HIDDEN, 1)
        self.dampings = nn.Conv2d(HIDDEN, 2 * (STAGES + 1), 1)
        nn.init.zeros_(self.dampings.weight)
        with torch.no_grad():
            self.dampings.bias[: STAGES + 1] = torch.linspace(-3, -11, STAGES + 1) / 3
            self.dampings.bias[STAGES + 1 :] = torch.linspace(5.5, 7.5, STAGES + 1) / 3

    def forward(self, conditions: Tensor, noise: Tensor) -> tuple[Tensor, Tensor]:
        levels = torch.log(1 + 255 * noise) / 2, torch.tanh(1000 * noise)
        hidden = functional.silu(self.first(torch.cat([conditions, *levels], 1)))
        setting = functional.silu(self.second(hidden))
        terms = (3 * self.dampings(setting)).clamp(-16, 14).exp()
        return setting, terms[:, : STAGES + 1] + terms[:, STAGES + 1 :] * noise**2


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.settings = Settings()
        self.stages = nn.ModuleList(Stage() for _ in range(STAGES))

    def forward(self, problems: Problems) -> Tensor:
        setting, dampings = self.settings(problems.conditions, problems.noise)
        *dampings, last = dampings.split(1, dim=1)
        estimate = problems.bicubic
        carried: list[Tensor] = []
        for stage, damping in zip(self.stages, dampings, strict=True):
            fitted = problems.data_step(estimate, damping)
            estimate, *carried = stage(fitted, fitted - estimate, problems.noise, setting, *carried)
        return problems.data_step(estimate, last)
