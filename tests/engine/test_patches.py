import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view

from srengine.compute.matmul import multiply
from srengine.patches.grid import PatchGrid, blend, extract, flatten, scatter
from srengine.patches.matching import match

grids = st.builds(
    PatchGrid,
    st.tuples(st.integers(12, 30), st.integers(12, 80)),
    size=st.integers(3, 8),
    stride=st.integers(1, 3),
    phase=st.integers(0, 3),
    band_patches=st.just(50),
)


def noise(shape, seed=0):
    return 255 * np.random.default_rng(seed).random(shape, np.float32)


def naive_patches(image, origins, size):
    rows, columns = np.divmod(origins, image.shape[1])
    return sliding_window_view(image, (size, size))[rows, columns].reshape(*origins.shape, -1)


@given(grids)
def test_extract_reads_the_patches(grid):
    image = noise(grid.shape)
    expected = naive_patches(image, grid.origins, grid.size)
    assert np.array_equal(extract(image, grid.origins, grid.size), expected)


@given(grids)
def test_averaging_an_images_own_patches_gives_it_back(grid):
    image = noise(grid.shape)

    def add(band, sums, start):
        origins = grid.origins[band]
        scatter(sums, start, grid.width, origins, extract(image, origins, grid.size), grid.window)

    assert np.allclose(grid.average(add), image, atol=1e-3)
    *_, (share, gradual) = grid.average_gradually(add, np.zeros_like(image))
    assert share == 1
    assert np.array_equal(gradual, grid.average(add))


@given(grids)
def test_blend_is_a_weighted_sum(grid):
    image = noise(grid.shape)
    origins = np.random.default_rng(0).choice(grid.origins, (9, 5))
    weights = noise((9, 5)) / 255
    expected = np.einsum("ik,ikj->ij", weights, naive_patches(image, origins, grid.size))
    assert np.allclose(blend(flatten(image), grid.width, origins, weights, grid.size), expected)


@given(grids, st.integers(2, 6), st.sampled_from([0.0, 1.0]), st.booleans())
def test_match_equals_a_naive_search(grid, radius, brightness, elsewhere):
    image, size = noise(grid.shape), grid.size
    source = noise([n * 5 // 6 for n in grid.shape], seed=1) if elsewhere else None
    searched = source if elsewhere else image
    found = match(image, grid, count=4, radius=radius, source=source, brightness=brightness)
    windows = sliding_window_view(searched, (size, size))
    places = np.indices(windows.shape[:2])
    for i in range(0, len(grid.origins), 7):
        row, column = divmod(grid.origins[i], grid.width)
        difference = windows - image[row : row + size, column : column + size]
        errors = difference.var(axis=(2, 3)) + brightness * difference.mean(axis=(2, 3)) ** 2
        centre = np.rint((np.add([row, column], size / 2)) * searched.shape / grid.shape - size / 2)
        centre = np.clip(centre, 0, np.subtract(searched.shape, size))
        away = np.abs(places - centre[:, None, None]).max(axis=0)
        expected = np.sort(errors[(away <= radius) & ((away > 0) | elsewhere)])[:4]
        assert np.allclose(found.errors[i], expected, rtol=2e-3)
        assert np.allclose(errors[np.divmod(found.origins[i], searched.shape[1])], expected, 2e-3)


def test_missing_neighbours_get_no_weight():
    found = match(noise((6, 7)), PatchGrid((6, 7), 6, 1), count=3, radius=4)
    assert found.origins.tolist() == [[1, 0, 0], [0, 1, 1]]
    assert np.allclose(found.weights(100), [1, 0, 0])


@given(st.integers(1, 20), st.integers(1, 40), st.integers(16, 70))
def test_multiply_equals_numpy(rows, depth, columns):
    left, right = noise((rows, depth)), noise((depth, columns), seed=1)
    assert np.allclose(multiply(left, right), left.astype(float) @ right, rtol=1e-5)


def test_match_tells_faint_patches_apart_on_a_bright_ground():
    faint = noise((30, 40)) / 255
    found, bright = (
        match(image, PatchGrid(faint.shape, 6, 2), count=4, radius=5)
        for image in (faint, faint + 254)
    )
    assert np.allclose(bright.errors, found.errors, rtol=5e-3)
