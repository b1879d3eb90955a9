"""The degradations under which the papers report their results."""

import re
from typing import NamedTuple

from srengine.degradation import Degradation
from srengine.errors import InputError


class Protocol(NamedTuple):
    scale: int
    blur: str
    noise: float = 0.0  # in 255ths of the image's range, since the papers use 8-bit images

    def degradation(self, value_range: tuple[float, float]) -> Degradation:
        noise = self.noise * (value_range[1] - value_range[0]) / 255
        return Degradation(scale=self.scale, blur=self.blur, noise=float(f"{noise:.4g}"))


PROTOCOLS = {
    "Proposed paper": Protocol(3, "gaussian"),
    "Proposed paper, noisy": Protocol(3, "gaussian", noise=5),
    "Yang and MCA papers": Protocol(2, "bicubic"),
    "MCA paper, noisy": Protocol(2, "bicubic", noise=5),
}
DEFAULT_PROTOCOL = "Proposed paper"


def protocol_named(text: str) -> str:
    """The key in `PROTOCOLS` that `text` means, whatever its case and punctuation."""
    for name in PROTOCOLS:
        if re.findall(r"[^\W_]", name.lower()) == re.findall(r"[^\W_]", text.lower()):
            return name
    raise InputError(f"There is no protocol {text!r}; there are {', '.join(map(repr, PROTOCOLS))}.")
