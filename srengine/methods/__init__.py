"""The methods, in the order in which they are shown: ours, then those of other packages."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from importlib.metadata import entry_points

from srengine.errors import InputError
from srengine.methods import amdl, asds, bicubic, lowrank, mca, unrolled, yang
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
                if any(method.name == m.name or method.title == m.title for m in found.values()):
                    raise ValueError("its name or title is taken")
                found[method.name] = method
            except Exception as error:  # another package's fault must not take ours down
                failures.append(f"The plug-in {entry.name} could not be loaded: {error}.")
        return found, failures


METHODS = _Methods()


def find(name: str) -> Method:
    if name not in METHODS:
        known = f"There is no method {name!r}; the methods are {', '.join(METHODS)}."
        raise InputError(" ".join([known, *METHODS.failures]))
    return METHODS[name]
