"""An estimate of white noise, after Ponomarenko et al. (2007)."""

import numpy as np
from scipy import fft

from srengine.arrays import Floats
from srengine.patches.grid import PatchGrid, extract
from srengine.reuse import reusable

BLOCK = 8


@reusable
def estimate_noise(image: Floats) -> float:
    """The deviation of the highest frequencies in the blocks that have the least structure.

    Real noise is seldom white and is weakest up there, so this errs toward too little.
    """
    stride = max(2, round(image.size**0.5 / 150))
    blocks = extract(image, PatchGrid(image.shape, BLOCK, stride).origins, BLOCK)
    # A background that is clipped or masked says nothing about the noise.
    blocks = blocks[np.mean((blocks == image.min()) | (blocks == image.max()), axis=1) < 0.1]
    if len(blocks) < 50:
        return 0.0
    power = np.square(fft.dctn(blocks.reshape(-1, BLOCK, BLOCK), axes=(1, 2), norm="ortho"))
    frequency = np.add.outer(np.arange(BLOCK), np.arange(BLOCK))
    structure = power[:, (frequency > 0) & (frequency < 9)].sum(axis=1)
    calmest = power[np.argsort(structure)[: max(len(blocks) // 20, 25)]]
    return float(np.sqrt(np.median(calmest[:, frequency >= 9].mean(axis=0))))
