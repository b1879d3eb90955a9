"""One image with its title, score and progress; and the wipe, which has two of each."""

from collections.abc import Mapping

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QComboBox,
    QGridLayout,
    QHBoxLayout,
    QProgressBar,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from srviewer.panels.canvas import Canvas, WipeCanvas
from srviewer.panels.content import Caption, Content, Picture
from srviewer.panels.shading import PictureItem
from srviewer.widgets.theme import Label, Line, tip

TITLE_WIDTH = 68  # that it keeps in a narrow panel


class Side:
    """The widgets that show one `Content`."""

    def __init__(self, title: QWidget, item: PictureItem) -> None:
        self._item, self._shown = item, Caption("")
        self.caption, self.notice = Line(), Label()
        self.caption.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.notice.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.notice.setWordWrap(True)
        self.notice.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.notice.hide()
        self.progress = QProgressBar(textVisible=False)
        self.progress.setFixedHeight(2)
        self.progress.setAccessibleName("Progress")
        self.header = QWidget()
        row = self.row = QHBoxLayout()
        row.setContentsMargins(8, 4, 8, 2)
        row.setSpacing(8)
        row.addWidget(title)
        row.addWidget(self.caption, stretch=1)
        column = QVBoxLayout(self.header)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addLayout(row)
        column.addWidget(self.progress)

    def show(self, content: Content) -> None:
        picture, caption = content
        self._item.show_picture(picture)
        self.notice.setText(picture.notice)
        self.notice.set_tone("error" if picture.failed else "")
        self.notice.setVisible(bool(picture.notice))
        if caption != self._shown:
            self._shown = caption
            self.caption.brief = caption.text.replace("  SSIM ", "").removeprefix("data ")
            self.caption.setText(caption.text)
            self.caption.set_tone(caption.tone)
            self.caption.setToolTip(tip(caption.tip))
            self.progress.setValue(round(100 * caption.progress))


class Framed(QWidget):
    def __init__(self, canvas: Canvas, sides: list[Side], parent: QWidget) -> None:
        super().__init__(parent)
        self.canvas, self.sides = canvas, sides
        grid, notices = QGridLayout(self), QHBoxLayout(canvas)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(0)
        for column, side in enumerate(sides):
            grid.addWidget(side.header, 0, column)
            grid.setColumnStretch(column, 1)
            notices.addWidget(side.notice)
        grid.addWidget(canvas, 1, 0, 1, len(sides))
        grid.setRowStretch(1, 1)
        self.hide()

    def clear(self) -> None:
        """A hidden panel holds on to no image."""
        for side in self.sides:
            side.show(Content(Picture(), Caption("")))


class Panel(Framed):
    def __init__(self, canvas: Canvas, parent: QWidget) -> None:
        self.title = Line(tone="title")
        super().__init__(canvas, [Side(self.title, canvas.item)], parent)
        self.caption, self.notice = self.sides[0].caption, self.sides[0].notice
        # A long title gives way to the score.
        self.caption.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        self.caption.setMinimumWidth(1)
        self.sides[0].row.setStretch(0, 1)
        self.sides[0].row.setStretch(1, 0)

    def show_content(self, content: Content) -> None:
        if content.caption.title != self.title.text():
            self.title.setText(content.caption.title)
            self.title.setMinimumWidth(min(self.title.sizeHint().width(), TITLE_WIDTH))
            self.canvas.setAccessibleName(f"{content.caption.title} image")
        self.sides[0].show(content)


class Wipe(Framed):
    chosen = Signal()

    def __init__(self, canvas: WipeCanvas, parent: QWidget) -> None:
        self.choices = [QComboBox(), QComboBox()]
        sides = list(map(Side, self.choices, (canvas.item, canvas.right_item)))
        super().__init__(canvas, sides, parent)
        for side in sides:  # or the left score would stand beside the right title
            side.caption.setAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        self._titles: Mapping[str, str] = {}
        canvas.setAccessibleName("Wipe between two images")
        for choice, name in zip(self.choices, ("Left image", "Right image"), strict=True):
            choice.setAccessibleName(name)
            choice.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
            choice.activated.connect(self.chosen)

    def offer(self, titles: Mapping[str, str]) -> None:
        """At first, the reference is on the left and the last method on the right."""
        if titles != self._titles:
            self._titles = titles
            for choice, fallback in zip(self.choices, (0, len(titles) - 1), strict=True):
                chosen = choice.currentData()
                choice.clear()
                for name, title in titles.items():
                    choice.addItem(title, name)
                choice.setCurrentIndex(choice.findData(chosen) if chosen in titles else fallback)

    def show_contents(self, contents: Mapping[str, Content]) -> None:
        for choice, side in zip(self.choices, self.sides, strict=True):
            side.show(contents.get(choice.currentData(), contents["original"]))
