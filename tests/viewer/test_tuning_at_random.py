"""However sliders, pins, undo and scrolling interleave, only a true result counts as final."""

from functools import cache

import numpy as np
from PySide6.QtTest import QTest

from srengine import reconstruct


def test_three_hundred_random_actions(room, user, settle, random, volume):
    state, form, previews = room.state, room.settings.forms["amdl"], 0
    user.press("Alt+4", "Alt+5")

    @cache
    def expected(number, degradation, setting):
        low = degradation.apply(volume[number], number)
        return reconstruct(low, setting.method, degradation, **setting.parameters.values())

    def check():
        for name, entry in state.entries.items():
            result, caption = state.results[name], user.panels()[name].caption
            if result.final:
                truth = expected(state.shown.request.number, state.degradation, entry)
                assert np.array_equal(user.canvas(name).item.image, truth)
            assert (caption.text() == "Preview") == bool(result.preview)

    def slide():
        slider = form.sliders[random.choice(["nonlocal_weight", "neighbours", "last_threshold"])]
        slider.setSliderDown(bool(random.integers(2)))
        for _ in range(3):
            slider.setValue(slider.value() + int(random.integers(-2, 3)))
            QTest.qWait(int(random.integers(0, 8)))
        slider.setSliderDown(False)

    def pin_or_remove():
        if len(state.choices.extras) < 2:
            room.settings.pin()
        else:
            state.remove_extra(str(random.choice(list(state.choices.extras))))

    actions = [
        *[slide] * 3,
        pin_or_remove,
        room.tuner.undo,
        room.tuner.redo,
        lambda: state.step_slice(int(random.choice([-1, 1]))),
        lambda: state.set_degradation(state.degradation.replace(noise=random.integers(2))),
        room.docks["Iterations"].toggleViewAction().trigger,
        lambda: settle(room),
    ]
    for _ in range(300):
        actions[random.integers(len(actions))]()
        check()
        previews += bool(state.results["amdl"].preview)
    settle(room)
    check()
    assert previews > 10
    assert all(state.results[name].final for name in state.entries)
    for name, slider in form.sliders.items():
        assert slider.stops[slider.value()] == getattr(state.parameters["amdl"], name)
    assert len(room.grid.panels) == len(room.view.sources) + 8 + 2  # those of pins are used again
