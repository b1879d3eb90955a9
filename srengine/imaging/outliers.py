"""Pixels that are not anatomy: gaps in the data, a CT's padding, and metal.

They would set the intensity scale and ring far into their surroundings. So the methods see an
image without them, and they are enlarged apart, in a way that cannot ring.
"""

import numpy as np
from scipy import ndimage

from srengine.arrays import Floats, Pixels
from srengine.imaging.acquisition import Acquisition, acquisition
from srengine.imaging.blur import Blur
from srengine.imaging.resampling import resize, resize_linearly

AIR = -1024.0  # the lowest value, in HU, that scanners give inside the field of view
DENSEST_BONE = 2600.0
METAL_SHARE = 0.002  # at most this share of the pixels counts as "a few"
SKIRT = 4  # how far the blur carries them, in pixels
PEAK_GROWTH = 1.05  # the most by which enlarging may raise one of their peaks


def fill_gaps(image: Pixels) -> Pixels:
    """`image` with NaN and infinity replaced by the nearest value, or by zero if there is none.

    The colour under transparent pixels is a gap too, or it would bleed into the visible ones.
    """
    gaps = ~np.isfinite(image)
    if gaps.all():  # as beyond the ends of a masked volume
        return np.zeros_like(image)
    image = _fill(image, gaps) if gaps.any() else image
    has_alpha = image.ndim == 3 and image.shape[2] in (2, 4)
    if has_alpha and (hidden := image[..., -1] == 0).any() and not hidden.all():
        colour = _fill(image, np.broadcast_to(hidden[..., None], image.shape))
        return np.dstack([colour[..., :-1], image[..., -1]])
    return image


def without_padding(image: Pixels, padding: float | None = None) -> Pixels:
    """`image` with its padding at the level of its background.

    `padding` is the value that the file declares. A CT's padding is also known by its looks.
    """
    if padding is not None and (declared := image == padding).any() and not declared.all():
        image = np.where(declared, np.nanmin(image[~declared]), image)
    return np.maximum(image, AIR) if image.ndim == 2 and _is_padded_ct(image) else image


def without_metal(image: Pixels) -> Pixels:
    """`image` with a few pixels that are far brighter than all else replaced by their surround."""
    bottom, top = np.quantile(image, [0.01, 1 - METAL_SHARE])
    is_ct = abs(bottom - AIR) < 100 and -200 < top < DENSEST_BONE
    metal = image > (DENSEST_BONE if is_ct else top + 4 * (top - bottom))
    if top == bottom or not metal.any():
        return image
    # The blur's skirt goes with it, or the methods would sharpen what is left into a ring.
    around = ndimage.binary_dilation(metal, np.ones((3, 3), bool), iterations=SKIRT)
    surround = ndimage.gaussian_filter(_fill(image, around), 1.0)
    excess = image - surround
    # What is less than a hundredth of its neighbour lies beyond a hard edge, and is no skirt.
    steepest = ndimage.maximum_filter(excess, footprint=ndimage.generate_binary_structure(2, 1))
    raised = around & (excess > np.maximum(0.001 * (top - bottom), 0.01 * steepest))
    return np.where(ndimage.binary_propagation(metal, mask=raised | metal), surround, image)


def enlarge_outliers(excess: Floats, assumed: Acquisition, stated: bool) -> Floats:
    """Enlarge what was taken out of an image, by Richardson and Lucy's iteration on each sign.

    It keeps the sum, adds nothing outside the blur's reach, and never overshoots to the other sign.
    Each peak is held near its own height. Only a `stated` Gaussian is undone, and else a box.
    """
    # The iteration needs blurs without negative lobes.
    blurs = tuple(
        Blur("gaussian", blur.sigma) if stated and blur.profile == "gaussian" else Blur()
        for blur in assumed.blurs
    )
    operator = acquisition(excess.shape, assumed.scales, blurs)
    coverage = operator.adjoint(np.ones_like(excess)) + np.float32(1e-12)

    def scaled_to(target: Floats, image: Floats) -> Floats:
        return image * operator.adjoint(target / (operator.forward(image) + 1e-9)) / coverage

    result = np.zeros(operator.shape, np.float32)
    for sign in (1, -1):
        if (part := np.maximum(sign * excess, 0)).any():
            # A blurred peak falls so steeply that only its logarithm can be interpolated smoothly.
            estimate = np.exp(resize(np.log(part / part.max() + 1e-4), operator.shape)) * part.max()
            for _ in range(1 if set(blurs) == {Blur()} else 30):
                estimate = scaled_to(part, estimate)
                estimate[estimate < 1e-9] = 0  # denormal numbers are very slow
            ceiling = resize_linearly(PEAK_GROWTH * ndimage.maximum_filter(part, 3), operator.shape)
            held = np.minimum(estimate, ceiling)
            # What the ceiling cuts off goes to the pixels beside it that still have room.
            cut = np.maximum(operator.forward(estimate - held), 0)
            result += sign * (held + scaled_to(cut, ceiling - held))
    return result


def _is_padded_ct(image: Pixels) -> bool:
    """Whether all that lies well below air is one plateau that reaches the edge, and its rim."""
    deep = image < AIR - 200
    if not (deep[[0, -1]].any() or deep[:, [0, -1]].any()) or not (image > AIR + 200).any():
        return False
    level = np.median(image[deep])
    plateau = np.abs(image - level) < (AIR - level) / 4
    near = ndimage.binary_dilation(plateau, np.ones((3, 3), bool), iterations=2)
    return bool(level < AIR - 400 and near[deep].mean() > 0.99 and plateau[deep].mean() > 0.7)


def _fill(image: Pixels, holes: Pixels) -> Pixels:
    # Channels count as far apart, so that a hole is filled from its own.
    spacing = (1, 1, 1e6)[: image.ndim]
    nearest = ndimage.distance_transform_edt(
        holes, spacing, return_distances=False, return_indices=True
    )
    return np.asarray(image[tuple(nearest)])
