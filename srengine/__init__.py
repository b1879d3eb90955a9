"""Single-image super-resolution for MRI, CT and photographs: arrays in, arrays out."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from srengine.degradation import Degradation
    from srengine.errors import InputError
    from srengine.imaging.blur import MTF, Kernel
    from srengine.io import read
    from srengine.metrics import Scorer
    from srengine.pipeline.reconstruction import reconstruct, steps
    from srengine.study.estimation import estimate

__all__ = [
    "MTF",
    "Degradation",
    "InputError",
    "Kernel",
    "Scorer",
    "estimate",
    "read",
    "reconstruct",
    "steps",
]
__version__ = "0.1.0"

_HOMES = {
    "Degradation": "degradation",
    "InputError": "errors",
    "Kernel": "imaging.blur",
    "MTF": "imaging.blur",
    "estimate": "study.estimation",
    "Scorer": "metrics",
    "read": "io",
    "reconstruct": "pipeline.reconstruction",
    "steps": "pipeline.reconstruction",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `--help` and the window do not wait for Numba and SciPy."""
    if name not in _HOMES:
        raise AttributeError(f"module 'srengine' has no attribute {name!r}")
    return getattr(import_module(f"srengine.{_HOMES[name]}"), name)
