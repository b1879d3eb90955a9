"""The three steps that make MCA's dictionaries: 2DPCA, K-SVD and the pseudo-inverse."""

import numpy as np
from scipy import linalg

from srengine.arrays import Floats
from srengine.imaging.resampling import Matrix
from srengine.monitor import announce, check_cancelled
from srengine.patches.lasso import Lasso

BATCH = 40_000


def two_dimensional_pca(matrices: Floats, share: float) -> Floats:
    """Eq. 8–13 on both sides, each keeping `share` of the variance.

    The result maps a flattened matrix A to the flattened Zᵀ A X.
    """

    def right_axes(stack: Floats) -> Floats:
        rows = (stack - stack.mean(axis=0)).reshape(-1, stack.shape[2]).astype(np.float64)
        variances, axes = np.linalg.eigh(rows.T @ rows)  # Eq. 12
        count = np.searchsorted(np.cumsum(variances[::-1]), share * variances.sum()) + 1
        return np.asarray(axes[:, ::-1][:, :count], np.float32)

    return np.asarray(np.kron(right_axes(matrices.mT), right_axes(matrices)), np.float32)


def ksvd(signals: Floats, count: int, penalty: float, rounds: int) -> Floats:
    """Atoms for `signals` of unit length (Aharon, Elad and Bruckstein, 2006)."""
    random = np.random.default_rng(0)
    atoms = signals[random.choice(len(signals), count, replace=False)]
    for done in range(rounds):
        announce("Training by K-SVD", done / rounds)
        batch = signals[random.permutation(len(signals))[:BATCH]]
        update_atoms(atoms, batch, Lasso(atoms).code_all(batch, penalty))
    return atoms


def update_atoms(atoms: Floats, signals: Floats, codes: Matrix) -> None:
    """Replace each atom in turn by the first singular vector of what it alone must explain."""
    residuals, by_atom = signals - codes @ atoms, codes.tocsc()
    for k in np.flatnonzero(np.diff(by_atom.indptr)):
        check_cancelled()
        entries = slice(*by_atom.indptr[k : k + 2])
        users, weights = by_atom.indices[entries], by_atom.data[entries]
        unexplained = residuals[users] + np.outer(weights, atoms[k])
        for _ in range(2):  # the power iteration starts close to its answer
            atom = weights @ unexplained
            atoms[k] = atom / np.linalg.norm(atom)
            weights = unexplained @ atoms[k]
        residuals[users] = unexplained - np.outer(weights, atoms[k])


def regress(codes: Matrix, targets: Floats, ridge: float = 1e-3) -> Floats:
    """Eq. 16, with a small ridge for the atoms that few patches use."""
    gram = (codes.T @ codes).toarray().astype(np.float64)
    gram += ridge * gram.diagonal().mean() * np.eye(len(gram))
    return np.asarray(linalg.solve(gram, codes.T @ targets, assume_a="pos"), np.float32)
