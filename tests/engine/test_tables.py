"""One table of numbers: how it prints, pastes and converts."""

from math import nan
from xml.etree import ElementTree

from srengine.tables.formats import as_markdown
from srengine.tables.report import Report
from srengine.tables.table import Column, Table

TABLE = Table(
    "Scores",
    [Column("Image"), Column("PSNR", "dB", 2), Column("CI", "", 1, signed=True)],
    [["007", 31.256, (-0.01, 2.0)], ["<b>a|b\n1e3", nan, (nan, nan)]],
    note="<i>A note.",
    means=[["Mean", 5.0, (1.0, 2.0)]],
    best={(0, 1)},
)


def test_a_table_prints_rounded_and_aligned_and_words_stay_words():
    assert str(TABLE).splitlines() == [
        "Scores",
        "  Image         PSNR (dB)            CI",
        "  007               31.26  [+0.0, +2.0]",
        "  <b>a|b 1e3",
        "  Mean               5.00  [+1.0, +2.0]",
        "<i>A note.",
    ]
    assert str(Table("Nothing", note="Why.")) == "Nothing\nWhy."
    assert str(Table("Nothing", TABLE.columns)).split() == [
        "Nothing",
        "Image",
        "PSNR",
        "(dB)",
        "CI",
    ]


def test_a_notebook_shows_names_as_text():
    shown = ElementTree.fromstring(TABLE._repr_html_())
    assert [cell.text.strip() for cell in shown.iter("td")][::3] == ["007", "<b>a|b 1e3", "Mean"]
    assert shown.find("small").text == "<i>A note."


def test_markdown_marks_the_best_and_escapes_names_once():
    lines = as_markdown(Report({}, [TABLE], {}, {}, [])).splitlines()
    assert "**31.26**" in lines[4]
    assert lines[5].startswith(r"| &lt;b&gt;a\|b 1e3 ")


def test_a_data_frame_has_full_precision_and_no_means():
    frame = TABLE.to_pandas()
    assert frame["PSNR (dB)"].mean() == 31.256
    assert list(frame["Image"]) == ["007", "<b>a|b\n1e3"]


def test_a_copied_table_holds_numbers_and_no_formulas():
    rows = {"-a.b": [-1.26], "b": [nan]}
    table = Table.of_panels('=1\t@2\n"x",+3', [Column("Bias", "HU", 1)], rows, "")
    assert table.tab_separated(",") == "'=1 @2 'x','+3\nPanel\tBias (HU)\n'-a.b\t-1,3\nb\t\n\n"
