"""Reuse of stages, previews, histories, presets and the look inside."""

import numpy as np
import pytest

from srengine import Degradation, InputError, reconstruct, steps
from srengine.display.products import class_map, exhibits, mosaic
from srengine.io import Series
from srengine.methods import METHODS
from srengine.patches import matching
from srengine.reuse import Stages, reusing
from srengine.study import presets
from srengine.study.entries import Setting
from srengine.study.previews import Box, previews
from srengine.study.trial import Original, Trial

NOISY = Degradation(scale=3, blur="gaussian", noise=3)
RETRAINING = {"dictionary", "patch_size", "delta"}


@pytest.fixture(scope="module")
def low(brain):
    return NOISY.apply(brain[:60, :72])


def other_value(described, value):
    if described.choices:
        return next(choice for choice in described.choices if choice != value)
    if described.kind is int:
        return value + 1 if value < described.bounds[1] else value - 1
    return not value if described.kind is bool else 0.6 * value


@pytest.mark.parametrize("method", ["yang", "mca", "asds", "lowrank"])
def test_a_run_that_reuses_stages_equals_a_fresh_one_whichever_parameter_changed(method, low):
    start = METHODS[method].defaults
    if method in ("asds", "lowrank"):
        start = start.replace(iterations=3, update_every=2)
    stages = Stages()
    for described in start.describe():
        name = described.name
        changes = {} if name in RETRAINING else {name: other_value(described, getattr(start, name))}
        values = start.replace(**changes).values()
        with reusing(stages):
            reused = reconstruct(low, method, NOISY, **values)
        assert np.array_equal(reused, reconstruct(low, method, NOISY, **values)), name


def test_stages_that_a_parameter_does_not_affect_are_not_run_again(low, monkeypatch):
    searches, search = [], matching._search
    monkeypatch.setattr(matching, "_search", lambda *a: (searches.append(a), search(*a)))

    def count(**parameters):
        searches.clear()
        reconstruct(low, "amdl", NOISY, iterations=4, **parameters)
        return len(searches)

    fresh = count()
    assert count() == fresh  # nothing is kept unless that is asked for
    with reusing(Stages()):
        assert count() == fresh
        assert count(nonlocal_weight=0.1) == 0
        assert 0 < count(search_radius=5) < fresh


@pytest.mark.parametrize(
    ("method", "change"),
    [("amdl", {"last_threshold": 20}), ("asds", {"noise_damping": 3}), ("yang", {"penalty": 0.9})],
)
def test_a_preview_moves_what_is_in_sight_toward_the_result(method, change, sample):
    trial = Trial(Original(Series("photograph", sample("Photograph")[None, :240, :360])), NOISY)
    earlier, wanted = (trial.result(method, p).image for p in ({}, change))
    parameters = METHODS[method].defaults.replace(**change)
    found = list(previews(Box((160, -9), (400, 119)), trial, method, parameters, earlier))
    assert [box for _, box in found] == [((186, 0), (330, 120)), ((159, 0), (360, 120))]
    rough, inside = found[-1][0], np.zeros(earlier.shape, bool)
    inside[:120, 159:] = True
    assert np.array_equal(rough[~inside], earlier[~inside])
    assert np.std((rough - wanted)[inside]) < 0.5 * np.std((earlier - wanted)[inside])


def test_the_history_holds_every_iteration(brain):
    trial = Trial(Original(Series("brain", brain[None])), NOISY)
    [outcome] = trial.run("asds", {"iterations": 5}, every=np.inf, traced=True)
    estimates = [step.image for step in steps(trial.low, "asds", NOISY, iterations=5)]
    assert [mark.iteration for mark in outcome.history] == [1, 2, 3, 4, 5]
    for mark, image in zip(outcome.history, estimates, strict=True):
        assert mark.score == trial.scorer(image)
        misfit = NOISY.replace(noise=0).apply(image) - trial.low
        assert mark.residual == pytest.approx(np.sqrt(np.mean(misfit**2)), rel=1e-4)


@pytest.mark.parametrize(
    ("method", "titles"),
    [
        ("amdl", {"Pyramid 1", "Pyramid 4", "Clusters", "Atoms"}),
        ("mca", {"Structure", "Texture", "Atoms"}),
    ],
)
def test_every_product_can_be_drawn(method, titles, low):
    *_, last = steps(low, method, NOISY)
    found = exhibits(last.products)
    assert titles <= found.keys()
    assert all(np.ptp(e.draw()) > 50 and e.draw().dtype == np.uint8 for e in found.values())


def test_classes_and_atoms_stay_apart():
    colours = class_map(np.arange(65)[None])[0]
    assert len(np.unique(colours, axis=0)) == 65
    assert not colours[-1].any()
    picture = mosaic(np.array([[[1.0, -1]] * 2] * 4))
    assert picture[4].tolist() == [40, 255, 0, 40, 255, 0, 40]


def test_a_setting_is_titled_by_what_is_special_about_it():
    amdl = METHODS["amdl"]
    changed = amdl.defaults.replace(nonlocal_weight=0.1, mirror=False)
    assert Setting.described("amdl", changed).title == "Proposed (η=0.1, mirror=false)"
    assert (
        Setting.described("amdl", amdl.presets["As published"]).title == "Proposed (As published)"
    )


class TestPresets:
    @pytest.fixture(autouse=True)
    def own_folder(self, tmp_path, monkeypatch):
        monkeypatch.setenv("SRENGINE_CONFIG", str(tmp_path / "new"))

    def test_they_come_back_until_deleted(self):
        mine = METHODS["amdl"].defaults.replace(nonlocal_weight=0.125)
        for name in ('a "b".c', "größe"):
            presets.save("amdl", name, mine)
        presets.delete("amdl", "größe")
        assert presets.presets("amdl") == presets.built_in("amdl") | {'a "b".c': mine}
        with pytest.raises(InputError, match="other than"):
            presets.save("amdl", "As published", mine)

    def test_format_1_opens_as_an_editor_saves_it(self):
        presets.location().parent.mkdir()
        text = 'format = 1\r\n[yang."größe"]\r\npenalty = 1\r\n'
        presets.location().write_bytes(text.encode("utf-8-sig"))
        assert presets.presets("yang")["größe"].penalty == 1

    @pytest.mark.parametrize("text", ["[yang.mine", "format = 2", "yang = 3"])
    def test_a_file_that_cannot_be_read_is_not_replaced(self, text):
        presets.location().parent.mkdir()
        presets.location().write_text(text)
        with pytest.raises(InputError, match="cannot be read"):
            presets.save("yang", "new", METHODS["yang"].defaults)
        assert presets.location().read_text() == text
