"""Opening ONNX files with onnxruntime. A file cannot make it run code or read other files."""

import os
import re
from functools import lru_cache
from pathlib import Path
from typing import Any

from srengine.errors import InputError

# The key by which a tensor names another file that holds it, after the last byte of its length.
EXTERNAL_DATA = re.compile(rb"[\x00\x08]location")
UNSUPPORTED = re.compile(
    r"No Op registered for (\w+)|(\w+)\(-?\d+\) is not a registered|implementation for (\w+)"
)
MOST_BYTES = 2**31  # of a protocol buffer


def open_session(path: Path, threads: int) -> Any:
    """An `InferenceSession` for the file, which is read again only when it has changed."""
    try:
        status = path.stat()
        if not path.is_file() or status.st_size > MOST_BYTES:
            raise InputError(f"{path.name} is not an ONNX file, or it is damaged.")
        edition = status.st_ino, status.st_mtime_ns, status.st_size
        return _open(path.absolute(), threads, edition)
    except OSError as error:
        raise InputError(f"The network {path.name} cannot be read: {error.strerror}.") from error


@lru_cache(maxsize=6)
def _open(path: Path, threads: int, edition: tuple[int, ...]) -> Any:
    if EXTERNAL_DATA.search(contents := path.read_bytes()):
        raise InputError(f"{path.name} keeps weights in other files; export it as one file.")
    # Unless it is told so before it starts, onnxruntime reports its use to its makers.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = threads, 4
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.add_session_config_entry("session.load_model_format", "ONNX")
    try:
        return onnxruntime.InferenceSession(
            contents, options, ["CPUExecutionProvider"], enable_fallback=False
        )
    except Exception as error:  # onnxruntime's errors have no common base
        if found := UNSUPPORTED.search(str(error)):
            cause = f"uses the operator {found[found.lastindex or 0]}, which is not supported"
        elif re.search("Unsupported model IR version|official support for domain", str(error)):
            cause = "is in too new a version of ONNX; export it with a lower opset"
        else:
            cause = "is not an ONNX file, or it is damaged"
        raise InputError(f"{path.name} {cause}.") from error
