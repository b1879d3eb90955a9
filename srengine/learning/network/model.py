"""The network: a few learned corrections, with an exact data step before and after each."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from srengine.learning.network.conditions import CONDITIONS
from srengine.learning.network.simulation import Problems

STAGES = 4
HIDDEN = 64
CONTRAST = 16  # brings detail on a scale of 0 to 1 to about unit size
ARCH = {"widths": (32, 64), "blocks": (1, 2), "head": 0, "tail": 0}


class Convolution(nn.Conv2d):
    """Without a bias, so that faint detail is treated like strong detail."""

    def __init__(self, before: int, after: int, size: int, stride: int = 1, gain: float = 1) -> None:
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
    """A residual block whose channels are scaled to suit the acquisition."""

    def __init__(self, width: int, single: bool = False) -> None:
        super().__init__()
        self.first = nn.Identity() if single else Convolution(width, width, 3, gain=1.4)
        self.second = Convolution(width, width, 3, gain=0.2)
        self.gains = nn.Conv2d(HIDDEN, width, 1)
        nn.init.zeros_(self.gains.weight)
        nn.init.ones_(self.gains.bias)

    def forward(self, features: Tensor, setting: Tensor) -> Tensor:
        return features + self.second(self.first(features).relu() * self.gains(setting))


class Stage(nn.Module):
    """A U-Net on 2×2 pixels. It hands the features of each level on to the next stage."""

    def __init__(self) -> None:
        super().__init__()
        widths = ARCH["widths"]
        steps = list(zip(widths, widths[1:]))
        self.entry = Convolution(9, widths[0], 3)
        self.head = nn.ModuleList(Block(widths[0]) for _ in range(ARCH["head"]))
        self.down = nn.ModuleList(Convolution(a, b, 2, stride=2, gain=0.7) for a, b in steps)
        self.up = nn.ModuleList(Convolution(b, 4 * a, 1, gain=0.3) for a, b in steps)
        self.levels = nn.ModuleList(
            nn.ModuleList(Block(width, single=not level and not ARCH["tail"]) for _ in range(count))
            for level, (width, count) in enumerate(zip(widths, ARCH["blocks"], strict=True))
        )
        self.exit = Convolution(widths[0], 4, 3, gain=0.02)

    def forward(
        self, estimate: Tensor, change: Tensor, noise: Tensor, setting: Tensor, carried: list[Tensor]
    ) -> tuple[Tensor, list[Tensor]]:
        """A better `estimate`, given the `change` that the data step has just made to it."""
        folded = functional.pixel_unshuffle(estimate, 2)
        mean = folded.mean(1, keepdim=True)
        detail = folded - functional.avg_pool2d(mean, 3, 1, 1, count_include_pad=False)
        inputs = detail, functional.pixel_unshuffle(change, 2), noise.expand_as(mean)
        with torch.autocast("cuda", torch.bfloat16, enabled=estimate.is_cuda):
            levels = []
            features = CONTRAST * torch.cat(inputs, 1)
            for level, descend in enumerate([self.entry, *self.down]):
                features = descend(features) + carried[level] if carried else descend(features)
                if not level:
                    for block in self.head:
                        features = block(features, setting)
                levels.append(features)
            for level in reversed(range(len(levels))):
                if level < len(self.up):
                    features = levels[level] + functional.pixel_shuffle(self.up[level](features), 2)
                for block in self.levels[level]:
                    features = block(features, setting)
                levels[level] = features
            correction = functional.pixel_shuffle(self.exit(features), 2)
        return estimate + correction.float() / CONTRAST, levels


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
            estimate, carried = stage(fitted, fitted - estimate, problems.noise, setting, carried)
        return problems.data_step(estimate, last)
