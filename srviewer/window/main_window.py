"""The main window: its parts, and the ways in which files come and go.

It can be shown before it is populated, so nothing slow is imported at the top.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent, QPixmap
from PySide6.QtWidgets import (
    QAbstractItemView,
    QAbstractSlider,
    QAbstractSpinBox,
    QComboBox,
    QFileDialog,
    QMainWindow,
    QMessageBox,
    QStackedWidget,
    QVBoxLayout,
    QWidget,
)

from srengine import __version__
from srengine.errors import InputError
from srengine.system.files import SAMPLES, drafting
from srviewer.widgets.files import choose_target
from srviewer.widgets.theme import Label

PURPOSE = "SRViewer is for research and is not a medical device."
MOST_RECENT = 10
STEPPED_BY_KEYS = (QAbstractItemView, QAbstractSlider, QAbstractSpinBox, QComboBox)


class MainWindow(QMainWindow):
    populated = False

    def __init__(self, bare: bool = False) -> None:
        super().__init__()
        self.setWindowTitle("SRViewer")
        self.resize(self.screen().availableSize())
        starting = Label("Starting…", "muted")
        starting.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setCentralWidget(starting)
        if not bare:
            self.populate()

    def populate(self) -> None:
        self._add_model()
        self._add_widgets()
        state = self.state
        self.grid.method_clicked.connect(self.settings.tune)
        self.settings.acquisition.edge_wanted.connect(self.blur.from_edge)
        self.settings.acquisition.blur_file_wanted.connect(self.blur.from_file)
        self.blur.prompted.connect(self.status.showMessage)
        self.notice.dismissed.connect(lambda: self.warned.set(True))
        for signal in (state.failed, self.exporter.failed):
            signal.connect(self.banner.say)
        for signal in (state.choices_changed, state.study_changed):
            signal.connect(self.banner.hide)
        state.choices_changed.connect(self._warn)
        self.warned.changed.connect(self._warn)
        state.study_changed.connect(self._follow_study)
        self.setAcceptDrops(True)
        self.populated = True

    def open(self, paths: Sequence[Path]) -> None:
        """Open scans or a project. An .onnx file among them gets a panel."""
        from srengine.methods.own import is_network

        for path in filter(is_network, paths):
            self.state.show_network(path)
        if others := [path for path in paths if not is_network(path)]:
            self.publishing.open(others)

    def remember(self, paths: Sequence[Path]) -> None:
        """These become the recent files, the latest first."""
        self.recent.set(list(dict.fromkeys(paths))[:MOST_RECENT])

    def choose_files(self) -> None:
        if paths := QFileDialog.getOpenFileNames(self, "Open scans or images", self._folder())[0]:
            self.open([Path(path) for path in paths])

    def choose_folder(self) -> None:
        if path := QFileDialog.getExistingDirectory(self, "Open a folder", self._folder()):
            self.open([Path(path)])

    def export(self) -> None:
        from srengine.study.setups import Mode
        from srviewer.dialogs.export import ExportDialog

        self.state.set_mode(Mode.ENHANCE)  # so that what is written is what is seen
        if series := self.state.series:
            dialog = ExportDialog(self.state, series, self.exporter, self)
            dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            dialog.open()

    def export_degraded(self) -> None:
        formats = {".tif": "TIFF", ".png": "PNG, rounded", ".nii.gz": "NIfTI, compressed"}
        formats |= {".nii": "NIfTI", ".nrrd": "NRRD", ".mha": "MetaImage", ".npy": "NumPy"}
        path = choose_target(self, "Export as", "low-resolution.tif", formats)
        if path and (shown := self.state.shown):
            self.exporter.start_degraded(path, *shown.request[:2], self.state.degradation)

    def screenshot(self, identified: bool = False) -> QPixmap:
        """The patient is named only if that is asked for here, whatever the screen shows."""
        on_screen = self.view.identified.value
        self.view.identified.set(identified)
        picture = self.grab()
        self.view.identified.set(on_screen)
        return picture

    def save_screenshot(self, identified: bool = False) -> None:
        picture = self.screenshot(identified)
        path = choose_target(self, "Save as", "screenshot.png", {".png": "PNG"})
        try:
            if path:
                self.write_picture(picture, path)
        except InputError as error:
            self.banner.say(str(error))

    def write_picture(self, picture: QPixmap, path: Path) -> None:
        self.spare_inputs(path)
        with drafting(path) as draft:
            if not picture.save(str(draft)):
                raise InputError(f"Cannot write {path.name}: it needs a name that ends in .png.")

    def spare_inputs(self, target: Path) -> None:
        """Refuse to replace any file that is open."""
        if self.state.shown:
            self.publishing.snapshots.take().spare_inputs(target)

    def show_actual_pixels(self) -> None:
        """One pixel of a result to one of the screen."""
        if trial := self.state.trial:
            self.view.camera.zoom_to(1 / trial.pixel_size[0] / self.devicePixelRatioF())

    def about(self) -> None:
        text = f"SRViewer {__version__} compares super-resolution methods.\n\n{PURPOSE}"
        QMessageBox.about(self, "About SRViewer", text)

    def may_close(self) -> bool:
        if not self.exporter.worker.busy:
            return True
        answer = QMessageBox.question(self, "Quit", "An export is still running. Give it up?")
        return answer == QMessageBox.StandardButton.Yes

    def event(self, event: QEvent) -> bool:
        if not self.populated:
            return isinstance(event, QKeyEvent) or super().event(event)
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
        if not self.populated:
            return
        if not all(part.may_close() for part in (self, self.experiments, self.publishing)):
            event.ignore()
            return
        self.hide()  # a kernel that is being compiled cannot be interrupted
        for owner in (self.experiments, self.publishing, self.state):
            owner.shut_down()
        for part in (self.analysis, self.exporter, self.series, self.supplier, self.blur):
            part.worker.shut_down()

    def _add_model(self) -> None:
        from srviewer.dialogs.blur import BlurChooser
        from srviewer.dialogs.export import Exporter
        from srviewer.dialogs.supplying import Supplier
        from srviewer.model.analysis import Analysis
        from srviewer.model.annotations import Rois
        from srviewer.model.state import State
        from srviewer.model.tuner import Tuner
        from srviewer.model.view import Option, View

        state, view = self.state, self.view = State(), View()
        self.rois, self.exporter = Rois(state), Exporter(self.spare_inputs)
        self.analysis = Analysis(state, view, self.rois)
        self.tuner, self.supplier = Tuner(state, view), Supplier(state, self)
        self.blur = BlurChooser(state, view, self.rois, self)
        self.recent = Option[list[Path]]([])
        self.restored: dict[str, Any] = {}  # the remembered settings that it started with
        self.warned = Option(False)  # the notice about its purpose was read

    def _add_widgets(self) -> None:
        from srviewer.docks import convergence, measurements, products, series, settings
        from srviewer.panels import grid, legend, welcome
        from srviewer.window import arrangement
        from srviewer.window.bars import Banner, StatusBar
        from srviewer.window.experiments import Experiments
        from srviewer.window.menus import Menus
        from srviewer.window.publishing import Publishing
        from srviewer.window.toolbar import ToolBar

        state, view = self.state, self.view
        self.grid = grid.PanelGrid(state, view, self.analysis, self.rois)
        self.series, self.settings = series.SeriesList(state), settings.Settings(state, self.tuner)
        self.convergence = convergence.Convergence(state)
        self.products = products.Products(state, self.settings)
        self.measurements = measurements.Measurements(self.analysis, self.rois)
        self.banner, self.notice = Banner("error"), Banner("working")
        self.legend = legend.Legend(state, view)
        self.status = StatusBar(state, self.analysis, self.exporter)
        self.setStatusBar(self.status)
        self.docks = arrangement.Docks(self)
        self.experiments, self.publishing = Experiments(self), Publishing(self)
        self.menus = Menus(self)
        actions = self.menus.actions
        self.tools = ToolBar(state, view, actions)
        self.addToolBar(self.tools)
        self.welcome = welcome.Welcome(
            [actions["Open…"], actions["Open Folder…"]], [actions[name] for name in SAMPLES]
        )
        self._add_centre()
        self.docks.narrow()

    def _add_centre(self) -> None:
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
        centre.show()

    def _warn(self) -> None:
        self.notice.message.setText(f"{PURPOSE} Processed images may show detail that is not real.")
        self.notice.setVisible(self.state.enhancing and not self.warned.value)

    def _follow_study(self) -> None:
        study = self.state.study
        self._pages.setCurrentWidget(self.grid if study.series else self.welcome)
        self.grid.setFocus()
        opened = [path.absolute() for path in study.paths if path not in SAMPLES.values()]
        self.remember([*opened, *self.recent.value])

    def _folder(self) -> str:
        return str(self.recent.value[0].parent) if self.recent.value else ""
