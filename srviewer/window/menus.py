"""Every action, in its menu with its shortcut."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QPointF
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMenu

from srengine.display.maps import Map
from srengine.io import SAMPLES
from srengine.methods import WITH_OWN
from srengine.study.conventions import Convention
from srengine.study.rois import Kind
from srengine.study.setups import Mode
from srviewer.dialogs.training import TrainingDialog
from srviewer.model.view import CT_WINDOWS
from srviewer.panels.legend import MEANINGS
from srviewer.window.actions import Actions

if TYPE_CHECKING:
    from srviewer.window.main_window import MainWindow

ARROWS = {"Left": (-1, 0), "Right": (1, 0), "Up": (0, -1), "Down": (0, 1)}
MODES = {
    "Evaluate": "Degrade the image, reconstruct it, and score the results against it.",
    "Enhance": "Enlarge the scan itself. There is no original to score against.",
}


class Menus:
    def __init__(self, window: "MainWindow") -> None:
        self._window, self._state, self._view = window, window.state, window.view
        self._actions = Actions()
        self.actions = self._actions.named
        bar = window.menuBar()
        self._add_file(bar.addMenu("&File"))
        self._add_edit(bar.addMenu("&Edit"))
        self._add_view(bar.addMenu("&View"))
        self._add_image(bar.addMenu("&Image"))
        self._add_compare(bar.addMenu("&Compare"))
        self._add_measure(bar.addMenu("&Measure"))
        tools = bar.addMenu("&Tools")
        window.experiments.add_actions(tools, self._actions)
        self._actions.add(
            tools, "&Train a Dictionary…", lambda: TrainingDialog(self._state, window).open()
        )
        self._actions.add(bar.addMenu("&Help"), "&About SRViewer", window.about)
        state, exporter = self._state, window.exporter
        for signal in (state.trial_changed, state.choices_changed, exporter.worker.job_ended):
            signal.connect(self._actions.enable)
        for signal in (exporter.reported, window.tuner.history_changed):
            signal.connect(self._actions.enable)
        self._actions.enable()

    def _add_file(self, menu: QMenu) -> None:
        window, state = self._window, self._state
        self._actions.add(menu, "&Open…", window.choose_files, "Ctrl+O")
        self._actions.add(menu, "Open &Folder…", window.choose_folder, "Ctrl+Shift+O")
        samples = menu.addMenu("Open &Sample")
        for number, (name, path) in enumerate(SAMPLES.items(), start=1):
            self._actions.add(samples, name, partial(window.open, [path]), f"Ctrl+{number}")
        self.recent = menu.addMenu("Open &Recent")
        window.recent.changed.connect(self._list_recent)
        self._list_recent()
        self._actions.add(
            menu, "&Close", window.publishing.close, "Ctrl+W", when=lambda: state.series
        )
        menu.addSeparator()
        window.publishing.add_actions(menu, self._actions)
        self._actions.add(
            menu,
            "&Export Enhanced Series…",
            window.export,
            "Ctrl+E",
            when=lambda: state.series and not window.exporter.worker.busy,
        )
        self._actions.add(
            menu,
            "Export &Degraded Slice…",
            window.export_degraded,
            when=lambda: state.trial and state.trial.simulated and not window.exporter.worker.busy,
        )
        self._actions.add(menu, "Save Scree&nshot…", window.save_screenshot, "Ctrl+Shift+S")
        self._actions.add(
            menu,
            "Save Screenshot with &Patient…",
            partial(window.save_screenshot, identified=True),
            when=lambda: state.series and state.series.patient,
        )
        menu.addSeparator()
        self._actions.add(menu, "&Quit", window.close, "Ctrl+Q")

    def _list_recent(self) -> None:
        recent = self._window.recent
        for action in self.recent.actions():  # one of them may be the caller
            self.recent.removeAction(action)
            action.deleteLater()
        for path in recent.value:
            text = " ".join(f"{path.name} ({path.parent})".split()).replace("&", "&&")
            self.recent.addAction(text, partial(self._window.open, [path]))
        self.recent.addSeparator()
        self.recent.addAction("Clear List", recent.reset)
        self.recent.setEnabled(bool(recent.value))

    def _add_edit(self, menu: QMenu) -> None:
        tuner = self._window.tuner
        self._actions.add(menu, "&Undo", tuner.undo, "Ctrl+Z", when=lambda: tuner.past)
        self._actions.add(
            menu, "&Redo", tuner.redo, "Ctrl+Shift+Z", "Ctrl+Y", when=lambda: tuner.future
        )

    def _add_view(self, menu: QMenu) -> None:
        window, state, view, camera = self._window, self._state, self._view, self._view.camera
        for number, (title, meaning) in enumerate(MODES.items(), start=2):
            mode = Mode(title.lower())
            self._actions.add_check(
                menu,
                title,
                lambda mode=mode: state.choices.mode == mode,
                partial(state.set_mode, mode),
                state.choices_changed,
                f"F{number}",
                meaning=meaning,
            )
        menu.addSeparator()
        self._actions.add(menu, "&Fit", camera.fit, "F")
        self._actions.add(menu, "&Actual Pixels (1:1)", window.show_actual_pixels, "A")
        self._actions.add(menu, "Zoom &In", lambda: camera.zoom_to(camera.zoom * 1.25), "+", "=")
        self._actions.add(menu, "Zoom &Out", lambda: camera.zoom_to(camera.zoom / 1.25), "-")
        pan = menu.addMenu("&Pan")
        for key, way in ARROWS.items():
            self._actions.add(pan, key, partial(camera.pan, QPointF(*way) * -40), f"Shift+{key}")
        for axis, flip in zip(("Horizontally", "Vertically"), camera.flips, strict=True):
            self._actions.add_switch(menu, f"Flip &{axis}", flip, axis[0])
        self._actions.add(menu, "&Maximise or Restore Panel", window.grid.toggle_maximised, "M")
        self._actions.add(menu, "&Reset View", view.reset, "Ctrl+0")
        menu.addSeparator()
        self._actions.add_switch(menu, "Corner &Text", view.annotated, "T")
        self._actions.add_switch(menu, "&Crosshair", view.crosshair, "C")
        self._actions.add_switch(menu, "Patient &Name and ID", view.identified, "Ctrl+Shift+P")
        menu.addSeparator()
        for number, dock in enumerate(window.docks.values(), start=7):
            dock.toggleViewAction().setShortcut(QKeySequence(f"F{number}"))
            menu.addAction(dock.toggleViewAction())

    def _add_image(self, menu: QMenu) -> None:
        state, levels = self._state, self._view.levels
        for text, steps, key in (
            ("&Previous Slice", -1, "Up"),
            ("&Next Slice", 1, "Down"),
            ("&First Slice", -(10**9), "Home"),
            ("&Last Slice", 10**9, "End"),
        ):
            self._actions.add(menu, text, partial(state.step_slice, steps), key)
        self._actions.add(menu, "Previous Series", partial(self._window.series.step, -1), "PgUp")
        self._actions.add(menu, "Next &Series", partial(self._window.series.step, 1), "PgDown")
        menu.addSeparator()
        self._actions.add(menu, "File's &Window", levels.reset, "0")
        for number, (name, (width, level)) in enumerate(CT_WINDOWS.items(), start=1):
            self._actions.add(
                menu,
                f"{name} ({width}/{level})",
                partial(levels.set, level, width),
                str(number),
                when=lambda: state.series and state.series.units == "HU",
            )
        adjust = menu.addMenu("&Adjust Window")
        effects = ("Narrower", "Wider", "Brighter", "Darker")
        for text, (key, way) in zip(effects, ARROWS.items(), strict=True):
            self._actions.add(adjust, text, partial(levels.drag, QPointF(*way) * 20), f"Ctrl+{key}")
        self._actions.add_switch(menu, "&Invert", levels.inverted, "I")

    def _add_compare(self, menu: QMenu) -> None:
        state, view = self._state, self._view

        def evaluating() -> bool:
            return not state.enhancing

        panels = menu.addMenu("&Panels")
        self._actions.add_switch(panels, "Reference", view.sources["original"], "Alt+1")
        self._actions.add_switch(panels, "LR", view.sources["low"], "Alt+2", when=evaluating)
        for number, (name, method) in enumerate(WITH_OWN.items(), start=3):
            self._actions.add_check(
                panels,
                method.title.replace("&", "&&"),
                lambda name=name: name in state.choices.methods,
                lambda name=name: state.show_method(name, name not in state.choices.methods),
                state.choices_changed,
                *([f"Alt+{number}"] if number < 10 else []),
            )
        self._actions.add(menu, "P&in Parameters as a Panel", self._window.settings.pin, "Ctrl+P")
        supplier, bring = self._window.supplier, menu.addMenu("&Bring Your Own")
        self._actions.add(bring, "&Network…", supplier.choose_network)
        self._actions.add(
            bring, "&Result…", supplier.choose_results, "Ctrl+I", when=lambda: state.trial
        )
        self._actions.add(
            bring, "Result &Series…", supplier.choose_result_folder, when=lambda: state.trial
        )
        self._actions.add(
            bring,
            "&Low-Resolution Image…",
            supplier.choose_pair,
            when=lambda: state.trial and evaluating(),
        )
        menu.addSeparator()
        self._actions.add_switch(menu, "&Reference in Every Panel\tHold Space", view.peeking)
        self._actions.add_switch(
            menu, "&Wipe", view.wiping, "W", meaning="Two images with a divider to drag."
        )
        for key, step in (("Left", -0.05), ("Right", 0.05)):
            move = partial(lambda step: view.move_divider(view.divider.value + step), step)
            self._actions.add(menu, f"Move Divider {key}", move, key)
        menu.addSeparator()
        for kind, key in zip(Map, "NDSUX", strict=True):
            when = evaluating if kind == Map.SSIM else None
            self._actions.add_choice(
                menu, kind, view.map, kind, key, meaning=MEANINGS[kind], when=when
            )
        menu.addSeparator()
        scoring = menu.addMenu("&Score On")
        for number, convention in enumerate(Convention, start=4):
            self._actions.add_choice(
                scoring, convention, view.convention, convention, f"F{number}", when=evaluating
            )

    def _add_measure(self, menu: QMenu) -> None:
        window, tool = self._window, self._view.tool
        meaning = "Drag to set window and level, or to pan a photograph."
        self._actions.add_choice(menu, "Pointer", tool, None, "Esc", meaning=meaning)
        for kind in Kind:
            line = kind == Kind.LINE
            meaning = "Length, profiles and edge widths." if line else "Mean, SD, bias and scores."
            self._actions.add_choice(menu, kind, tool, kind, kind[0], meaning=meaning)
        menu.addSeparator()
        self._actions.add(menu, "Select &Next", window.rois.select_next, "Ctrl+N")
        self._actions.add(menu, "&Delete", window.rois.delete_selected, "Del", "Backspace")
        self._actions.add(menu, "&Copy Table", window.measurements.copy, "Ctrl+C")
