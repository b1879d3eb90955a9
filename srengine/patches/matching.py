"""Exhaustive search for similar patches."""

from itertools import product
from typing import Any, NamedTuple

import numpy as np

from srengine.arrays import Floats, Indices
from srengine.compute.parallel import by_rows, spans, spread
from srengine.compute.simd import RUN, TAG_BITS, aligned, kernel, load_run, store, tag
from srengine.patches.grid import PatchGrid
from srengine.reuse import reusable

LARGEST_RADIUS = 31  # the number of a shift must fit in TAG_BITS
FAR = 1e30


class Matches(NamedTuple):
    """For each patch of a grid, its most similar patches, best first."""

    origins: Indices
    errors: Floats  # mean squared differences

    def weights(self, tolerance: float) -> Floats:
        return by_rows(lambda errors: weigh(errors, tolerance), self.errors)

    def best(self, count: int) -> "Matches":
        return Matches(np.ascontiguousarray(self.origins[:, :count]), self.errors[:, :count])


def weigh(errors: Floats, tolerance: float) -> Floats:
    """exp(−error / tolerance), scaled to add up to one for each patch."""
    weights = errors[:, :1] - errors
    weights *= np.float32(1 / tolerance)
    np.exp(weights.clip(-30, 30, out=weights), out=weights)  # denormal numbers are very slow
    weights *= 1 / (weights @ np.ones(weights.shape[1], np.float32))[:, None]
    return weights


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

    def search(piece: tuple[slice, int]) -> None:
        rows, first = piece
        lanes = np.minimum(np.arange(first, first + RUN), len(grid.columns) - 1)
        _search(
            image, grid.rows[rows], grid.columns[lanes],
            searched, centre_rows[rows], centre_columns[lanes],
            grid.size, radius, source is None, brightness, first, origins[rows], errors[rows],
        )  # fmt: skip

    spread(search, product(spans(len(grid.rows), 64), range(0, len(grid.columns), RUN)))
    return Matches(origins.reshape(-1, count), errors.reshape(-1, count))


@kernel
def _table(image: Floats, top: int, height: int, lefts: Indices, width: int) -> Floats:
    """The pixels around RUN columns of patches as [row, column, patch], so that one vector holds
    the same pixel of RUN patches."""
    table = aligned(height * width * RUN).reshape(height, width, RUN)
    columns = np.empty(width * RUN, np.uint32)
    for x in range(width):
        for lane in range(RUN):
            columns[x * RUN + lane] = min(max(lefts[lane] + x, 0), image.shape[1] - 1)
    for y in range(height):
        line, row = image[min(max(top + y, 0), len(image) - 1)], table[y].ravel()
        for i in range(len(columns)):
            row[i] = line[columns[i]]
    return table


@kernel
def _moments(table: Floats, size: int) -> tuple[Floats, Floats]:
    """The mean of the patch at each place of a table, and its summed squares about that."""
    height, width = table.shape[0], table.shape[1]
    means, squares = aligned(table.size), aligned(table.size)
    zero = load_run(table, 0) * 0
    for at in range(0, table.size, RUN):
        store(means, at, zero)
        store(squares, at, zero)
    for step, rows in ((RUN, height), (width * RUN, height - size + 1)):  # along rows, then down
        values = table.ravel() if step == RUN else means
        for y in range(rows):
            for at in range(y * width * RUN, (y * width + width - size + 1) * RUN, RUN):
                mean, within, between = zero, zero, zero
                for k in range(size):
                    mean += load_run(values, at + k * step)
                    within += load_run(squares, at + k * step)
                mean = mean * (1 / size)
                for k in range(size):
                    deviation = load_run(values, at + k * step) - mean
                    between += deviation * deviation
                store(means, at, mean)
                store(squares, at, within + between * (1 if step == RUN else size))
    return means, squares


@kernel
def _search(
    image: Floats,
    rows: Indices,
    columns: Indices,
    searched: Floats,
    centre_rows: Indices,
    centre_columns: Indices,
    size: int,
    radius: int,
    skip_centre: bool,
    brightness: float,
    first: int,
    origins: Indices,
    errors: Floats,
) -> None:
    """With a′ = a − ā, ‖a − b‖² = ‖a′‖² + ‖b′‖² − 2a′·b + n(ā − b̄)²: one product a pixel."""
    shifts, count, length = 2 * radius + 1, origins.shape[2], size * size
    side, top = size + shifts + 1, centre_rows[0] - radius  # shifts are tried three at a time
    height = centre_rows[-1] + size + radius - top
    own = _table(image, rows[0], rows[-1] - rows[0] + size, columns, size)
    others = _table(searched, top, height, centre_columns - np.int32(radius), side)
    own_means, own_squares = _moments(own, size)
    means, squares = _moments(others, size)

    floors = np.full((2, side, RUN), FAR, np.float32)  # they rule out shifts
    for dx in range(shifts):
        for lane in range(RUN):
            if 0 <= centre_columns[lane] + dx - radius <= searched.shape[1] - size:
                floors[0, dx, lane] = 1e-12
                floors[1, dx, lane] = FAR if skip_centre and dx == radius else 1e-12
    offsets = np.empty(shifts * shifts, np.int32)
    for shift in range(len(offsets)):
        offsets[shift] = (shift // shifts - radius) * searched.shape[1] + shift % shifts - radius
    best, patch = aligned(count * RUN), aligned(length * RUN)
    words = best.view(np.int32)
    mean = square = rounding = zero = load_run(own, 0) * 0

    def entry(product: Any, at: int, dy: int, dx: int) -> Any:
        """With the shift in its lowest bits, an error is sorted in without a branch."""
        other = load_run(means, at)
        error = product - rounding * other + square + load_run(squares, at)
        error += (mean - other) * (mean - other) * (length * brightness)
        floor = load_run(floors, ((dy == radius) * side + dx) * RUN)
        return tag(max(error, floor), dy * shifts + dx)

    for i in range(len(rows)):
        here = (rows[i] - rows[0]) * size * RUN
        mean, square, rounding = load_run(own_means, here), load_run(own_squares, here), zero
        for j in range(0, length * RUN, RUN):
            store(patch, j, (mean - load_run(own, here + j)) * 2)
            rounding += load_run(patch, j)  # zero in theory, but a bright patch magnifies it
        for slot in range(count):
            store(best, slot * RUN, zero + FAR)

        for dy in range(shifts):
            if not 0 <= centre_rows[i] + dy - radius <= len(searched) - size:
                continue
            for dx in range(0, shifts, 3):
                at = ((centre_rows[i] - centre_rows[0] + dy) * side + dx) * RUN
                a, b, c = zero, zero, zero
                for y in range(size):
                    there = at + y * side * RUN
                    left, middle = load_run(others, there), load_run(others, there + RUN)
                    for x in range(size):
                        pixel = load_run(patch, (y * size + x) * RUN)
                        right = load_run(others, there + (x + 2) * RUN)
                        a, b, c = a + pixel * left, b + pixel * middle, c + pixel * right
                        left, middle = middle, right
                a = entry(a, at, dy, dx)
                b = entry(b, at + RUN, dy, dx + 1)
                c = entry(c, at + 2 * RUN, dy, dx + 2)
                for slot in range(0, count * RUN, RUN):
                    held = load_run(best, slot)
                    held, a = min(held, a), max(held, a)
                    held, b = min(held, b), max(held, b)
                    held, c = min(held, c), max(held, c)
                    store(best, slot, held)

        for lane in range(min(RUN, origins.shape[1] - first)):
            for slot in range(count):
                origin = centre_rows[i] * searched.shape[1] + centre_columns[lane]
                if best[slot * RUN + lane] < FAR / 2:
                    origin += offsets[words[slot * RUN + lane] & (2**TAG_BITS - 1)]
                origins[i, first + lane, slot] = origin
                errors[i, first + lane, slot] = best[slot * RUN + lane] / length
