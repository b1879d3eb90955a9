"""Single-image super-resolution for MRI, CT and photographs: arrays in, arrays out."""

import lazy_loader

__version__ = "0.1.0"

# The stub lists the interface. It loads on first use, so that `--help` does not wait for Numba.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
