"""How a low-resolution image came about, Y = DBX + noise, and how much of that to undo."""

import dataclasses
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

from srengine.errors import InputError
from srengine.imaging.blur import MTF, NAMED_BLURS, Blur, Kernel, Profile, parse_profile
from srengine.parameters import Parameters, parameter

if TYPE_CHECKING:  # `--help` describes these fields, and must not wait for NumPy
    from srengine.arrays import Floats, Pixels, Shape
    from srengine.imaging.acquisition import Acquisition

MOST_IN_PLANE = 8
MOST_ACROSS_SLICES = 16
# The fields that an estimate of the blur and of the noise fills in.
ESTIMATES = {"blur": ("blur", "sigma", "bandwidth"), "noise": ("noise", "noise_kind")}


def _own_blur(value: Any) -> Kernel | MTF | None:
    """A user's kernel or MTF, if `value` is one, or its text, or a row of weights."""
    if isinstance(value, str):
        value = parse_profile(value)
    elif hasattr(value, "__len__") and not any(isinstance(v, Profile | None) for v in value):
        rows = [len(each) for each in value if hasattr(each, "__len__")]
        if len(rows) > 2 and set(rows) == {len(rows)}:
            raise InputError("A kernel is one row of weights, or one for each axis, not a square.")
        value = None if rows else Kernel(value)
    return value if isinstance(value, Kernel | MTF) else None


@dataclass(frozen=True)
class Degradation(Parameters):
    """How a low-resolution image came about. What is left out is estimated from the image.

    Parameters
    ----------
    scale : float or tuple of float
        The ratio of enlargement: 1 to 8 within the slice, and to 16 across slices. A tuple is
        (rows, columns) or (slices, rows, columns), here and in the other fields that take one.
    blur : str, Kernel, MTF, or tuple of them, optional
        "gaussian", "bicubic", "box", "kspace", or your own. Left out, it is estimated when an image
        is reconstructed, and box when one is degraded.
    sigma : float or tuple of float
        The Gaussian's standard deviation, in high-resolution pixels. 0 is no blur.
    noise : float, optional
        The noise's standard deviation, in the image's units. Stating it asks for denoising. Left
        out, none is added, and what the image has is estimated and kept.
    seed : int
        Chooses the simulated noise.
    noise_kind : {"white", "coloured", "rician"}
        Coloured noise is shaped by the blur, as in CT. Rician noise is that of a magnitude MR.
    same_noise : bool
        Give every slice the same simulated noise, rather than its own.
    bandwidth : float or tuple of float, optional
        Cuts the Gaussian off at this share of the Nyquist frequency, as MR's acquired matrix does.
    sharpness : float
        0 is bicubic, 1 is the method's result, and 2 doubles what it adds.
    denoising : float
        How much of the estimated noise to remove, from 0 to 1.

    Notes
    -----
    Assuming too much blur causes ringing, while assuming too little only leaves some sharpness
    unrecovered. If in doubt, leave the blur out.

    Examples
    --------
    >>> import numpy as np
    >>> paper = Degradation(scale=3, blur="gaussian", sigma=1.6, noise=0.0)
    >>> paper.apply(np.ones((90, 121))).shape
    (30, 40)
    >>> print(Degradation(scale=(1.5, 1), blur="gaussian", sigma=(0.9, 0), noise=2.0))
    ×1.5,1, gaussian blur of σ (0.9, 0), noise 2 (seed 0)
    """

    scale: Any = parameter(
        2.0,
        "Scale",
        "Enlargement, by a whole number or a fraction. 2,1 gives each axis its own, down first.",
        bounds=(1, MOST_ACROSS_SLICES),
        per_axis=True,
    )
    blur: Profile | tuple[Profile, ...] | None = parameter(
        None,
        "Blur",
        "box averages each low-resolution pixel's area, gaussian is a soft point spread, bicubic "
        "is MATLAB's antialiased imresize, and kspace truncates the spectrum as MRI does. With "
        "auto, it is estimated from a real image, and box where one is simulated.",
        choices=NAMED_BLURS,
        per_axis=True,
        custom=_own_blur,
    )
    sigma: Any = parameter(
        1.6,
        "Blur width",
        "Standard deviation of the Gaussian, in high-resolution pixels.",
        bounds=(0.0, 32.0),
        symbol="σ",
        only_if=("blur", "gaussian"),
        per_axis=True,
    )
    noise: float | None = parameter(
        None,
        "Noise",
        "Standard deviation of the noise, in the image's units; the methods then remove it. With "
        "auto, none is added, and what is there is estimated and kept.",
        bounds=(0.0, 1e30),
    )
    seed: int = parameter(0, "Seed", "Chooses the random noise.", bounds=(0, 999_999))
    noise_kind: str = parameter(
        "white",
        "Noise kind",
        "coloured is shaped by the blur, as in CT, and rician is that of a magnitude MR image.",
        choices=("white", "coloured", "rician"),
    )
    same_noise: bool = parameter(
        False, "Same noise", "Add the same random noise to every slice, rather than its own."
    )
    bandwidth: Any = parameter(
        None,
        "Bandwidth",
        "The share of the frequencies up to Nyquist's that was acquired, as in MR. With auto, the "
        "Gaussian is not cut off.",
        bounds=(0.1, 2.0),
        only_if=("blur", "gaussian"),
        per_axis=True,
    )
    sharpness: float = parameter(
        1.0,
        "Sharpness",
        "0 is bicubic, 1 is what the data allows, and 2 doubles the change.",
        bounds=(0.0, 2.0),
    )
    denoising: float = parameter(
        0.0,
        "Denoising",
        "0 keeps all the grain, and with it every finding. 1 removes all that looks like noise.",
        bounds=(0.0, 1.0),
        only_if=("noise", None),
    )
    estimated: tuple[str, ...] = ()  # which of "blur" and "noise" came from the image
    grain: float = 0.0  # with an estimate: the deviation in the calmest tissue

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("scale", "blur", "sigma", "bandwidth"):
            if isinstance(value := getattr(self, name), tuple):
                if len(value) not in ((2, 3) if name == "scale" else (self.axes,)):
                    count = "2 or 3" if name == "scale" else self.axes
                    raise InputError(f"{name} must be one value or {count}, not {len(value)}.")
                if len(set(value)) == 1 and (name != "scale" or len(value) == 2):
                    object.__setattr__(self, name, value[0])
        scales = tuple(int(each) if each % 1 == 0 else each for each in self.scales)
        is_reformat = scales[1:] == (1,)  # a plane that cuts across the slices
        if max(scales[-2:]) > MOST_IN_PLANE and not is_reformat:
            raise InputError(
                f"scale must be from 1 to {MOST_IN_PLANE} within a slice, not {max(scales[-2:])}."
            )
        object.__setattr__(self, "scale", scales if isinstance(self.scale, tuple) else scales[0])

    def __str__(self) -> str:
        """As it is simulated."""
        kind = "" if self.noise_kind == "white" else f"{self.noise_kind} "
        noise = f"{kind}noise {self.noise:g} (seed {self.seed})" if self.noise else "no noise added"
        return f"×{self._text('scale')}, {self._blur_text()}, {noise}"

    def assumption(self) -> str:
        """In words, as a reconstruction takes it."""
        blur = self._blur_text() if self.blur else "blur"
        kind = "" if self.noise_kind == "white" else f"{self.noise_kind} "
        noise = "noise" if self.noise is None else f"{kind}noise {self.noise:.4g}"
        parts = [
            f"×{self._text('scale')}",
            blur if self.states("blur") else f"estimated {blur}",
            noise if self.states("noise") else f"estimated {noise}",
        ]
        if self.sharpness != 1:
            parts.append(f"sharpness {self.sharpness:g}")
        if self.denoising and not self.states("noise"):
            parts.append(f"denoising {self.denoising:g}")
        return ", ".join(parts)

    @property
    def axes(self) -> int:
        """3 for a volume, and otherwise 2."""
        return len(self.scale) if isinstance(self.scale, tuple) else 2

    @property
    def scales(self) -> tuple[float, ...]:
        """The ratio of each axis."""
        return self._each_axis(self.scale)

    @property
    def blurs(self) -> tuple[Blur, ...]:
        """The blur of each axis, with box for one that is not stated."""
        fields = self.blur or "box", self.sigma, self.bandwidth
        return tuple(map(Blur, *map(self._each_axis, fields)))

    @property
    def complete(self) -> bool:
        """Whether nothing is left to estimate."""
        return self.blur is not None and self.noise is not None

    def states(self, name: str) -> bool:
        """Whether the user gave the "blur" or the "noise", which is otherwise estimated."""
        return getattr(self, name) is not None and name not in self.estimated

    def replace(self, **changes: Any) -> Self:
        """With other values. One that takes an estimate's place counts as stated."""
        kept = (name for name in self.estimated if not changes.keys() & ESTIMATES[name])
        return dataclasses.replace(super().replace(**changes), estimated=tuple(kept))

    def with_axes(self, scales: Sequence[float], blurs: Sequence[Blur]) -> Self:
        """With these ratios and blurs, one for each axis. What was estimated stays so."""
        profiles, sigmas, bandwidths = zip(*blurs, strict=True)
        return dataclasses.replace(
            self, scale=tuple(scales), blur=profiles, sigma=sigmas, bandwidth=bandwidths
        )

    def for_training(self) -> Self:
        """What a dictionary is trained for: no noise, and box blur unless another is stated."""
        blur = {} if self.states("blur") else {"blur": "box"}
        return self.replace(noise=0, **blur)

    def optics(self) -> tuple[tuple[str, int | str | float], ...]:
        """The settings that define blur and decimation, as plain numbers or text."""
        values = {"scale": self.scale, "blur": self.blur or "box"}
        if "gaussian" in self._each_axis(self.blur):
            values |= {"sigma": self.sigma, "bandwidth": self.bandwidth}
        return tuple(
            (name, value if isinstance(value, float | int | str) else self._text(name))
            for name, value in values.items()
            if value is not None
        )

    def acquisition(self, low_shape: "Shape") -> "Acquisition":
        """The operator for a low-resolution image of this shape, whatever its channels."""
        from srengine.imaging.acquisition import acquisition

        return acquisition(low_shape[: self.axes], self.scales, self.blurs)

    def enlarged(self, low_shape: "Shape") -> "Shape":
        """The size of the result along each axis."""
        return tuple(round(n * scale) for scale, n in zip(self.scales, low_shape, strict=False))

    def shrunk(self, shape: "Shape") -> "Shape":
        """The largest low-resolution size whose result fits within `shape`."""
        pairs = zip(self.scales, shape, strict=False)
        most = tuple(math.floor((size + 0.5) / scale) for scale, size in pairs)
        sizes = zip(most, self.enlarged(most), shape, strict=False)
        return tuple(low - (high > size) for low, high, size in sizes)

    def crop(self, image: "Pixels") -> "Pixels":
        """The part of `image` that whole low-resolution pixels cover."""
        from srengine.imaging.colour import as_image

        image = as_image(image, self.axes)
        if not all(low_shape := self.shrunk(image.shape)):
            size = "×".join(map(str, image.shape[: self.axes][::-1]))
            raise InputError(
                f"An image of {size} pixels is too small to shrink by {self._text('scale')}."
            )
        return image[tuple(map(slice, self.enlarged(low_shape)))]

    def apply(self, image: "Pixels", index: int = 0) -> "Floats":
        """The low-resolution version of `crop(image)`, as float32 in the same units.

        `index` is the slice's place in its series, which gives each slice its own noise.
        """
        from srengine.imaging.colour import each_channel
        from srengine.imaging.noise import add_noise
        from srengine.imaging.outliers import fill_gaps

        image = fill_gaps(self.crop(image))
        operator = self.acquisition(self.shrunk(image.shape))
        low = each_channel(operator.forward, image, self.axes)
        if not self.noise:
            return low
        if self.noise_kind == "rician" and image.min() < 0:
            raise InputError("Rician noise needs a magnitude image, and this has negative values.")
        seed = self.seed, 0 if self.same_noise else index
        return add_noise(low, self.noise, self.noise_kind, operator, seed)

    def _each_axis(self, value: Any) -> tuple[Any, ...]:
        return value if isinstance(value, tuple) else (value,) * self.axes

    def _text(self, name: str) -> str:
        value = getattr(self, name)
        if name == "scale" and self.axes == 3:  # the ratio of two counts of slices has many digits
            value = tuple(round(each, 4) for each in value)
        text = self.find(name).format(value)
        return (
            f"({text.replace(',', ', ')})" if name != "scale" and isinstance(value, tuple) else text
        )

    def _blur_text(self) -> str:
        profiles = dict.fromkeys(blur.profile for blur in self.blurs)
        if self.axes == 3:  # a box at a ratio of 1 does nothing
            acting = zip(self.scales, self.blurs, strict=True)
            profiles = {
                b.profile: None for s, b in acting if s > 1 or b.profile != "box"
            } or profiles
        names = (p if isinstance(p, str) else f"own {type(p).__name__}" for p in profiles)
        text = f"{' and '.join(names).replace('Kernel', 'kernel')} blur"
        if "gaussian" in profiles:
            text += f" of σ {self._text('sigma')}"
            text += f" and bandwidth {self._text('bandwidth')}" if self.bandwidth else ""
        return text


TRIAL_DEFAULT = Degradation(scale=3, blur="gaussian", noise=0)  # the Proposed paper's
