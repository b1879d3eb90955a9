"""Whether one method beats another by more than the choice of images explains."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

CONFIDENCE = 0.95


class Difference(NamedTuple):
    mean: float
    low: float = math.nan
    high: float = math.nan
    p: float = math.nan


def paired(differences: Sequence[float], groups: Sequence[int]) -> Difference:
    """The mean of `differences`, of which only those in different `groups` are independent.

    Its variance is the jackknife's, leaving out one group at a time. That is exactly Student's
    paired t-test for groups of one, and the t-test on the groups' means for groups of one size.
    """
    values, members = np.asarray(differences), np.unique(groups, return_inverse=True)[1]
    mean, sizes = float(values.mean()), np.bincount(members)
    if (freedom := len(sizes) - 1) < 1:
        return Difference(mean)
    shifts = np.bincount(members, values - mean) / (len(values) - sizes)
    error = math.sqrt(freedom / len(sizes) * np.sum(shifts**2))
    if not error:
        return Difference(mean, mean, mean)
    reach = error * float(special.stdtrit(freedom, (1 + CONFIDENCE) / 2))
    p = 2 * float(special.stdtr(freedom, -abs(mean) / error))
    return Difference(mean, mean - reach, mean + reach, p)
