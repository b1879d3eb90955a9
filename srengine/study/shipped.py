"""Rebuilds the dictionaries that ship with the product: python -m srengine.study.shipped"""

from itertools import product

from srengine.degradation import Degradation
from srengine.learning.photographs import photographs
from srengine.learning.store import SHIPPED, Recipe
from srengine.methods import METHODS
from srengine.system.files import write_atomically

SHIPPED_SCALES = (2, 3, 4)


def recipes() -> list[Recipe]:
    """What the default parameters need at the usual scales, for every named blur."""
    choices = product(SHIPPED_SCALES, Degradation.find("blur").choices)
    needed = (
        method.recipe(Degradation(scale=scale, blur=blur), method.defaults)
        for (scale, blur), method in product(choices, METHODS.values())
        if method.recipe
    )
    return list(dict.fromkeys(needed))


if __name__ == "__main__":
    for recipe in recipes():
        print(recipe.file_name, flush=True)
        write_atomically(SHIPPED / recipe.file_name, recipe.build(photographs()))
