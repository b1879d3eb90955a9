"""Exhaustive search for similar patches."""

from typing import NamedTuple

import numpy as np

from srengine.arrays import Floats, Indices
from srengine.parallel import by_rows, spans, spread
from srengine.patches import PatchGrid
from srengine.reuse import reusable
from srengine.simd import RUN, TAG_BITS, kernel, load_run, store, tag

LARGEST_RADIUS = 31  # the number of a shift must fit in TAG_BITS
FAR = 1e30


class Matches(NamedTuple):
    """For each patch of a grid, its most similar patches, best first."""

    origins: Indices
    errors: Floats  # mean squared differences

    def weights(self, tolerance: float) -> Floats:
        """exp(−error / tolerance), scaled to add up to one for each patch."""

        def weigh(errors: Floats) -> Floats:
            excess = (errors[:, :1] - errors) / np.float32(tolerance)
            weights: Floats = np.exp(np.clip(excess, -30, 30))  # denormal numbers are very slow
            weights /= (weights @ np.ones(weights.shape[1], np.float32))[:, None]
            return weights

        return by_rows(weigh, self.errors)

    def best(self, count: int) -> "Matches":
        return Matches(*(by_rows(lambda rows: rows[:, :count], part) for part in self))


@reusable
def match(
    image: Floats,
    grid: PatchGrid,
    *,
    count: int,
    radius: int,
    source: Floats | None = None,
    brightness: float = 1.0,
) -> Matches:
    """Find for each patch the `count` nearest within `radius` pixels of its place.

    The search is in `source`, which covers the same field at any size, or else among the image's
    other patches. A difference of means counts `brightness` times. Where there are too few
    candidates, the patch at the place itself fills up, with a huge error.
    """
    searched = image if source is None else source
    centre_rows, centre_columns = (
        np.clip(
            np.rint((starts + grid.size / 2) * new / old - grid.size / 2), 0, new - grid.size
        ).astype(np.int32)
        for starts, old, new in zip(
            (grid.rows, grid.columns), grid.shape, searched.shape, strict=True
        )
    )
    shape = (len(grid.rows), len(grid.columns), count)
    origins, errors = np.empty(shape, np.int32), np.empty(shape, np.float32)

    def search(rows: slice) -> None:
        for first in range(0, len(grid.columns), RUN):
            lanes = np.minimum(np.arange(first, first + RUN), len(grid.columns) - 1)
            own = _table(image, grid.rows[rows], grid.columns[lanes], grid.size, 0)
            others = _table(searched, centre_rows[rows], centre_columns[lanes], grid.size, radius)
            _search(
                own, others, grid.rows[rows], centre_rows[rows], centre_columns[lanes],
                searched.shape, source is None, 1.0 - brightness, first,
                origins[rows], errors[rows],
            )  # fmt: skip

    spread(search, spans(len(grid.rows), 32))
    return Matches(origins.reshape(-1, count), errors.reshape(-1, count))


@kernel
def _aligned(length: int) -> Floats:
    """An empty array that starts on a cache line, where loads are twice as fast."""
    spare = np.empty(length + 16, np.float32)
    start = np.intp(spare.ctypes.data) % 64 // 4
    return spare[16 - start : 16 - start + length]


@kernel
def _table(image: Floats, rows: Indices, columns: Indices, size: int, radius: int) -> Floats:
    """The pixels around RUN columns of patches as [row, column, patch], so that one vector holds
    the same pixel of RUN patches."""
    height, side = rows[-1] - rows[0] + size + 2 * radius, size + 2 * radius
    table = _aligned(height * side * RUN).reshape(height, side, RUN)
    for y in range(height):
        line = image[min(max(rows[0] - radius + y, 0), image.shape[0] - 1)]
        for x in range(side):
            for lane in range(RUN):
                table[y, x, lane] = line[min(max(columns[lane] - radius + x, 0), len(line) - 1)]
    return table


@kernel
def _search(
    own: Floats,
    others: Floats,
    rows: Indices,
    centre_rows: Indices,
    centre_columns: Indices,
    shape: tuple[int, int],
    skip_centre: bool,
    mean_share: float,
    first: int,
    origins: Indices,
    errors: Floats,
) -> None:
    size, side, count = own.shape[1], others.shape[1], origins.shape[2]
    radius = (side - size) // 2
    shifts = 2 * radius + 1
    floor = np.empty((shifts, RUN), np.float32)  # rules out the shifts that leave the image
    for dx in range(shifts):
        for lane in range(RUN):
            inside = 0 <= centre_columns[lane] + dx - radius <= shape[1] - size
            floor[dx, lane] = 1e-12 if inside else FAR
    best = _aligned(count * RUN)
    words = best.view(np.int32)
    zero = load_run(floor, 0) * 0
    for i in range(len(rows)):
        for slot in range(count):
            store(best, slot * RUN, zero + FAR)
        for dy in range(shifts):
            if not 0 <= centre_rows[i] + dy - radius <= shape[0] - size:
                continue
            for dx in range(shifts):
                if skip_centre and dy == radius and dx == radius:
                    continue
                squares, sums = zero, zero
                for y in range(size):
                    here = (rows[i] - rows[0] + y) * size * RUN
                    there = ((centre_rows[i] - centre_rows[0] + dy + y) * side + dx) * RUN
                    row_squares, row_sums = zero, zero
                    for x in range(0, size * RUN, RUN):
                        difference = load_run(own, here + x) - load_run(others, there + x)
                        row_squares += difference * difference
                        row_sums += difference
                    squares += row_squares
                    sums += row_sums
                error = max(
                    squares - sums * sums * (mean_share / size**2), load_run(floor, dx * RUN)
                )
                # With the shift in its lowest bits, an error is sorted in without a branch.
                entry = tag(error, dy * shifts + dx)
                for slot in range(count):
                    held = load_run(best, slot * RUN)
                    store(best, slot * RUN, min(held, entry))
                    entry = max(held, entry)
        for lane in range(min(RUN, origins.shape[1] - first)):
            for slot in range(count):
                origin = centre_rows[i] * shape[1] + centre_columns[lane]
                if best[slot * RUN + lane] < FAR / 2:
                    dy, dx = divmod(words[slot * RUN + lane] & (2**TAG_BITS - 1), shifts)
                    origin += (dy - radius) * shape[1] + dx - radius
                origins[i, first + lane, slot] = origin
                errors[i, first + lane, slot] = best[slot * RUN + lane] / size**2
