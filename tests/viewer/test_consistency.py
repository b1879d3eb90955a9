"""Whatever the user does, and however fast, a panel shows what it claims to."""

from functools import cache

import numpy as np
from PIL import Image
from PySide6.QtCore import QThread
from PySide6.QtTest import QTest

from srengine import estimate, read, reconstruct, steps
from srengine.display.maps import Map


def test_five_hundred_random_actions(room, user, settle, random, scan, tmp_path, brain, qtbot):
    state, picture = room.state, tmp_path / "picture.png"
    Image.fromarray(brain[:36, 60:108].astype(np.uint8)).save(picture)
    sources = {series.name: series for path in (scan, picture) for series in read(path)}
    editors = room.settings.forms["amdl"].editors
    user.press("Alt+4")  # ASDS would only repeat Proposed
    checked = set()

    @cache
    def expected(name, number, enhancing, degradation, method, parameters):
        """Every estimate of a fresh run, as an image and as a difference map."""
        source = sources[name].pixels[number]
        low = source if enhancing else degradation.apply(source)
        degradation = estimate(sources[name], degradation)
        images = [step.image for step in steps(low, method, degradation, **parameters.values())]
        if enhancing:
            return images, [degradation.replace(noise=0).apply(image) - source for image in images]
        return images, [image - source for image in images]

    def check():
        if not (shown := state.shown):
            return
        series, number, setup = shown.request
        for name, panel in user.panels().items():
            item = panel.canvas.item
            if name == "original":
                assert np.array_equal(item.image, sources[series.name].pixels[number])
            elif name != "low" and item.image is not None:
                run = state.results[name].run
                assert run.subject[:2] == (series, number)  # not even dimmed
                if item.opacity() == 1:
                    assert setup == state.setup
                    key = series.name, number, state.enhancing, state.degradation, name
                    images, maps = expected(*key, state.parameters[name])
                    allowed = images if room.view.map.value == Map.NONE else maps
                    assert any(np.allclose(item.image, each, atol=1e-2) for each in allowed)
                    checked.add(key)

    def press(*keys):
        return lambda: user.press(str(random.choice(keys)))

    def tune():
        user.type_into(editors["iterations"], str(random.integers(1, 4)))
        room.grid.setFocus()

    actions = [
        *[lambda: user.turn_wheel(user.canvas("original"), random.choice([-3, -1, 1, 3]))] * 4,
        tune,
        lambda: state.set_degradation(state.degradation.replace(scale=random.integers(2, 4))),
        lambda: room.open(
            [[scan], [scan, picture], [picture, scan], [tmp_path / "no"]][random.integers(4)]
        ),
        lambda: room.status.opening.cancel.click(),
        press("F2", "F2", "F3", "PgDown"),
        press("Alt+5", "D", "N", "N", "F4", "F6"),
        lambda: settle(room) if random.random() < 0.4 else None,
    ]
    for _ in range(500):
        actions[random.integers(len(actions))]()
        check()
        QTest.qWait(int(random.integers(0, 8)))
        check()
    user.press("F2", "N")
    settle(room)
    check()
    assert len(checked) > 30
    assert all(state.results[name].final for name in state.choices.methods)
    result = reconstruct(
        state.trial.low, "amdl", state.degradation, **state.parameters["amdl"].values()
    )
    assert np.array_equal(user.canvas("amdl").item.image, result)
    room.close()
    owners = room, state, room.analysis, room.exporter
    assert not any(thread.isRunning() for owner in owners for thread in owner.findChildren(QThread))
