"""Long runs: stopped and continued, in several processes, and on a cluster."""

import importlib
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import closing
from dataclasses import replace

import numpy as np
import psutil
import pytest

from srengine.errors import InputError
from srengine.learning.store import SHIPPED
from srengine.methods import METHODS
from srengine.study.entries import Setting
from srengine.study.experiments import fingerprint, journal, pools
from srengine.study.experiments.comparison import Comparison
from srengine.study.experiments.conditions import Conditions, Scoring
from srengine.study.experiments.running import run
from srengine.study.experiments.selection import Selection

QUICK = Setting("ASDS", "asds", METHODS["asds"].defaults.replace(iterations=2))
COUNT = 40
LOOPBACK = "127.0.0.1"


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SRENGINE_CACHE", str(tmp_path / "cache"))


@pytest.fixture(scope="module")
def stack(tmp_path_factory, brain):
    path = tmp_path_factory.mktemp("stack") / "Secret.npy"
    np.save(path, [brain[n : n + 48, 2 * n : 2 * n + 48] for n in range(COUNT)])
    return path


@pytest.fixture(scope="module")
def undisturbed(stack):
    return scores(Comparison(Selection([stack]), [QUICK]).run(fresh=True))


def scores(comparison):
    return [marks[0][:2] for marks in comparison.marks]


def recalled(path, setting=QUICK, conditions=Conditions(), **options):  # noqa: B008
    """Whether the first slice's score came from an earlier run."""
    [marks] = Comparison(Selection([path], slices="1"), [setting], conditions).run(**options).marks
    assert not marks[0].fault
    return marks[0].recalled


@pytest.mark.skipif(os.name == "nt", reason="signals")
@pytest.mark.parametrize(("stop", "jobs"), [("SIGINT", "1"), ("SIGKILL", "2")])
def test_a_stopped_run_continues(stop, jobs, stack, undisturbed):
    options = ["--methods", "asds", "--set", "iterations=2", "--jobs", jobs]
    command = [sys.executable, "-m", "srengine", "compare", stack, *options]
    with subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert f"4 of {COUNT} runs\n" in process.stderr
        children = psutil.Process(process.pid).children()
        process.send_signal(getattr(signal, stop))
        said = process.stderr.read()  # it ends only when the workers have ended too
    if stop == "SIGINT":
        assert (process.returncode, "Traceback" in said, "continues" in said) == (130, False, True)
    else:
        assert len(children) >= 2
    again = Comparison(Selection([stack]), [QUICK]).run()
    assert 4 <= sum(marks[0].recalled for marks in again.marks) < COUNT
    assert scores(again) == undisturbed
    assert b"Secret" not in journal.location().read_bytes()


def test_nothing_is_reused_after_a_change(stack, tmp_path):
    image, dictionary = tmp_path / "image.npy", tmp_path / "mine.npz"
    np.save(image, pixels := np.load(stack)[0])
    assert [recalled(image), recalled(image), recalled(image, fresh=True)] == [False, True, False]
    assert not recalled(image, replace(QUICK, parameters=QUICK.parameters.replace(iterations=1)))
    assert not recalled(image, conditions=Conditions(protocol="Proposed paper, noisy"))
    assert not recalled(image, conditions=Conditions(scoring=Scoring.parse("body")))
    pixels[9, 9] += 1
    np.save(image, pixels)
    assert not recalled(image)

    shutil.copy(SHIPPED / "asds-patch_size=6.npz", dictionary)
    own = replace(QUICK, parameters=QUICK.parameters.replace(dictionary=str(dictionary)))
    assert [recalled(image, own), recalled(image, own)] == [False, True]
    np.savez(dictionary, **dict(np.load(dictionary)))
    assert not recalled(image, own)


def test_nothing_is_reused_after_a_plug_in_changed(stack, tmp_path, monkeypatch):
    source = tmp_path / "plugged.py"
    source.write_text(
        "from srengine.problem import Step\n"
        "def run(problem, p):\n    yield Step(problem.bicubic(), 1.0)\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    method = replace(METHODS["bicubic"], name="plugged", run=importlib.import_module("plugged").run)
    monkeypatch.setattr("srengine.methods.METHODS", {"plugged": method})
    monkeypatch.setattr(fingerprint, "STARTED", time.time() + 1)
    assert [recalled(stack, "plugged"), recalled(stack, "plugged")] == [False, True]
    source.write_text(source.read_text() + "# edited\n")
    monkeypatch.setattr(fingerprint, "STARTED", 0)  # while the old code was still running
    assert not recalled(stack, "plugged")
    monkeypatch.setattr(fingerprint, "STARTED", time.time() + 1)  # and after a restart
    assert not recalled(stack, "plugged")


def test_a_damaged_or_unwritable_cache_does_not_stop_a_run(stack, monkeypatch):
    journal.location().parent.mkdir(exist_ok=True)
    journal.location().write_text("not a database, " * 100)
    assert [recalled(stack), recalled(stack)] == [False, True]
    monkeypatch.setenv("SRENGINE_CACHE", str(stack / "within a file"))
    assert [recalled(stack), recalled(stack)] == [False, False]


def test_a_cluster_gives_equal_results_although_a_worker_is_killed(stack, undisturbed, tmp_path):
    import distributed

    # The workers start in another folder, so this path is one that they cannot see.
    shutil.copy(SHIPPED / "asds-patch_size=6.npz", tmp_path / "own.npz")
    setting = replace(QUICK, parameters=QUICK.parameters.replace(dictionary="own.npz"))
    private = ["--host", LOOPBACK, "--no-dashboard", "--dashboard-address", f"{LOOPBACK}:0"]
    with (
        pytest.MonkeyPatch.context() as patch,
        distributed.LocalCluster(
            n_workers=0,
            host=LOOPBACK,
            dashboard_address=f"{LOOPBACK}:0",
            scheduler_kwargs={"dashboard": False},
            local_directory=tmp_path,
        ) as cluster,
    ):
        address = cluster.scheduler_address
        command = [sys.executable, "-m", "dask", "worker", address, "--no-nanny", *private]
        command += ["--nthreads", "1", "--local-directory", tmp_path]
        workers = [subprocess.Popen(command, cwd=stack.parent) for _ in range(2)]
        try:
            patch.chdir(tmp_path)
            cluster.wait_for_workers(2, timeout=120)
            comparison = Comparison(Selection([stack]), [setting])
            with closing(run(comparison, scheduler=address, fresh=True)) as arriving:
                for scored in arriving:
                    comparison.record(scored)
                    if comparison.done == COUNT // 4:
                        assert len(cluster.scheduler.workers) == 2
                        workers[0].kill()
            assert len(cluster.scheduler.workers) == 1
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()
    assert scores(comparison) == undisturbed


def test_a_task_names_no_file_and_needs_the_same_code(stack, monkeypatch):
    sent = []
    monkeypatch.setattr(pools.Task, "perform", lambda task: sent.append(task) or pools.Mark())
    Comparison(Selection([stack], slices="1"), [QUICK]).run(fresh=True)
    assert "Secret" not in json.dumps(vars(sent[0]), default=repr)
    other = replace(sent[0], fingerprint=fingerprint.Fingerprint("another version", ""))
    with pytest.raises(InputError, match="other code"):
        pools._perform_elsewhere(other)


def test_a_dead_scheduler_or_a_missing_extra_is_named(stack, monkeypatch):
    monkeypatch.setattr(pools, "CONNECT_SECONDS", 0.2)
    comparison = Comparison(Selection([stack]), [QUICK])
    with socket.socket() as silent:
        silent.bind((LOOPBACK, 0))
        address = f"tcp://{LOOPBACK}:{silent.getsockname()[1]}"
        with pytest.raises(InputError, match="No Dask scheduler"):
            comparison.run(scheduler=address)
        monkeypatch.setitem(sys.modules, "distributed", None)
        with pytest.raises(InputError, match="extra `cluster`"):
            comparison.run(scheduler=address)
