"""One reconstruction and its score. A task holds numbers alone, so it can be sent anywhere."""

import math
import time
from collections.abc import Hashable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numba.core import event
from xxhash import xxh3_128

from srengine import methods
from srengine.arrays import Pixels
from srengine.compute.parallel import serial_blas, thread_count
from srengine.degradation import Degradation
from srengine.errors import Cancelled, InputError
from srengine.metrics import Region, Scorer
from srengine.parameters import Parameters
from srengine.pipeline.reconstruction import reconstruct
from srengine.study.experiments.fingerprint import Fingerprint
from srengine.system import log
from srengine.system.interrupts import interruptible

REHEARSAL_SIDE = 24

_rehearsed: set[Hashable] = set()


class Mark(NamedTuple):
    """How one method did on one image."""

    psnr: float = math.nan
    ssim: float = math.nan
    seconds: float = math.nan
    threads: int = 0
    fault: str = ""  # why there is no score
    remark: str = ""  # why the score may mislead
    scoring: str = ""  # what exactly was scored
    assumed: str = ""  # what the method was told, or estimated
    recalled: bool = False  # from an earlier run


@dataclass(frozen=True, eq=False)
class Task:
    low: Pixels
    degradation: Degradation
    method: str
    parameters: Mapping[str, Any]
    truth: Pixels
    value_range: tuple[float, float]
    border: int
    region: Region | None
    fingerprint: Fingerprint

    def files(self) -> dict[str, tuple[str, bytes]]:
        """The suffix and the contents of each file that a parameter names."""
        found = {}
        for name, path in self._chosen().files().items():
            with suppress(OSError):  # the method will say so
                found[name] = path.suffix, path.read_bytes()
        return found

    def key(self) -> str:
        """A checksum of everything that the score depends on."""
        arrays = [self.low, self.truth, *([self.region.mask] if self.region else [])]
        layouts = [(array.shape, array.dtype.str) for array in arrays]
        settings = self.degradation, self.method, self.parameters, self.value_range, self.border
        digest = xxh3_128(ascii((settings, layouts, self.fingerprint)).encode())
        files = (contents for _, contents in self.files().values())
        for contents in (*(array.tobytes() for array in arrays), *files):
            digest.update(contents)
        return digest.hexdigest()

    def perform(self) -> Mark:
        try:
            self.rehearse()
            with interruptible(), serial_blas():
                with event.install_recorder("numba:compile") as compilations:
                    image, seconds = self._timed(self.low)
                if compilations.buffer:  # of a kernel that the rehearsal did not reach
                    image, seconds = self._timed(self.low)
                score = Scorer(self.truth, self.value_range, self.border, self.region)(image)
        except Cancelled:
            raise
        except InputError as error:
            return Mark(fault=str(error))
        except MemoryError:
            return Mark(fault="There is not enough memory for an image of this size.")
        except Exception as error:  # a plug-in may fail in any way, and the other images go on
            log.record(error)
            return Mark(fault=f"{self.method} failed with {error!r}.")
        return Mark(*score, seconds, thread_count())

    def rehearse(self) -> None:
        """Run once on a scrap of noise, so that no time includes compiling, loading or training."""
        method = methods.find(self.method)
        switches = tuple(v for v in self.parameters.values() if isinstance(v, bool | str))
        recipe = method.recipe and method.recipe(self.degradation, self._chosen())
        if (kind := (self.method, switches, recipe, self.degradation.optics())) not in _rehearsed:
            scrap = np.random.default_rng(0).random((REHEARSAL_SIDE, REHEARSAL_SIDE), np.float32)
            try:
                with interruptible():
                    self._timed(255 * scrap)
            except Cancelled:
                raise
            except Exception:  # only the real image can tell whether that matters
                pass
            _rehearsed.add(kind)

    def _chosen(self) -> Parameters:
        return methods.find(self.method).defaults.replace(**self.parameters)

    def _timed(self, low: Pixels) -> tuple[Pixels, float]:
        start = time.perf_counter()
        image = reconstruct(low, self.method, self.degradation, **self.parameters)
        return image, time.perf_counter() - start
