import json

import numpy as np
import pytest
from scipy.cluster.vq import kmeans2
from scipy.spatial.distance import cdist

from srengine import InputError
from srengine.learning import clustered, store
from srengine.learning.clustered import Clusters, Samples, SubDictionaries
from srengine.learning.kmeans import kmeans
from srengine.patches.grid import PatchGrid, extract, high_pass
from srengine.study import shipped


@pytest.fixture(scope="module")
def clusters(brain):
    return clustered.cluster(clustered.sample([brain], 6, 10_000), 8, rounds=4)


def test_kmeans_equals_scipys(random):
    points = random.standard_normal((5000, 6), np.float32)
    centres, labels = kmeans(points, points[:7], rounds=3)
    expected_centres, expected_labels = kmeans2(points, points[:7], iter=3, minit="matrix")
    assert np.allclose(centres, expected_centres, atol=1e-2)
    assert np.mean(labels == expected_labels) > 0.998


def test_bases_are_the_orthonormal_principal_axes(clusters):
    bases = SubDictionaries.learn(clusters).bases
    assert np.allclose(bases @ bases.transpose(0, 2, 1), np.eye(36), atol=1e-5)
    for k in range(8):
        axes = np.linalg.svd(clusters.patches[clusters.labels == k], full_matrices=False).Vh
        assert np.allclose(abs(np.sum(bases[k, 1:4] * axes[:3], axis=1)), 1, atol=1e-3)


@pytest.mark.parametrize("sparsity", [0.5, 3, 20])
def test_rank_minimises_equation_17(clusters, sparsity):
    learned = SubDictionaries.learn(clusters, sparsity)
    patches = clusters.patches[clusters.labels == 0].astype(float)

    def cost(rank):
        codes = patches @ learned.bases[0, :rank].T
        return (
            np.sum((patches - codes @ learned.bases[0, :rank]) ** 2) + sparsity * abs(codes).sum()
        )

    assert learned.ranks[0] == min(range(2, 37), key=cost)


def test_selection_takes_the_nearest_centre_or_the_smooth_class(clusters, brain):
    grid = PatchGrid(brain.shape, 6, 2)
    edges = extract(high_pass(brain), grid.origins, 6)
    norms = np.linalg.norm(edges, axis=1)
    nearest = cdist(edges / np.maximum(norms, 1e-9)[:, None], clusters.centres).argmin(axis=1)
    expected = np.where(norms / 6 > clustered.LEAST_TO_CLASSIFY, nearest, 8)
    assert np.mean(SubDictionaries.learn(clusters).select(brain, grid) == expected) > 0.999


def test_only_patches_within_a_share_of_the_radius_are_admitted():
    def samples(*places):
        column = np.array(places, np.float32)[:, None]
        return Samples(column, column)

    own = samples(-2, 2, 99, 101)
    before = Clusters(np.float32([[0], [100]]), np.int32([0, 0, 1, 1]), own.patches)
    after = clustered.admit(before, own, samples(0.75, 1.25, 100.25, 100.75), share=0.5)
    assert after.patches[4:, 0].tolist() == [0.75, 100.25]
    assert after.labels[4:].tolist() == [0, 1]


def test_exactly_the_default_dictionaries_ship_within_the_size_limit():
    assert {r.file_name for r in shipped.recipes()} == {p.name for p in store.SHIPPED.iterdir()}
    assert sum(p.stat().st_size for p in store.SHIPPED.parent.rglob("*.*")) < 25e6


def counting_recipe(calls, size):
    def train(images):
        calls.append(len(images))
        return {"atoms": np.arange(size)}

    return store.Recipe("trial", (("size", size),), train)


def test_a_missing_dictionary_is_trained_once_and_cached_on_disk():
    calls = []
    for _ in range(2):
        store._standard.cache_clear()
        assert store.fetch(counting_recipe(calls, 3))["atoms"].tolist() == [0, 1, 2]
    assert len(calls) == 1


def test_a_dictionary_that_does_not_fit_is_refused(tmp_path):
    path = tmp_path / "mine.npz"
    path.write_bytes(counting_recipe([], 3).build([]))
    with pytest.raises(InputError, match="trained for size 3, not 4"):
        store.fetch(counting_recipe([], 4), str(path))
    np.savez(path, header=json.dumps({"format": 2, "kind": "trial", "settings": {}}))
    with pytest.raises(InputError, match="newer"):
        store.fetch(counting_recipe([], 4), str(path))
    np.savez(path, header=np.array([{}], object))
    with pytest.raises(InputError, match="not a dictionary file"):
        store.fetch(counting_recipe([], 4), str(path))
