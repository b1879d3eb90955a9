import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from srengine.patches.lasso import Lasso


@given(
    st.integers(0, 99), st.sampled_from([64, 192, 1024]), st.integers(20, 100), st.floats(0.03, 0.5)
)
def test_lasso_meets_its_optimality_conditions(seed, count, length, penalty):
    random = np.random.default_rng(seed)
    # A shared component makes the atoms coherent, as learned ones are, so that some must leave.
    atoms, signals = (
        np.cumsum(random.standard_normal((n, length), np.float32), axis=1) for n in (count, 140)
    )
    for vectors in (atoms, signals):
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    weights = Lasso(atoms).code(signals, penalty).toarray()
    correlations = (signals - weights @ atoms) @ atoms.T
    used = weights != 0
    assert used.any()
    assert np.abs(correlations).max() <= penalty * 1.003
    assert np.allclose(correlations[used], penalty * np.sign(weights[used]), atol=1e-5)


def test_lasso_on_orthonormal_atoms_is_soft_thresholding(random):
    signals = random.standard_normal((5, 64), np.float32)
    signals[[0, 3]] /= 100  # too faint to be coded
    weights = Lasso(np.eye(64, dtype=np.float32)).code(signals, 0.5).toarray()
    assert np.allclose(weights, np.sign(signals) * np.maximum(abs(signals) - 0.5, 0), atol=1e-3)
