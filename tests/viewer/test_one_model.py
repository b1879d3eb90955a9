"""Whatever is chosen, the window, its command, its script and its project give the same numbers."""

import json
import os
import shlex
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PySide6.QtWidgets import QApplication

from srengine import Degradation, Kernel
from srengine.cli import main
from srengine.methods import METHODS
from srengine.study.assumption import Assumption, Basis
from srengine.study.choices import Choices
from srengine.study.conventions import Convention
from srengine.study.entries import Setting
from srengine.study.experiments.command import project_command
from srengine.study.protocols import PROTOCOLS
from srengine.study.publishing.opening import reopen
from srengine.study.publishing.saving import save, with_numbers
from srengine.study.setups import Mode, Setup
from srengine.study.supplied import Supplied

one_of = st.sampled_from
ASSUMABLE = {
    "blur": one_of([None, "box", "gaussian", "kspace", Kernel([1, 2, 1])]),
    "sigma": st.floats(0.5, 1.8) | st.just((1.1, 0.6)),
    "noise": one_of([None, 0, 7.5]),
}
SIMULATED = {
    "scale": one_of([2, 3, 1.5, (2, 1)]),
    "seed": st.integers(0, 3),
    "noise_kind": one_of(["white", "coloured"]),
    "same_noise": st.booleans(),
}
CONTROLS = {"sharpness": one_of([1, 0.7]), "denoising": one_of([0, 0.5])}
TUNED = st.builds(
    METHODS["asds"].defaults.replace,
    iterations=st.integers(1, 2),
    nonlocal_weight=st.floats(0, 0.2),
)
EVALUATE = st.builds(
    Setup,
    st.builds(Degradation, **SIMULATED, **ASSUMABLE),
    st.just("") | one_of(["", *PROTOCOLS]),
    assumed=st.builds(
        lambda basis, changes: Assumption(basis).updated(changes),
        one_of([None, *Basis]),
        st.fixed_dictionaries({}, optional=ASSUMABLE | CONTROLS),
    ),
)
CHOICES = st.builds(
    Choices,
    mode=one_of([Mode.EVALUATE, Mode.EVALUATE, Mode.ENHANCE]),
    evaluate=EVALUATE,
    enhance=st.builds(
        Setup,
        st.builds(Degradation, scale=SIMULATED["scale"], **ASSUMABLE, **CONTROLS),
        mode=st.just(Mode.ENHANCE),
    ),
    methods=one_of([("bicubic", "asds"), ("asds",)]),
    parameters=st.fixed_dictionaries({"asds": TUNED}),
    extras=st.just({}) | TUNED.map(lambda p: {"extra": Setting.described("asds", p)}),
)


def srengine(*words):
    outcome = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
    assert outcome.exit_code == 0, outcome.output
    return outcome.output


@settings(max_examples=30, suppress_health_check=list(HealthCheck))
@given(CHOICES, st.integers(0, 6), one_of(list(Convention)), one_of([False, False, False, True]))
def test_all_ways_give_the_same_numbers(
    room, settle, volume, tmp_path, capsys, choices, index, convention, paired
):
    state = room.state
    if paired:
        np.save(tmp_path / "low.npy", volume[index].reshape(24, 2, 36, 2).mean(axis=(1, 3)))
        pair = Supplied.read(tmp_path / "low.npy", state.series, index)
        choices = choices.with_setup(replace(choices.evaluate, pair=pair))
    state.choose(choices)
    state.set_slice(index)
    room.view.convention.set(convention)
    settle(room)
    assert state.choices == choices
    scores = {e.title: room.analysis.appraisal(name).score for name, e in state.entries.items()}

    room.publishing.copy_python()
    exec(QApplication.clipboard().text(), {})
    assert capsys.readouterr().out.splitlines() == [f"{t} {s}" for t, s in scores.items()]

    project = room.publishing.snapshots.take()
    save(with_numbers(project, state.complete()), path := tmp_path / "p.srproj")
    assert f"All {2 * len(scores)} saved numbers are reproduced" in srengine("replay", path)
    saved = reopen(path).project.scores
    assert {title: tuple(row.values()) for title, row in saved.items()} == scores

    command = project_command(project, state.trial.original)
    assert bool(command) == (choices.mode == Mode.EVALUATE and not paired)
    if command:
        words = shlex.split(command.replace(os.sep, "/"))[1:]
        srengine(*words, "--fresh", "--json", tmp_path / "out.json")
        means = json.loads((tmp_path / "out.json").read_text("utf-8"))["means"]
        found = {mean["title"]: mean["psnr"] for mean in means}
        assert found == pytest.approx({title: s.psnr for title, s in scores.items()}, abs=1e-4)
