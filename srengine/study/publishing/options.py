"""What can be chosen about a figure."""

from dataclasses import dataclass

from srengine.parameters import Parameters, parameter


@dataclass(frozen=True)
class FigureOptions(Parameters):
    title: str = parameter("", "Title", "Stands above the panels.", plain_text=True)
    insets: str = parameter(
        "below",
        "Insets",
        "Where the marked region is shown enlarged: below each image, or in its corner.",
        choices=("below", "corner", "none"),
    )
    columns: int = parameter(0, "Columns", "Panels in a row; 0 is automatic.", bounds=(0, 12))
    width: int = parameter(180, "Width (mm)", "In print. Text stays at 7 pt.", bounds=(40, 500))
    magnification: int = parameter(
        0,
        "Magnification",
        "Pixels of a PNG for each pixel of a result; 0 is the least that gives 300 dpi.",
        bounds=(0, 16),
    )
    scores: bool = parameter(True, "Scores", "Write its score under each result.")
    protocol: bool = parameter(
        True, "Protocol", "State the degradation, the scoring and the display window."
    )
