import gc

import numpy as np
import pydicom
import pytest
from pydicom import uid
from PySide6.QtCore import QPoint, QPointF, Qt, QThread
from PySide6.QtGui import QKeySequence, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from srengine.io import SAMPLES
from srviewer.widgets import theme
from srviewer.window.main_window import MainWindow

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


@pytest.fixture(autouse=True)
def collect_garbage_in_this_thread_only():
    """As the application does: earlier tests' windows must not be destroyed by a worker."""
    gc.disable()
    yield
    gc.collect()
    gc.enable()


class User:
    """Sends input to the window, which passes it on as it does a real mouse's and keyboard's."""

    def __init__(self, window):
        self.window = window

    def press(self, *keys):
        for key in keys:
            QTest.keySequence(self.window.windowHandle(), QKeySequence(key))

    def type_into(self, editor, text):
        editor.setFocus()
        QTest.keyClick(editor, Qt.Key.Key_A, Qt.KeyboardModifier.ControlModifier)
        QTest.keyClicks(editor, text)
        QTest.keyClick(editor, Qt.Key.Key_Return)

    def point(self, widget, at):
        QTest.mouseMove(self.window.windowHandle(), self._in_window(widget, at))

    def click(self, widget, at=None, twice=False):
        QApplication.processEvents()  # so that it has its place
        act = QTest.mouseDClick if twice else QTest.mouseClick
        at = self._in_window(widget, at or widget.rect().center())
        act(self.window.windowHandle(), LEFT, PLAIN, at)

    def drag(self, widget, start, end, button=LEFT, modifiers=PLAIN):
        handle = self.window.windowHandle()
        start, end = self._in_window(widget, start), self._in_window(widget, end)
        QTest.mousePress(handle, button, modifiers, start)
        QTest.mouseMove(handle, (start + end) / 2)
        QTest.mouseMove(handle, end)
        QTest.mouseRelease(handle, button, modifiers, end)

    def turn_wheel(self, widget, notches, at=(50, 50), modifiers=PLAIN):
        at, turn = QPointF(*at), QPoint(0, round(120 * notches))
        buttons, phase = Qt.MouseButton.NoButton, Qt.ScrollPhase.NoScrollPhase
        event = QWheelEvent(at, at, QPoint(), turn, buttons, modifiers, phase, False)
        QApplication.sendEvent(getattr(widget, "viewport", lambda: widget)(), event)

    def canvas(self, name):
        return self.window.grid.panels[name].canvas

    def panels(self):
        return {name: p for name, p in self.window.grid.panels.items() if p.isVisible()}

    def titles(self):
        return [panel.title.text() for panel in self.panels().values()]

    def fields(self):
        """Where the panels draw their images."""
        rectangles = (panel.canvas.item.sceneBoundingRect() for panel in self.panels().values())
        return {tuple(np.round(rectangle.getRect(), 6)) for rectangle in rectangles}

    def see(self, widget):
        """The widget's red, green and blue, in the screen's own pixels."""
        QApplication.processEvents()
        picture = widget.grab().toImage()
        shape = picture.height(), picture.width(), 4
        return np.array(picture.constBits()).reshape(shape)[..., 2::-1].astype(int)

    def table(self):
        table = self.window.measurements.table
        columns = [table.horizontalHeaderItem(c).text() for c in range(table.columnCount())]
        return {
            table.verticalHeaderItem(row).text(): {
                name: table.item(row, column).text() for column, name in enumerate(columns)
            }
            for row in range(table.rowCount())
        }

    def _in_window(self, widget, at):
        return widget.mapTo(self.window, at if isinstance(at, QPoint) else QPoint(*map(round, at)))


@pytest.fixture(scope="session")
def application(qapp):
    theme.apply(qapp)
    gc.collect()
    gc.freeze()  # or each test's collection would walk through all the libraries again


@pytest.fixture
def settle(qtbot):
    def wait(window):
        workers = window.analysis.worker, window.series.worker, window.exporter.worker
        qtbot.waitUntil(
            lambda: not (window.state.busy or any(worker.busy for worker in workers)),
            timeout=120_000,
        )

    return wait


def discard_changes(window):
    """So that closing asks nothing."""
    window.publishing.projects.forget()
    window.rois._forget()


@pytest.fixture
def new_window(application, qtbot):
    """Makes a window with nothing open. None may leave a thread behind."""
    threads = []

    def make():
        window = MainWindow()
        qtbot.addWidget(window, before_close_func=discard_changes)
        for owner in (window, window.state, window.analysis, window.exporter):
            threads.extend(owner.findChildren(QThread))
        window.resize(1366, 768)
        with qtbot.waitActive(window):
            window.show()
            window.activateWindow()
        return window

    yield make
    assert not any(thread.isRunning() for thread in threads)


@pytest.fixture
def empty(new_window):
    return new_window()


@pytest.fixture
def user(empty):
    return User(empty)


@pytest.fixture
def quick(empty):
    """Nothing is open yet, and the methods take few iterations."""
    for name in ("asds", "amdl"):
        empty.state.set_parameters(name, empty.state.parameters[name].replace(iterations=2))
    return empty


@pytest.fixture
def window(quick, settle):
    """Open on the MR sample, with quick methods and all their results in."""
    quick.open([SAMPLES["Head MR"]])
    settle(quick)
    return quick


@pytest.fixture
def untuned(empty, settle):
    """Open on the MR sample, with the default parameters."""
    empty.open([SAMPLES["Head MR"]])
    settle(empty)
    return empty


@pytest.fixture(scope="session")
def volume():
    """Seven slices in HU, all different: a body in air, with a block of bone off its centre."""
    rows, columns = np.mgrid[:48, :72]
    inside = np.hypot((rows - 24) / 21, (columns - 36) / 33) < 1
    tissue = np.random.default_rng(0).normal(0, 8, (7, 48, 72)) + 10 * np.arange(7)[:, None, None]
    slices = np.where(inside, tissue.round(), -1000)
    slices[:, 12:24, 42:60] = 900
    return slices


@pytest.fixture
def scan(volume, tmp_path):
    """`volume` as a folder of CT files, with pixels 1 mm high and 0.5 mm wide."""
    folder = tmp_path / "scan"
    folder.mkdir()
    for number, pixels in enumerate(volume):
        header = pydicom.Dataset()
        header.update(
            {
                "SOPClassUID": uid.CTImageStorage,
                "SOPInstanceUID": f"1.2.3.4.{number + 1}",
                "SeriesInstanceUID": "1.2.3.4",
                "StudyInstanceUID": "1.2.3",
                "Modality": "CT",
                "SeriesDescription": "=1+1 <b>chest</b>",
                "PatientName": "Secret^Name",
                "PatientID": "ID12345",
                "InstanceNumber": number + 1,
                "ImagePositionPatient": [0, 0, 2 * number],
                "ImageOrientationPatient": [1, 0, 0, 0, 1, 0],
                "PixelSpacing": [1, 0.5],
                "RescaleSlope": 1,
                "RescaleIntercept": -1024,
                "WindowCenter": 100,
                "WindowWidth": 1600,
            }
        )
        stored = (pixels + 1024).astype(np.uint16)
        header.set_pixel_data(stored, "MONOCHROME2", 16, generate_instance_uid=False)
        header.save_as(folder / f"{number}.dcm", enforce_file_format=True)
    return folder


@pytest.fixture
def room(quick, scan, settle):
    """Open on the middle slice of `scan`, with quick methods."""
    quick.open([scan])
    settle(quick)
    return quick
