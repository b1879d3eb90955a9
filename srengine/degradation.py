"""How a low-resolution image came about: Y = DBX + noise."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from srengine.errors import InputError
from srengine.parameters import Parameters, parameter

if TYPE_CHECKING:  # `--help` describes these fields, and must not wait for NumPy
    from srengine.arrays import Floats, Pixels


@dataclass(frozen=True)
class Degradation(Parameters):
    """`Degradation(scale=2)` alone suits a scan whose blur and noise nobody knows.

    Its blur is the mildest, because assuming too much blur causes ringing, while assuming too
    little only leaves some sharpness unrecovered.
    """

    scale: int = parameter(2, "Scale", "Enlargement along each axis.", choices=(2, 3, 4))
    blur: str = parameter(
        "box",
        "Blur",
        "box averages each low-resolution pixel's area, gaussian is a soft point spread, bicubic "
        "is MATLAB's antialiased imresize, and kspace truncates the spectrum as MRI does.",
        choices=("gaussian", "bicubic", "box", "kspace"),
    )
    sigma: float = parameter(
        1.6,
        "Blur width",
        "Standard deviation of the Gaussian, in high-resolution pixels.",
        bounds=(0.3, 4.0),
        symbol="σ",
        only_if=("blur", "gaussian"),
    )
    noise: float | None = parameter(
        None,
        "Noise",
        "Standard deviation of white noise, in the image's units. With auto, none is added and "
        "the methods estimate what is there.",
        bounds=(0.0, 1e9),
    )
    seed: int = parameter(0, "Seed", "Chooses the random noise.", bounds=(0, 999_999))

    def __str__(self) -> str:
        width = f" of σ {self.sigma:g}" if self.blur == "gaussian" else ""
        noise = f"noise {self.noise:g} (seed {self.seed})" if self.noise else "no noise added"
        return f"×{self.scale}, {self.blur} blur{width}, {noise}"

    @property
    def unknown(self) -> bool:
        """Whether blur and noise are both left to the defaults."""
        return self.blur == "box" and self.noise is None

    def optics(self) -> tuple[tuple[str, int | str | float], ...]:
        """The settings that define blur and decimation."""
        width = [("sigma", self.sigma)] if self.blur == "gaussian" else []
        return (("scale", self.scale), ("blur", self.blur), *width)

    def crop(self, image: "Pixels") -> "Pixels":
        """The part of `image` that whole low-resolution pixels cover."""
        from srengine.imaging.colour import as_image

        image = as_image(image)
        rows, columns = (size - size % self.scale for size in image.shape[:2])
        if not (rows and columns):
            raise InputError(
                f"An image of {image.shape[1]}×{image.shape[0]} pixels is too small "
                f"to shrink by {self.scale}."
            )
        return image[:rows, :columns]

    def apply(self, image: "Pixels") -> "Floats":
        """The low-resolution version of `crop(image)`, as float32 in the same units."""
        import numpy as np

        from srengine.imaging.acquisition import acquisition
        from srengine.imaging.colour import each_channel
        from srengine.imaging.outliers import fill_gaps

        image = fill_gaps(self.crop(image))
        shape = (image.shape[0] // self.scale, image.shape[1] // self.scale)
        low = each_channel(acquisition(shape, self.scale, self.blur, self.sigma).forward, image)
        if self.noise:
            low += self.noise * np.random.default_rng(self.seed).standard_normal(low.shape)
        return low


TRIAL_DEFAULT = Degradation(scale=3, blur="gaussian", noise=0)  # the Proposed paper's
