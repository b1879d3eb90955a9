"""Unexpected errors are logged without what they quote."""

import pytest
from click.testing import CliRunner

from srengine.cli import main
from srengine.io import SAMPLES
from srengine.study import exporting
from srengine.system import log

SECRET = "Doe^Jane"


@pytest.fixture
def upscale(tmp_path, monkeypatch):
    def export_enlarged(*arguments, **options):
        try:
            (tmp_path / SECRET / "scan.dcm").read_bytes()
        except OSError as error:
            raise KeyError(SECRET) from error

    monkeypatch.setenv("SRENGINE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(exporting, "export_enlarged", export_enlarged)
    return lambda: CliRunner().invoke(main, ["upscale", str(SAMPLES["Head MR"]), "out.dcm"])


def test_a_command_names_the_log_which_says_where_but_not_whose(upscale, tmp_path):
    result = upscale()
    assert result.exit_code == 1
    assert str(log.location()) in result.output
    logged = log.location().read_text("utf-8")
    for told in ("KeyError", "Caused by FileNotFoundError", "srengine.cli.upscale:"):
        assert told in logged
    for private in (SECRET, tmp_path.name, "scan.dcm"):
        assert private not in logged + result.output.replace(str(log.location()), "")


def test_the_message_is_printed_on_request_but_never_logged(upscale, monkeypatch):
    monkeypatch.setenv("SRENGINE_DEBUG", "1")
    assert SECRET in upscale().output
    assert SECRET not in log.location().read_text("utf-8")


def test_a_log_that_cannot_be_written_is_said_to_be(upscale, tmp_path):
    (tmp_path / "cache").touch()
    assert "cannot be written" in upscale().output


def test_the_log_does_not_grow_without_end(upscale, monkeypatch):
    monkeypatch.setattr(log, "MOST_BYTES", 5000)
    for _ in range(30):
        upscale()
    sizes = [file.stat().st_size for file in log.location().parent.iterdir()]
    assert len(sizes) == 2
    assert max(sizes) < 5500
