"""The methods, in the order in which they are shown: ours, then those of other packages."""

from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from importlib.metadata import entry_points
from os import PathLike, fspath
from pathlib import Path
from typing import TypeAlias

from srengine.arrays import Floats, Pixels
from srengine.errors import InputError
from srengine.methods import amdl, asds, bicubic, lowrank, mca, own, unrolled, yang
from srengine.methods.own import METHOD as OWN
from srengine.problem import Method

GROUP = "srengine.methods"


class _Methods(Mapping[str, Method]):
    """Plug-ins load on first use, so that they may import all of the engine themselves."""

    def __getitem__(self, name: str) -> Method:
        return self._loaded[0][name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._loaded[0])

    def __len__(self) -> int:
        return len(self._loaded[0])

    @property
    def failures(self) -> list[str]:
        """A sentence for each plug-in that could not be loaded."""
        return self._loaded[1]

    @cached_property
    def _loaded(self) -> tuple[dict[str, Method], list[str]]:
        # Ours are listed by name so that a frozen application finds them.
        ours = bicubic, asds, yang, mca, amdl, lowrank, unrolled
        found = {module.METHOD.name: module.METHOD for module in ours}
        failures = []
        for entry in sorted(entry_points(group=GROUP), key=lambda entry: entry.name):
            try:
                if not isinstance(method := entry.load(), Method):
                    raise TypeError(f"{entry.value} is not a Method")
                taken = *found.values(), OWN
                if any(method.name == m.name or method.title == m.title for m in taken):
                    raise ValueError("its name or title is taken")
                found[method.name] = method
            except Exception as error:  # another package's fault must not take ours down
                failures.append(f"The plug-in {entry.name} could not be loaded: {error}.")
        return found, failures


METHODS = _Methods()

# METHODS all run as they are. This adds the one that first needs a file from the user.
WITH_OWN: Mapping[str, Method] = ChainMap({OWN.name: OWN}, METHODS)  # type: ignore[arg-type]

Named: TypeAlias = str | PathLike[str] | Callable[[Floats], Pixels]


def find(method: Named) -> Method:
    """By its name, or else the user's own: an .onnx file, or a function that enlarges an array."""
    if callable(method):
        return own.of_function(method)
    if own.is_network(name := fspath(method)):
        return own.of_file(Path(name).expanduser())
    if name == OWN.name:
        return OWN
    if name not in METHODS:
        known = f"There is no method {name!r}; the methods are {', '.join(METHODS)}"
        raise InputError(" ".join([f"{known}, or an .onnx file.", *METHODS.failures]))
    return METHODS[name]


def split_names(text: str) -> list[str]:
    """Commas or spaces separate methods, but the path of a network may hold spaces."""
    names = []
    for part in map(str.strip, text.split(",")):
        names += [part] if own.is_network(part) and part.split()[0] not in METHODS else part.split()
    return names
