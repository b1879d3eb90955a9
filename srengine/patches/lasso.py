"""Sparse coding over a redundant dictionary."""

import numpy as np
from scipy import sparse

from srengine.arrays import Floats, Indices
from srengine.compute.matmul import multiply
from srengine.compute.parallel import spans, spread
from srengine.compute.simd import RUN, STRIP, TAG_BITS, aligned, kernel, load_run, store, tag
from srengine.imaging.resampling import Doubles, Matrix
from srengine.patches.grid import lengths

BATCH = 48  # signals whose correlations with all atoms fit in the cache together
SLACK = 1.001  # how far a correlation may exceed the penalty at the end


class Lasso:
    """Solves min ½‖Dw − y‖² + λ‖w‖₁ exactly, by feature-sign search (Lee et al., NIPS 2006).

    `atoms` has one atom in each row, and their number is a multiple of 2·RUN.
    """

    def __init__(self, atoms: Floats) -> None:
        if len(atoms) % (2 * RUN):
            raise ValueError(f"the number of atoms must be a multiple of {2 * RUN}")
        # Rows of a power of two would all fall on the same few lines of the cache.
        self._columns = aligned((len(atoms) + STRIP) * atoms.shape[1]).reshape(atoms.shape[1], -1)
        self._columns[:] = np.pad(atoms.T, ((0, 0), (0, STRIP)))
        self._gram = np.matmul(atoms, atoms.T, aligned(len(atoms) ** 2).reshape(len(atoms), -1))
        self._longest = lengths(atoms).max()

    def code(self, signals: Floats, penalty: float) -> Matrix:
        """The weights w of each row of `signals`."""
        # No atom can correlate enough with a signal this faint, as in a scan's background.
        strong = lengths(signals)[:, 0] * self._longest > penalty
        weights, atoms, starts = _code(signals[strong], self._columns, self._gram, penalty)
        parts = weights, atoms, starts[np.r_[0, np.cumsum(strong)]]
        return sparse.csr_array(parts, shape=(len(signals), len(self._gram)))

    def code_all(self, signals: Floats, penalty: float) -> Matrix:
        """`code`, on all cores."""
        codes = spread(lambda span: self.code(signals[span], penalty), spans(len(signals), 1024))
        return sparse.csr_array(sparse.vstack(codes, format="csr"))


@kernel
def _code(
    signals: Floats, columns: Floats, gram: Floats, penalty: float
) -> tuple[Floats, Indices, Indices]:
    most = min(len(columns), len(gram))
    weights = np.empty(len(signals) * most, np.float32)
    atoms = np.empty(len(signals) * most, np.int32)
    starts = np.zeros(len(signals) + 1, np.int32)
    factor, work = np.empty((most, most)), np.empty((3, most))
    lanes = np.empty(RUN, np.float32)
    for first in range(0, len(signals), BATCH):
        correlations = multiply(signals[first : first + BATCH], columns)
        for i in range(len(correlations)):
            at = starts[first + i]
            used = _search(
                correlations[i], gram, penalty, atoms[at:], weights[at:], factor, work, lanes
            )
            starts[first + i + 1] = at + used
    return weights[: starts[-1]], atoms[: starts[-1]], starts


@kernel
def _search(
    correlation: Floats,
    gram: Floats,
    penalty: float,
    atoms: Indices,
    weights: Floats,
    factor: Doubles,
    work: Doubles,
    lanes: Floats,
) -> int:
    """Fill `atoms` and `weights` for one signal, and return how many there are."""
    signs, halfway, optimum = work[0], work[1], work[2]
    used = 0
    for _ in range(4 * len(factor)):
        atom = _most_correlated(correlation, gram, atoms, weights, used, lanes)
        left = correlation[atom]
        for a in range(used):
            left -= gram[atoms[a], atom] * weights[a]
        if abs(left) <= penalty * SLACK or used == len(factor):
            break
        atoms[used], weights[used], signs[used] = atom, 0, np.sign(left)
        changed, used = used, used + 1
        while True:
            # The optimum for these atoms and signs, by a Cholesky factor that is kept up to date.
            for a in range(changed, used):
                for b in range(a + 1):
                    rest = np.float64(gram[atoms[b], atoms[a]])
                    for c in range(b):
                        rest -= factor[a, c] * factor[b, c]
                    factor[a, b] = rest * factor[b, b] if b < a else 1 / np.sqrt(max(rest, 1e-7))
                rest = correlation[atoms[a]] - penalty * signs[a]
                for b in range(a):
                    rest -= factor[a, b] * halfway[b]
                halfway[a] = rest * factor[a, a]
            step, changed = 1.0, used
            for a in range(used - 1, -1, -1):
                rest = halfway[a]
                for b in range(a + 1, used):
                    rest -= factor[b, a] * optimum[b]
                optimum[a] = rest * factor[a, a]
                if optimum[a] * signs[a] < 0 and weights[a] / (weights[a] - optimum[a]) < step:
                    step, changed = weights[a] / (weights[a] - optimum[a]), a
            # Go there, but only until a weight reaches zero; that atom leaves.
            for a in range(used):
                weights[a] += step * (optimum[a] - weights[a])
            if changed == used:
                break
            used -= 1
            for a in range(changed, used):
                atoms[a], weights[a], signs[a] = atoms[a + 1], weights[a + 1], signs[a + 1]
    return used


@kernel
def _most_correlated(
    correlation: Floats, gram: Floats, atoms: Indices, weights: Floats, used: int, lanes: Floats
) -> int:
    """The atom that best explains what the used ones leave of the signal."""
    best = load_run(correlation, 0) * 0
    for first in range(0, len(gram), 2 * RUN):  # two vectors at once share each atom's look-up
        left, right = load_run(correlation, first), load_run(correlation, first + RUN)
        for a in range(used):
            left -= load_run(gram, atoms[a] * len(gram) + first) * weights[a]
            right -= load_run(gram, atoms[a] * len(gram) + first + RUN) * weights[a]
        best = max(best, tag(left * left + 1e-20, first // RUN))
        best = max(best, tag(right * right + 1e-20, first // RUN + 1))
    store(lanes, 0, best)
    words = lanes.view(np.int32)  # positive floats are ordered as their bits are
    winner = np.int64(0)
    for lane in range(RUN):
        winner = max(winner, np.int64(words[lane]) * RUN + lane)
    return int(winner % (RUN << TAG_BITS))
