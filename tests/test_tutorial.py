import csv
import re
import shlex
from pathlib import Path

from click.testing import CliRunner

from srengine.cli import main

TUTORIAL = Path(__file__).parents[1] / "docs" / "tutorial.md"


def test_the_tutorials_commands_agree_with_each_other(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    printed = []
    for kind, block in re.findall(r"```(\w+)\n(.*?)```", TUTORIAL.read_text("utf-8"), re.DOTALL):
        if kind == "toml":
            Path("work.srproj").write_text(block, "utf-8")
            continue
        for program, *arguments in map(shlex.split, block.splitlines()):
            result = CliRunner().invoke(main, arguments)
            assert (program, result.exit_code) == ("srengine", 0), result.output
            printed.append(result.output)
            for name in re.findall(r"--(?:csv|latex|markdown|figure) (\S+)", " ".join(arguments)):
                assert Path(name).stat().st_size > 200

    with Path("eta.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    [swept] = {
        f"{float(row['psnr']):.2f}"
        for row in rows
        if row["table"] == "means"
        and (float(row["nonlocal_weight"]), float(row["noise"])) == (0.12, 0)
    }
    assert swept in Path("table.md").read_text("utf-8")
    assert swept in printed[-1]
    assert f"{swept} dB" in Path("final.svg").read_text("utf-8")
    assert "shifted" not in printed[-2]
