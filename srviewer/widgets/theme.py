"""Dark and quiet, so that the images are the brightest thing on screen."""

from html import escape

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import QApplication, QLabel, QSizePolicy, QToolButton

from srengine.system.files import RESOURCES

BACKGROUND = "#16191d"
FIELD = "#20252b"
LINE = "#2d333b"
TEXT = "#cdd3da"
MUTED = "#8b949e"
FAINT = "#5a626c"
ACCENT = "#5fb3d9"
WORKING = "#d9b35f"
ERROR = "#f0a39a"
ROI = "#8fe388"
CURVES = (
    *("#ffffff", MUTED, "#e69f00", "#56b4e9", "#2fbf8f", "#f0e442", "#e08fc0", "#f0703c"),
    *("#9d8cff", "#a6e85a", "#5ae8e0", "#c9a27a"),
)

STYLE_SHEET = f"""
QLabel[tone="muted"] {{ color: {MUTED}; }}
QLabel[tone="faint"], QLabel:disabled {{ color: {FAINT}; }}
QLabel[tone="accent"] {{ color: {ACCENT}; }}
QLabel[tone="working"] {{ color: {WORKING}; }}
QLabel[tone="error"] {{ color: {ERROR}; }}
QLabel[tone="title"] {{ font-weight: 600; }}
QMenuBar, QStatusBar {{ background: {BACKGROUND}; }}
QStatusBar::item {{ border: none; }}
QProgressBar {{ border: none; background: transparent; }}
QProgressBar::chunk {{ background: {WORKING}; }}
QToolTip {{ color: {TEXT}; background: {FIELD}; border: 1px solid {LINE}; padding: 4px; }}
QuietButton {{ border: none; color: {MUTED}; padding: 2px; }}
QuietButton:hover, QuietButton:focus {{ color: {ACCENT}; }}
QuietButton:disabled {{ color: {LINE}; }}
QScrollBar:vertical {{ background: transparent; width: 8px; }}
QScrollBar::handle:vertical {{ background: {LINE}; border-radius: 3px; min-height: 24px; }}
QScrollBar::add-line, QScrollBar::sub-line {{ height: 0; }}
QScrollBar::add-page, QScrollBar::sub-page {{ background: transparent; }}
Banner {{ background: #3a2224; }}
Banner[tone="working"] {{ background: #33301f; }}
QMainWindow::separator {{ background: {LINE}; width: 1px; height: 1px; }}
QToolBar {{ border: none; border-bottom: 1px solid {LINE}; padding: 2px 6px; spacing: 1px; }}
QToolBar {{ background: {BACKGROUND}; }}
QToolBar::separator {{ background: {LINE}; width: 1px; margin: 4px 7px; }}
QToolBar QToolButton {{ border: 1px solid transparent; border-radius: 3px; padding: 2px 4px; }}
QToolBar QToolButton:hover {{ background: {FIELD}; }}
QToolBar QToolButton:checked {{ background: {LINE}; color: {ACCENT}; }}
QToolBar QToolButton#mode:checked {{ background: {ACCENT}; color: {BACKGROUND}; }}
QToolBar QToolButton:focus {{ border-color: {TEXT}; }}
ParameterSlider {{ max-height: 12px; }}
ParameterSlider::groove {{ height: 2px; background: {LINE}; }}
ParameterSlider::sub-page {{ background: {FAINT}; }}
ParameterSlider::handle {{ background: {MUTED}; width: 10px; margin: -4px 0; border-radius: 5px; }}
ParameterSlider::handle:hover, ParameterSlider::handle:focus {{ background: {ACCENT}; }}
Wipe QComboBox {{ font-weight: 600; }}
QListWidget, QTableWidget {{ border: none; background: transparent; }}
QListWidget::item {{ padding: 2px 8px; }}
QListWidget::item:selected, QTableWidget::item:selected {{ background: {LINE}; color: {TEXT}; }}
QHeaderView, QHeaderView::section, QTableCornerButton::section {{
    border: none; background: {BACKGROUND}; color: {MUTED};
}}
QHeaderView::section {{ padding: 0 3px; }}
"""


def apply(application: QApplication) -> None:
    application.setStyle("Fusion")
    application.styleHints().setColorScheme(Qt.ColorScheme.Dark)
    role = QPalette.ColorRole
    palette = QPalette(QColor(FIELD), QColor(BACKGROUND))
    for colour, roles in {
        FIELD: (role.Base, role.Button),
        TEXT: (role.Text, role.WindowText, role.ButtonText),
        MUTED: (role.PlaceholderText,),
        ACCENT: (role.Highlight, role.Accent, role.Link),
        BACKGROUND: (role.HighlightedText,),
    }.items():
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.Text, role.WindowText, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(FAINT))
    application.setPalette(palette)
    application.setStyleSheet(STYLE_SHEET)
    application.setWindowIcon(QIcon(str(RESOURCES / "icons" / "srviewer.svg")))


def tip(text: str) -> str:
    """A tooltip that wraps, and whose text is never read as markup."""
    return text and "".join(f"<p>{escape(line)}</p>" for line in text.splitlines())


class Label(QLabel):
    """A label in one of the theme's tones. Its text is never read as markup."""

    def __init__(self, text: str = "", tone: str = "") -> None:
        super().__init__(text)
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("tone", tone)

    def set_tone(self, tone: str) -> None:
        if tone != self.property("tone"):
            self.setProperty("tone", tone)
            self.style().polish(self)


class Line(Label):
    """Takes the room that is left, and ends in … if that is too little. A plain label would cut
    off the first digits of a number."""

    def __init__(self, tone: str = "") -> None:
        super().__init__(tone=tone)
        self.brief = ""  # in place of a text that does not fit
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def paintEvent(self, event: QPaintEvent) -> None:
        metrics, text = self.fontMetrics(), self.text()
        if metrics.horizontalAdvance(text) > self.width():
            text = metrics.elidedText(self.brief or text, Qt.TextElideMode.ElideRight, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment() | Qt.TextFlag.TextSingleLine, text)


class QuietButton(QToolButton):
    """A word to click, without a frame."""

    def __init__(self, text: str) -> None:
        super().__init__()
        self.setText(text)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
