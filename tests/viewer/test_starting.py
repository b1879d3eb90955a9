from PySide6.QtCore import QSettings
from PySide6.QtTest import QTest

from srviewer.window import memory
from srviewer.window.main_window import MainWindow


def test_a_window_that_is_populated_on_screen_is_laid_out_like_any(
    room, scan, qtbot, settle, tmp_path
):
    def populated_late(settings):
        late = MainWindow(bare=True)
        qtbot.addWidget(late)
        late.resize(room.size())
        with qtbot.waitExposed(late):
            late.show()
        QTest.keyClick(late, " ")
        late.populate()
        memory.restore(late, settings)
        late.open([scan])
        settle(late)
        return late

    def layout(window):
        QTest.qWait(20)
        return [
            dock.size() for dock in window.docks.values() if dock.isVisible()
        ], window.grid.size()

    settings = QSettings(str(tmp_path / "settings.ini"), QSettings.Format.IniFormat)
    assert layout(populated_late(settings)) == layout(room)
    room.docks["Inside"].toggleViewAction().trigger()
    expected = layout(room)
    memory.save(room, settings)
    assert layout(populated_late(settings)) == expected
