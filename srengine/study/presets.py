"""Named sets of parameters: a method's own, and those that the user saved."""

import os
import tomllib
from pathlib import Path
from typing import Any

import platformdirs
import tomli_w

from srengine import methods
from srengine.errors import InputError
from srengine.parameters import Parameters
from srengine.system.files import write_atomically

FORMAT = 1
DEFAULT = "Default"


def location() -> Path:
    folder = os.environ.get("SRENGINE_CONFIG") or platformdirs.user_config_dir("SRViewer", False)
    return Path(folder, "presets.toml")


def built_in(method: str) -> dict[str, Parameters]:
    chosen = methods.find(method)
    return {DEFAULT: chosen.defaults, **chosen.presets}


def presets(method: str) -> dict[str, Parameters]:
    found = built_in(method)
    for name, values in _read().get(method, {}).items():
        try:
            found.setdefault(name, found[DEFAULT].replace(**values))
        except InputError as error:
            raise InputError(f"In the preset {name!r} of {location()}: {error}") from error
    return found


def save(method: str, name: str, parameters: Parameters) -> None:
    """Store a preset with every value, so that it means the same if the defaults change."""
    if not name or name in built_in(method):
        raise InputError(f"A preset needs a name other than {', '.join(built_in(method))}.")
    stored = _read()
    values = {key: value for key, value in parameters.values().items() if value is not None}
    stored.setdefault(method, {})[name] = values
    _write(stored)


def delete(method: str, name: str) -> None:
    stored = _read()
    stored.get(method, {}).pop(name, None)
    _write(stored)


def _read() -> dict[str, dict[str, dict[str, Any]]]:
    """A file that cannot be read is refused, so that saving never replaces what it holds."""
    import msgspec

    try:
        stored = tomllib.loads(location().read_text("utf-8-sig"))
        if (version := stored.pop("format", FORMAT)) != FORMAT:
            raise ValueError(f"its format is {version!r}, and this SRViewer knows only {FORMAT}")
        return msgspec.convert(stored, dict[str, dict[str, dict[str, Any]]])
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, msgspec.ValidationError) as error:
        raise InputError(f"The presets in {location()} cannot be read: {error}.") from error


def _write(stored: dict[str, Any]) -> None:
    try:
        location().parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot create {location().parent}: {error.strerror}.") from error
    write_atomically(location(), tomli_w.dumps({"format": FORMAT, **stored}).encode())
