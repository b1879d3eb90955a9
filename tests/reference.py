"""Writes docs/reference.md from the docstrings: uv run python tests/reference.py"""

import inspect
import re
from pathlib import Path

import srengine

PAGE = Path(__file__).parents[1] / "docs" / "reference.md"
NAMES = ("read", "Degradation", "estimate", "reconstruct", "Scorer", "compare")


def call(name):
    """The signature, without its types."""
    signature = inspect.signature(getattr(srengine, name))
    plain = [each.replace(annotation=each.empty) for each in signature.parameters.values()]
    text = str(inspect.Signature([each for each in plain if each.name != "estimated"]))
    return name + re.sub(r"Degradation\(.*?\)\)", "...", text)


def section(title, body):
    if title == "Examples":
        return f"```pycon\n{body}\n```"
    if title not in ("Parameters", "Returns", "Raises"):
        return paragraphs(body)
    entries = (entry.partition("\n") for entry in re.split(r"\n(?=\S)", body))
    lines = (f"- `{head}`: {' '.join(words.split())}" for head, _, words in entries)
    return "\n".join([f"**{title}**\n", *lines])


def paragraphs(text):
    return re.sub(r"(?<=\S)\n(?=\S)", " ", text)


def page():
    blocks = [
        "# Reference",
        "`uv run python tests/reference.py` writes this page from the docstrings, and the tests "
        "run its examples after `import srengine`. [Python](python.md) is the introduction.",
    ]
    for name in NAMES:
        summary, *rest = re.split(r"\n\n(.+)\n-{3,}\n", inspect.getdoc(getattr(srengine, name)))
        blocks += [f"## {name}", f"`{call(name)}`", paragraphs(summary)]
        blocks += map(section, rest[::2], rest[1::2])
    return "\n\n".join(blocks) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
