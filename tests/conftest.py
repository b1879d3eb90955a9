import os
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings

import srengine
from srengine.io import SAMPLES
from srengine.methods import METHODS

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


def pytest_sessionstart(session):
    """Prepare for xdist's workers, which start after this and inherit the environment."""
    if not session.config.pluginmanager.has_plugin("dsession"):
        return
    # Two engine threads still test the pool, and do not multiply with the number of workers.
    os.environ.setdefault("SRENGINE_THREADS", "2")
    # Compile the kernels once, or every worker would, and all would write to one cache.
    image = np.random.default_rng(0).random((24, 24))
    for method in METHODS:
        with suppress(Exception):  # a broken method is for its tests to report
            srengine.reconstruct(image, method, srengine.Degradation(blur="box", noise=0.01))


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SRENGINE_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("SRENGINE_CONFIG", str(tmp_path_factory.mktemp("config")))
        yield


@pytest.fixture(scope="session")
def public_data():
    """Benchmark images and DICOM files that are not part of the project."""
    folder = Path(os.environ.get("SRVIEWER_TEST_DATA", Path(__file__).parents[2] / "shared/data"))
    if not folder.is_dir():
        pytest.skip("set SRVIEWER_TEST_DATA to a folder of test data")
    return folder


@pytest.fixture(scope="session")
def sample():
    """sample(name) is the first slice of a built-in sample."""
    return lambda name: np.asarray(srengine.read(SAMPLES[name])[0].pixels[0], np.float32)


@pytest.fixture(scope="session")
def brain(sample):
    return sample("Head MR")[48:168, 60:204]


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.fixture
def network(tmp_path):
    """network(body, takes, name) writes an ONNX model from x to y, in ONNX's text syntax."""
    import onnx

    def write(body="y = Resize(x, , double)", takes="float[1, 1, h, w] x", name="mine.onnx"):
        model = onnx.parser.parse_model(f"""
            <ir_version: 8, opset_import: ["" : 17, "mine" : 1]> g ({takes}) => (float[] y)
            <float[4] double = {{1, 1, 2, 2}}> {{ {body} }}""")
        model.graph.output[0].ClearField("type")  # it is whatever comes out
        onnx.save(model, tmp_path / name)
        return tmp_path / name

    return write
