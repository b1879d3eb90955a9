"""Finished scores, kept so that a run continues where it stopped.

Each is stored under its task's checksum: no names, paths or pixels.
"""

import sqlite3
import time
from pathlib import Path
from typing import Any

from srengine.monitor import announce
from srengine.study.experiments.task import Mark
from srengine.system.files import cache_folder

KEPT_SECONDS = 90 * 24 * 3600
DAMAGE = (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT)


def location() -> Path:
    return cache_folder() / "scores-1.sqlite"


class Journal:
    """The run matters more than its journal, so one that cannot be used is done without."""

    def __init__(self) -> None:
        self._database: sqlite3.Connection | None = None
        self._ask("DELETE FROM marks WHERE stored < ?", time.time() - KEPT_SECONDS)

    def recall(self, key: str) -> Mark | None:
        row = self._ask("SELECT psnr, ssim, seconds, threads FROM marks WHERE key = ?", key)
        if not row:
            return None
        psnr, ssim, seconds = (float("nan" if value is None else value) for value in row[:3])
        return Mark(psnr, ssim, seconds, row[3], recalled=True)

    def keep(self, key: str, mark: Mark) -> None:
        self._ask("REPLACE INTO marks VALUES (?, ?, ?, ?, ?, ?)", key, *mark[:4], time.time())

    def close(self) -> None:
        if self._database:
            self._database.close()
        self._database = None

    def _ask(self, statement: str, *values: Any) -> Any:
        try:
            try:
                return self._open().execute(statement, values).fetchone()
            except sqlite3.DatabaseError as error:
                if error.sqlite_errorcode not in DAMAGE:
                    raise
                self.close()
                location().unlink()
                return self._open().execute(statement, values).fetchone()
        except (OSError, sqlite3.Error):
            self.close()
            announce("The cache cannot be written, so this run cannot be continued if it stops")
            return None

    def _open(self) -> sqlite3.Connection:
        if not self._database:
            location().parent.mkdir(parents=True, exist_ok=True)
            self._database = sqlite3.connect(location(), isolation_level=None)
            self._database.execute(
                "CREATE TABLE IF NOT EXISTS marks "
                "(key PRIMARY KEY, psnr, ssim, seconds, threads, stored)"
            )
        return self._database
