"""What each panel has to show, from the state, its analysis and the view."""

import math
from typing import NamedTuple

from srengine.display.layers import Layer
from srengine.display.maps import Map
from srengine.metrics import Score
from srengine.study.entries import reference_title
from srengine.study.measuring import sources
from srengine.study.previews import Box
from srviewer.model.analysis import Analysis, Appraisal
from srviewer.model.state import State
from srviewer.model.view import View


class Picture(NamedTuple):
    layer: Layer | None = None
    map: Map = Map.NONE
    dimmed: bool = False
    processed: bool = False
    notice: str = ""
    failed: bool = False  # the notice is an error
    preview: Box | None = None
    label: str = ""  # what sets a pin apart; its title may be cut short


class Caption(NamedTuple):
    title: str
    text: str = ""
    tone: str = "muted"
    tip: str = ""
    progress: float = 0.0


class Content(NamedTuple):
    picture: Picture
    caption: Caption


def contents(state: State, analysis: Analysis, view: View) -> dict[str, Content]:
    """The content of every panel that could be shown, in order."""
    found = _sources(state)
    scores = {
        name: appraisal.score.psnr
        for name in state.entries
        if state.results[name].final and analysis.is_current(name)
        if (appraisal := analysis.appraisal(name)) and isinstance(appraisal.score, Score)
    }
    best = max(scores, key=scores.__getitem__) if len(scores) > 1 else None
    for name, entry in state.entries.items():
        if state.trial:
            found[name] = _result(name, entry.title, state, analysis, view.map.value, name == best)
        else:
            found[name] = Content(Picture(), Caption(entry.title))
    if view.peeking.value:
        picture, reference = found["original"]
        return {
            name: Content(
                picture, Caption(reference.title, f"in place of {caption.title}", "accent")
            )
            for name, (_, caption) in found.items()
        } | {"original": found["original"]}
    return found


def _sources(state: State) -> dict[str, Content]:
    if not (trial := state.trial):
        damage = Picture(notice=state.shown.damage if state.shown else "", failed=True)
        titles = {"original": reference_title(state.series, state.enhancing)}
        titles |= {} if state.enhancing else {"low": "LR"}
        return {name: Content(damage, Caption(title)) for name, title in titles.items()}
    found = {}
    for name, (title, layer) in sources(trial).items():
        outdated, tip = (
            (state.outdated, str(trial.simulated or "")) if name == "low" else (False, "")
        )
        size = f"{layer.image.shape[1]} × {layer.image.shape[0]}"
        caption = Caption(title, size, "faint" if outdated else "muted", tip)
        picture = Picture(layer, dimmed=outdated, processed=trial.original.series.processed)
        found[name] = Content(picture, caption)
    return found


def _result(
    name: str, title: str, state: State, analysis: Analysis, kind: Map, best: bool
) -> Content:
    result, appraisal = state.results[name], analysis.appraisal(name)
    outcome = result.outcome
    activity = result.activity or (
        ("Updating" if outcome else "Waiting") if result.outdated else ""
    )
    picture = Picture(
        Layer(outcome.image, result.pixel_size) if outcome else None,
        dimmed=result.outdated,
        processed=True,
        notice=result.error or (activity and f"{activity}…"),
        failed=bool(result.error),
        preview=result.preview,
        label=title.partition("(")[2].replace(")", "") if name in state.choices.extras else "",
    )
    if kind != Map.NONE:
        drawn = appraisal if appraisal and appraisal.question.map == kind else None
        dimmed = result.outdated or (drawn is not None and drawn.result.run != result.run)
        picture = picture._replace(layer=drawn.map if drawn else None, map=kind, dimmed=dimmed)
    if name == "bicubic" and kind in (Map.UNCONFIRMED, Map.REMOVED):
        verb = "adds" if kind == Map.UNCONFIRMED else "removes"
        picture = picture._replace(notice=f"Interpolation is the baseline: it {verb} nothing.")

    running = outcome.progress if outcome and not result.outdated else result.activity_done
    tone = "working" if not result.final else "accent" if best else ""
    if result.outdated or (result.final and not analysis.is_current(name)):
        tone = "faint"
    text, tip = _describe(appraisal, state.series.units) if appraisal and state.series else ("", "")
    if result.preview:
        text, tip = "Preview", "A rough look within the dashed frame. The result follows."
    elif outcome and result.final and outcome.remark:
        tone, tip = "error", f"{outcome.remark}\n{tip}"
    elif outcome and result.final and not math.isnan(outcome.seconds):
        tip += f"\nTook {outcome.seconds:.2f} s; stages shared with earlier runs are reused."
    caption = Caption(title, text, tone, tip, 0 if result.final else running)
    return Content(picture, caption)


def _describe(appraisal: Appraisal, units: str) -> tuple[str, str]:
    score = appraisal.score
    if isinstance(score, Score):
        return f"{score.psnr:.2f} dB   SSIM {score.ssim:.4f}", f"Scored on {appraisal.basis}."
    rms, bias = (
        f"{value:z.{2 if score.rms > 0.005 or units else 4}f} {units}".strip() for value in score
    )
    return f"data misfit {rms}", (
        f"Root mean square difference from {appraisal.basis}. The mean difference is {bias}.\n"
        "A small misfit shows that the values are kept, not that added detail is real."
    )
