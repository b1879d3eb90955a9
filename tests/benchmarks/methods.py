"""Time and memory of each method, beside one pass of scikit-image's non-local means."""

import multiprocessing
import resource
import timeit

import numpy as np
from skimage import data
from skimage.restoration import denoise_nl_means

import srengine
from srengine.io import SAMPLES
from srengine.methods import METHODS

DEGRADATION = srengine.Degradation(scale=3, blur="gaussian", noise=0)


def photograph():
    return srengine.read(SAMPLES["Photograph"])[0].pixels[0][..., 1]


def peak_memory():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20  # as Linux counts it


def median_seconds(call, repeat):
    return float(np.median(timeit.repeat(call, number=1, repeat=repeat)))


def measure(method):
    """Seconds at 512² and 2048², and the peak memory of this process in GiB."""
    small, large = (DEGRADATION.apply(np.tile(photograph(), (n, n))) for n in (1, 4))
    srengine.reconstruct(small, method, DEGRADATION)
    return (
        median_seconds(lambda: srengine.reconstruct(small, method, DEGRADATION), repeat=5),
        median_seconds(lambda: srengine.reconstruct(large, method, DEGRADATION), repeat=1),
        peak_memory(),
    )


def measure_radiograph():
    """Seconds and peak GiB for Proposed on 3,000×2,500 pixels, which it enlarges in tiles."""
    low = np.tile(photograph(), (6, 5))[:3000, :2500]
    seconds = median_seconds(lambda: srengine.reconstruct(low, "amdl", srengine.Degradation()), 1)
    return seconds, peak_memory()


if __name__ == "__main__":
    camera = data.camera().astype(np.float32)
    yardstick = median_seconds(lambda: denoise_nl_means(camera, 7, 11, h=10), repeat=3)
    print(f"Non-local means: {yardstick:.2f} s\n")
    print(
        "| Method | 512² | Ratio | 2048² | Per pixel, against 512² | Memory |\n" + "|---" * 6 + "|"
    )
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as fresh:
        for name, method in METHODS.items():
            if method.run:
                small, large, memory = fresh.apply(measure, [name])
                times = f"{small:.2f} s | {small / yardstick:.2f} | {large:.1f} s"
                times += f" | {large / small / 16:.2f}"
                print(f"| {method.title} | {times} | {memory:.2f} GiB |", flush=True)
        print("\n3,000×2,500 by 2: {:.0f} s, {:.1f} GiB".format(*fresh.apply(measure_radiograph)))
