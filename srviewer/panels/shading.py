"""From values to colours: an image or a map under the shared camera and levels."""

import pyqtgraph as pg
from PySide6.QtGui import QTransform

from srengine.arrays import Pixels
from srengine.display.maps import Map
from srengine.display.shades import map_shades
from srengine.imaging.colour import without_alpha
from srviewer.model.view import View
from srviewer.panels.content import Picture


class PictureItem(pg.ImageItem):  # type: ignore[misc]
    def __init__(self, view: View) -> None:
        super().__init__(axisOrder="row-major")
        self._view, self.picture = view, Picture()
        self._source: Pixels | None = None
        view.camera.changed.connect(self._place)
        view.levels.changed.connect(self._shade)

    def show_picture(self, picture: Picture) -> None:
        self.picture = picture
        self.setOpacity(0.35 if picture.dimmed else 1.0)
        source = picture.layer.image if picture.layer else None
        if source is self._source:
            return
        self._source = source
        if source is None:
            self.clear()
        else:
            self.setImage(without_alpha(source), autoLevels=False)
            self._shade()
            self._place()

    def _place(self) -> None:
        if layer := self.picture.layer:
            enlarge = QTransform.fromScale(*layer.pixel_size)
            self.setTransform(enlarge * self._view.camera.transform())

    def _shade(self) -> None:
        levels, kind = self._view.levels, self.picture.map
        span, table = levels.shades if kind == Map.NONE else map_shades(kind, levels.width)
        self.setLookupTable(table, update=False)
        self.setLevels(span)
