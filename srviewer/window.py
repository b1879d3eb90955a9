"""The main window: its parts, and the ways in which files come and go."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent, QPixmap
from PySide6.QtWidgets import (
    QAbstractItemView,
    QAbstractSlider,
    QAbstractSpinBox,
    QComboBox,
    QDockWidget,
    QFileDialog,
    QMainWindow,
    QMessageBox,
    QStackedWidget,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from srengine import __version__
from srengine.io import SAMPLES
from srviewer.analysis import Analysis
from srviewer.bars import Banner, StatusBar
from srviewer.docks.convergence import Convergence
from srviewer.docks.inside import Inside
from srviewer.docks.measurements import Measurements
from srviewer.docks.series import SeriesList
from srviewer.docks.settings import Settings
from srviewer.experiments import Experiments
from srviewer.export import ExportDialog, Exporter
from srviewer.menus import Menus
from srviewer.panels.grid import PanelGrid
from srviewer.panels.legend import Legend
from srviewer.panels.welcome import Welcome
from srviewer.publishing import Publishing
from srviewer.state import State
from srviewer.supplying import Supplier
from srviewer.toolbar import ToolBar
from srviewer.tools.figures import Figures
from srviewer.tuner import Tuner
from srviewer.view import Option, View

PURPOSE = "SRViewer is for research and is not a medical device."
MOST_RECENT = 10
STEPPED_BY_KEYS = (QAbstractItemView, QAbstractSlider, QAbstractSpinBox, QComboBox)


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle("SRViewer")
        self.setAcceptDrops(True)
        self.state, self.view, self.exporter = State(), View(), Exporter()
        state, view = self.state, self.view
        self.figures = Figures(state)
        self.analysis = Analysis(state, view, self.figures)
        self.tuner, self.supplier = Tuner(state, view), Supplier(state, self)
        self.recent = Option[list[Path]]([])
        self.warned = Option(False)  # the notice about its purpose was read

        self.grid = PanelGrid(state, view, self.analysis, self.figures)
        self.series, self.settings = SeriesList(state), Settings(state, self.tuner)
        self.convergence, self.inside = Convergence(state), Inside(state, self.settings)
        self.measurements = Measurements(self.analysis, self.figures)
        self.banner, self.notice = Banner("error"), Banner("working")
        self.legend = Legend(state, view)
        self.status = StatusBar(state, self.analysis, self.exporter)
        self.setStatusBar(self.status)
        self._add_docks()
        self.experiments, self.publishing = Experiments(self), Publishing(self)
        self.menus = Menus(self)
        self.tools = ToolBar(state, view, self.menus.actions)
        self.addToolBar(self.tools)
        self._add_centre()

        self.grid.method_clicked.connect(self.settings.tune)
        self.figures.drawn.connect(self._show_measurements)
        self.notice.dismissed.connect(lambda: self.warned.set(True))
        for signal in (state.failed, self.exporter.failed):
            signal.connect(self.banner.say)
        for signal in (state.choices_changed, state.study_changed):
            signal.connect(self.banner.hide)
        state.choices_changed.connect(self._warn)
        self.warned.changed.connect(self._warn)
        state.study_changed.connect(self._follow_study)
        self.resize(self.screen().availableSize())

    def open(self, paths: Sequence[Path]) -> None:
        self.publishing.open(paths)

    def choose_files(self) -> None:
        if paths := QFileDialog.getOpenFileNames(self, "Open scans or images", self._folder())[0]:
            self.open([Path(path) for path in paths])

    def choose_folder(self) -> None:
        if path := QFileDialog.getExistingDirectory(self, "Open a folder", self._folder()):
            self.open([Path(path)])

    def export(self) -> None:
        self.state.set_enhancing(True)  # so that what is written is what is seen
        if series := self.state.series:
            dialog = ExportDialog(self.state, series, self.exporter, self)
            dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            dialog.open()

    def export_degraded(self) -> None:
        formats = "TIFF (*.tif);;PNG, rounded (*.png);;NIfTI (*.nii.gz);;NumPy (*.npy)"
        path = QFileDialog.getSaveFileName(self, "Export as", "low-resolution.tif", formats)[0]
        if path and (shown := self.state.shown):
            series, number, _ = shown.request
            self.exporter.start_degraded(Path(path), series.only(number), self.state.degradation)

    def screenshot(self, identified: bool = False) -> QPixmap:
        """The patient is named only if that is asked for here, whatever the screen shows."""
        on_screen = self.view.identified.value
        self.view.identified.set(identified)
        picture = self.grab()
        self.view.identified.set(on_screen)
        return picture

    def save_screenshot(self, identified: bool = False) -> None:
        picture = self.screenshot(identified)
        path = QFileDialog.getSaveFileName(self, "Save as", "screenshot.png", "PNG (*.png)")[0]
        if path and not picture.save(path, None if Path(path).suffix else "PNG"):
            self.banner.say(f"Cannot write {Path(path).name}: use a writable folder and .png.")

    def show_actual_pixels(self) -> None:
        """One pixel of a result to one of the screen."""
        if trial := self.state.trial:
            self.view.camera.zoom_to(1 / trial.pixel_size / self.devicePixelRatioF())

    def about(self) -> None:
        text = f"SRViewer {__version__} compares super-resolution methods.\n\n{PURPOSE}"
        QMessageBox.about(self, "About SRViewer", text)

    def may_close(self) -> bool:
        if not self.exporter.worker.busy:
            return True
        answer = QMessageBox.question(self, "Quit", "An export is still running. Give it up?")
        return answer == QMessageBox.StandardButton.Yes

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.WindowDeactivate:  # Space is let go elsewhere
            self.view.peeking.reset()
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            stepping = Qt.Key.Key_Home <= event.key() <= Qt.Key.Key_PageDown
            if stepping and isinstance(self.focusWidget(), STEPPED_BY_KEYS):
                event.accept()  # the control's own arrow keys come before the menus'
                return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space:
            self.view.peeking.set(True)

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and not event.isAutoRepeat():
            self.view.peeking.reset()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        urls = event.mimeData().urls()
        self.open([Path(url.toLocalFile()) for url in urls if url.isLocalFile()])

    def closeEvent(self, event: QCloseEvent) -> None:
        if not all(part.may_close() for part in (self, self.experiments, self.publishing)):
            event.ignore()
            return
        self.hide()  # a kernel that is being compiled cannot be interrupted
        for owner in (self.experiments, self.publishing, self.state):
            owner.shut_down()
        for part in (self.analysis, self.exporter, self.series, self.supplier):
            part.worker.shut_down()

    def _add_docks(self) -> None:
        self.docks: dict[str, QDockWidget] = {}
        left, bottom = Qt.DockWidgetArea.LeftDockWidgetArea, Qt.DockWidgetArea.BottomDockWidgetArea
        right = Qt.DockWidgetArea.RightDockWidgetArea
        self.setTabPosition(right, QTabWidget.TabPosition.North)
        self.setCorner(Qt.Corner.BottomLeftCorner, left)
        for name, widget, area in (
            ("Series", self.series, left),
            ("Settings", self.settings, left),
            ("Measurements", self.measurements, bottom),
            ("Iterations", self.convergence, right),
            ("Inside", self.inside, right),
        ):
            dock = self.docks[name] = QDockWidget(name)
            dock.setObjectName(name)
            dock.setTitleBarWidget(QWidget())  # the images get the space
            dock.setWidget(widget)
            self.addDockWidget(area, dock)
        self.tabifyDockWidget(self.docks["Iterations"], self.docks["Inside"])
        for name in ("Measurements", "Iterations", "Inside"):
            self.docks[name].hide()
        for name in ("Iterations", "Inside"):
            reveal = partial(self._reveal, self.docks[name])
            self.docks[name].toggleViewAction().triggered.connect(reveal)
        self.measurements.buttons["Hide"].clicked.connect(self.docks["Measurements"].hide)
        self.resizeDocks([self.docks["Settings"]], [1], Qt.Orientation.Horizontal)
        self._size_series(1)
        self.series.wants_height.connect(self._size_series)

    def _reveal(self, dock: QDockWidget) -> None:
        if not dock.isHidden():
            dock.raise_()
            self.resizeDocks([dock], [self.width() // 4], Qt.Orientation.Horizontal)

    def _add_centre(self) -> None:
        actions = self.menus.actions
        self.welcome = Welcome(
            [actions["Open…"], actions["Open Folder…"]], [actions[name] for name in SAMPLES]
        )
        self._pages = QStackedWidget()
        self._pages.addWidget(self.welcome)
        self._pages.addWidget(self.grid)
        centre = QWidget()
        self.setCentralWidget(centre)
        column = QVBoxLayout(centre)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        for part in (self.banner, self.notice, self._pages, self.legend):
            column.addWidget(part, stretch=part is self._pages)

    def _size_series(self, height: int) -> None:
        """The settings get the rest, or Qt would shrink both in proportion."""
        docks = [self.docks["Series"], self.docks["Settings"]]
        rest = sum(dock.height() for dock in docks) - height
        self.resizeDocks(docks, [max(height, 1), max(rest, 1)], Qt.Orientation.Vertical)

    def _show_measurements(self) -> None:
        if (dock := self.docks["Measurements"]).isHidden():
            dock.show()
            rows = len(self.view.sources) + len(self.state.entries)
            self.resizeDocks([dock], [self.measurements.height_for(rows)], Qt.Orientation.Vertical)

    def _warn(self) -> None:
        self.notice.message.setText(f"{PURPOSE} Processed images may show detail that is not real.")
        self.notice.setVisible(self.state.enhancing and not self.warned.value)

    def _follow_study(self) -> None:
        study = self.state.study
        self._pages.setCurrentWidget(self.grid if study.series else self.welcome)
        self.grid.setFocus()
        opened = [path.absolute() for path in study.paths if path not in SAMPLES.values()]
        self.recent.set(list(dict.fromkeys([*opened, *self.recent.value]))[:MOST_RECENT])

    def _folder(self) -> str:
        return str(self.recent.value[0].parent) if self.recent.value else ""
