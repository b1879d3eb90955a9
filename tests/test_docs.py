"""The manual's tables and links match the product."""

import re
from pathlib import Path

import pytest

from srengine.methods import WITH_OWN

ROOT = Path(__file__).parents[1]
INHERITS = {"asds": ["solver"], "amdl": ["solver"], "lowrank": ["amdl", "solver"]}


def row(described, value):
    name = f"`{described.name}`" + (described.symbol and f" ({described.symbol})")
    return f"| {name} | {described.format(value)} | {described.help} |"


@pytest.mark.parametrize("name", [name for name in WITH_OWN if name != "bicubic"])
def test_each_parameter_is_documented_with_its_default(name):
    pages = [ROOT / "docs" / "methods" / f"{page}.md" for page in (name, *INHERITS.get(name, []))]
    text, defaults = "".join(page.read_text("utf-8") for page in pages), WITH_OWN[name].defaults
    rows = [row(described, getattr(defaults, described.name)) for described in defaults.describe()]
    assert [each for each in rows if each not in text] == []


def test_links_lead_to_files():
    for page in [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


def test_links_lead_to_headings():
    for page in [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]:
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#([^)]+)", page.read_text("utf-8")):
            text = (page.parent / target if target else page).read_text("utf-8").lower()
            headings = re.findall(r"^#+ (.*)", text, re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings], page
