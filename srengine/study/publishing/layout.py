"""Where everything goes on a figure's page."""

import math
from string import ascii_lowercase

from srengine.study.publishing.composition import ColourBar, Composition, Panel
from srengine.study.publishing.options import FigureOptions
from srengine.study.publishing.page import Page, Place, house_style

MARK = "#ffc400"  # stands out on grey, and on both ends of the maps
DPI = 300  # the least, unless a magnification is chosen
PANEL_MM = 27  # the narrowest under which a score fits
GAP_MM = 1.2
CORNER = 0.5  # the most of a panel's side that an inset in its corner takes
ASPECT_TOLERANCE = 0.02


def draw(composition: Composition, options: FigureOptions, kind: str) -> bytes:
    with house_style():
        return _Layout(composition, options, whole=kind == "png").draw(kind)


def _whole_pixel(across: int, aspect: float, fixed: bool) -> tuple[int, int]:
    """The width and height for one pixel. It grows a little if that brings it nearer its shape."""
    widths = range(across, across + (1 if fixed else 8))
    sizes = [(width, max(round(width * aspect), 1)) for width in widths]
    return min(sizes, key=lambda size: max(abs(size[1] / size[0] / aspect - 1), ASPECT_TOLERANCE))


class _Layout:
    def __init__(self, composition: Composition, options: FigureOptions, whole: bool) -> None:
        self.composition, self.options = composition, options
        count, (rows, columns) = len(composition.panels), composition.panels[0].colours.shape[:2]
        even = math.ceil(count / math.ceil(count / max(options.width // PANEL_MM, 1)))
        self.columns = min(options.columns or even, count)
        panel_mm = (options.width - GAP_MM) / self.columns - GAP_MM
        across = options.magnification or math.ceil(panel_mm / 25.4 * DPI / columns)
        self.pixel: tuple[int, float] = across, across * composition.aspect
        if whole:
            self.pixel = _whole_pixel(across, composition.aspect, fixed=bool(options.magnification))
        self.width, self.height = columns * self.pixel[0], rows * self.pixel[1]
        self.gap = max(round(self.width / panel_mm * GAP_MM), 2)
        self.page = Page(self.columns * (self.width + self.gap) + self.gap, options.width)

    def draw(self, kind: str) -> bytes:
        page, composition, gap = self.page, self.composition, self.gap
        room = page.width - 2 * gap
        top = page.write(self.options.title, page.width / 2, gap, room, size="large")
        top += gap if self.options.title else 0
        for first in range(0, len(composition.panels), self.columns):
            top = self._draw_row(first, math.ceil(top)) + 2 * gap
        if composition.bar:
            top = self._draw_bar(composition.bar, top) + gap
        protocol = [composition.protocol] if self.options.protocol else []
        for note in (*protocol, *composition.remarks):
            top = page.write(note, gap, top, room, "left")
        return page.render(math.ceil(top + gap), kind)

    def _draw_row(self, first: int, top: int) -> float:
        panels = self.composition.panels[first : first + self.columns]
        middles, ends = [], []
        for column, panel in enumerate(panels):
            left = self.gap + column * (self.width + self.gap)
            foot = self._draw_images(panel, Place(left, top, self.width, self.height))
            letter = ascii_lowercase[(first + column) % 26] * ((first + column) // 26 + 1)
            middles.append(left + self.width / 2)
            label = f"({letter}) {panel.title}"
            ends.append(self.page.write(label, middles[-1], foot + self.gap / 2, self.width))
        if not self.options.scores:
            return max(ends)
        return max(
            self.page.write(panel.score, middle, max(ends), self.width)
            for panel, middle in zip(panels, middles, strict=True)
        )

    def _draw_images(self, panel: Panel, place: Place) -> float:
        page, box, (across, down) = self.page, self.composition.box, self.pixel
        page.paste(panel.colours, place)
        foot = place.top + place.height
        if self.options.insets == "none":
            return foot
        left, top = place.left + box.left * across, place.top + box.top * down
        marked = Place(left, top, box.width * across, box.height * down)
        inset = self._inset(place, marked)
        page.frame(marked, MARK)
        page.paste(box.cut(panel.colours), inset)
        page.frame(inset, MARK)
        return max(foot, inset.top + inset.height)

    def _inset(self, panel: Place, marked: Place) -> Place:
        share = CORNER if self.options.insets == "corner" else 1
        most = share * min(panel.width / marked.width, panel.height / marked.height)
        # The zoom keeps a pixel's width and height whole numbers.
        across, down = self.pixel
        steps = math.gcd(across, int(down)) if down % 1 == 0 else across
        zoomed = max(math.floor(most * steps + 1e-9), steps if share == 1 else 1)
        width, height = marked.width * zoomed / steps, marked.height * zoomed / steps
        spare_width, spare_height = panel.width - width, panel.height - height
        if share == 1:
            below = panel.top + panel.height + self.gap
            return Place(panel.left + spare_width // 2, below, width, height)
        # The corner farthest from the mark.
        right = 2 * (marked.left - panel.left) + marked.width <= panel.width
        bottom = 2 * (marked.top - panel.top) + marked.height <= panel.height
        return Place(
            panel.left + spare_width * right, panel.top + spare_height * bottom, width, height
        )

    def _draw_bar(self, bar: ColourBar, top: float) -> float:
        page, gap, steps = self.page, self.gap, bar.colours.shape[1]
        top = math.ceil(
            page.write(bar.heading, page.width / 2, top, page.width - 2 * gap) + gap / 2
        )
        wanted = max(page.width // 3, 1)
        colours = bar.colours[:, :: math.ceil(steps / wanted)]
        width = wanted // colours.shape[1] * colours.shape[1]
        left = (page.width - width) // 2
        page.paste(colours, Place(left, top, width, math.ceil(page.line)))
        page.write(bar.low, left - gap, top, left, "right")
        return page.write(bar.high, left + width + gap, top, left, "left")
