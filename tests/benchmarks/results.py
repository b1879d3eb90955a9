"""Measures every figure of docs/results.md and writes that page.

    uv run python tests/benchmarks/results.py DATA

DATA holds `slices/*.npy`, `photos/classic/*.png` and `photos/set5/*.png`; the page says what they
are. Its verdicts are worked out from the figures, so they cannot go stale.
"""

import sys
from functools import cache
from pathlib import Path

import numpy as np

import srengine
from srengine.methods import METHODS
from srengine.study.protocols import Protocol
from srengine.study.trial import Original, Trial

PAGE = Path(__file__).parents[2] / "docs" / "results.md"
SETS = {"scans": "slices/*.npy", "classic": "photos/classic/*.png", "Set5": "photos/set5/*.png"}
CLEAN, NOISY = Protocol(3, "gaussian"), Protocol(3, "gaussian", noise=5)
TITLES = {method.title: (name, {}) for name, method in METHODS.items()}
PRESETS = {title: ("amdl", p.values()) for title, p in METHODS["amdl"].presets.items()}
PRESETS["ASDS with that solver"] = (
    "asds",
    {k: v for k, v in PRESETS["As published"][1].items() if k in METHODS["asds"].defaults.values()},
)
STAGES = {
    "Proposed without the pyramid start": ("amdl", {"pyramid_start": False}),
    "Proposed with Pan's plain samples": ("amdl", {"samples": "plain"}),
    "Proposed without own patches": ("amdl", {"own_patches": False}),
    "Proposed without photograph patches": ("amdl", {"photograph_patches": False}),
    "Proposed without the paper's non-local term": ("amdl", {"nonlocal_weight": 0}),
    "Proposed without that term, the pyramid and photograph patches": (
        "amdl",
        {
            "nonlocal_weight": 0,
            "pyramid_start": False,
            "samples": "plain",
            "photograph_patches": False,
        },
    ),
    "Proposed without NCSR's centring and the copies that it searches": (
        "amdl",
        {"centring": False},
    ),
    "Proposed without relearning": ("amdl", {"relearn": False}),
    "Proposed without the cross-scale copy": ("amdl", {"cross_scale": 0}),
    "Proposed without the mirrored copy": ("amdl", {"mirror": False}),
    "Low-rank without the groups": ("lowrank", {"group_weight": 0}),
    "Low-rank without the background floor": ("lowrank", {"floor": False}),
    "ASDS without the autoregressive term": ("asds", {"autoregressive_weight": 0}),
    "ASDS without the paper's non-local term": ("asds", {"nonlocal_weight": 0}),
    "ASDS without NCSR's centring": ("asds", {"centring": False}),
    "Yang without coding": ("yang", {"penalty": 1}),
    "Yang without back-projection": ("yang", {"back_projection": False}),
    "MCA without overlap consistency": ("mca", {"consistency": 0}),
    "MCA without the second-derivative direction": ("mca", {"delta": 0}),
    "MCA without back-projection": ("mca", {"back_projection": False}),
}


@cache
def _measure(images, protocol, method, parameters):
    print(images, protocol, method, file=sys.stderr)
    scores = []
    for path in sorted(Path(sys.argv[1]).glob(SETS[images])):
        original = Original(srengine.read(path)[0])
        trial = Trial(original, protocol.degradation(original.value_range))
        scores.append(trial.result(method, dict(parameters)).score[:2])
    return np.array(scores)


def scores(title, images, protocol=CLEAN):
    """PSNR and SSIM of each image."""
    method, parameters = (TITLES | PRESETS | STAGES)[title]
    return _measure(images, protocol, method, tuple(parameters.items()))


def cell(*which):
    return "{:.2f} / {:.4f}".format(*scores(*which).mean(axis=0))


def gains(title, other, *which):
    return (scores(title, *which) - scores(other, *which))[:, 0]


def gain(*which):
    each = gains(*which)
    return f"{each.mean():+.2f} dB (ahead on {np.sum(each > 0)} of {len(each)})"


def verdict(each, claimed):
    if abs(each.mean()) < 2 * each.std(ddof=1) / len(each) ** 0.5:
        return "**Not borne out**: no clear difference"
    if each.mean() < 0:
        return "**Does not hold**"
    return "Holds" if each.mean() >= 0.75 * claimed else "**Smaller than claimed**"


def claim(text, claimed, *which):
    return [text, f"{which[0]} against {which[1]}: {gain(*which)}", verdict(gains(*which), claimed)]


def table(head, rows):
    return "\n".join(f"| {' | '.join(row)} |" for row in [head, ["---"] * len(head), *rows])


def claims():
    rows = []
    for ours in ("As published", "Proposed"):
        rows += [
            claim("Table 1: +0.39 dB over ASDS", 0.39, ours, "ASDS", "scans"),
            claim("Table 2: +0.43 dB over ASDS with noise", 0.43, ours, "ASDS", "scans", NOISY),
            claim("Table 4: +2.57 dB over Yang", 2.57, ours, "Yang", "classic"),
        ]
    alike = "As published", "ASDS with that solver", "scans"
    rows.append(claim("Table 1: +0.39 dB over ASDS", 0.39, *alike))
    rows.append(claim("Better than Pan's method", 0, "As published", "Pan's method", "scans"))
    for noise, text in ((0, "MCA beats Yang"), (5, "MCA beats Yang with noise")):
        rows.append(claim(text, 0, "MCA", "Yang", "Set5", Protocol(2, "bicubic", noise)))
    return table(["Claim", "Measured", "Verdict"], sorted(rows, key=lambda row: row[0]))


def proposed_paper():
    published = {
        "Bicubic": ["22.55 / 0.6622", "22.35 / 0.5150", "27.08 / 0.8203"],
        "ASDS": ["26.92 / 0.7880", "25.19 / 0.5617", ""],
        "Yang": ["", "", "27.91 / 0.8454"],
        "As published": ["27.31 / 0.7934", "25.62 / 0.5694", "30.48 / 0.8909"],
    }
    rows = []
    for title in [*TITLES, "As published"]:
        ours = cell(title, "scans"), cell(title, "scans", NOISY), cell(title, "classic")
        pairs = zip(ours, published.get(title, [""] * 3), strict=True)
        rows.append([title, *(text for pair in pairs for text in pair)])
    head = ["Scans", "Table 1", "Scans, noise 5", "Table 2", "Classic", "Table 4"]
    return table(["Method", *head], rows)


def set5(protocols, head, titles):
    rows = [
        [title, *(f"{scores(title, 'Set5', p)[:, 0].mean():.2f}" for p in protocols)]
        for title in titles
    ]
    return table(["Method", *head], rows)


def stages():
    rows = []
    for stage, (method, _) in STAGES.items():
        changes = (gains(stage, METHODS[method].title, s).mean() for s in ("scans", "classic"))
        rows.append([stage, *(f"{change:+.2f}" for change in changes)])
    return table(["Variant", "Scans", "Classic"], rows)


def page():
    noises = (0, 5, 10, 15, 20)
    return f"""# Results

`uv run python tests/benchmarks/results.py DATA` measures all of this and writes this page. \
Figures are means of PSNR in dB, or of PSNR / SSIM, [scored as the papers do](python.md#scores). \
Noise is in 255ths of the range, on each channel. [Speed](speed.md) has the timings.

| Set | In `DATA` | Images |
|---|---|---|
| Scans | `slices/*.npy` | Five CT and four MR slices from pylibjpeg-data, lungmask, dcm_qa_ct, \
cornerstone3D, TCIA Pancreas-CT, studyforrest, niivue-demo-images, sct_testing_data and NEMA WG04 |
| Classic | `photos/classic/*.png` | The ten test photographs of ASDS (Dong et al.) |
| Set5 | `photos/set5/*.png` | Bevilacqua et al. 2012 |

No dictionary is trained on these, and the defaults were chosen on other images.

## The papers' claims

"As published" is the Proposed method as its paper states it. "Proposed" is \
[our default](methods/amdl.md), which goes beyond it. ASDS and Yang are at their full \
strength, except that "ASDS with that solver" has the solver of "As published", to compare the \
dictionaries alone. A difference is clear beyond two standard errors, and "Holds" means at least \
three quarters of the claimed gain.

{claims()}

Our own method against ASDS on the scans: {gain("Low-rank", "ASDS", "scans")}, and with noise \
{gain("Low-rank", "ASDS", "scans", NOISY)}.

## The Proposed paper's protocol

×3 after a 7×7 Gaussian of σ 1.6. The columns named after a table hold the paper's means over \
its own three images, which for Tables 1 and 2 are private, so compare differences and not \
levels. Bicubic is aligned here; the ASDS authors' is one pixel off, which inflates gains over it.

{proposed_paper()}

## Set5 after bicubic shrinking

The published figures for Yang are 35.78, 31.34 and 29.07.

{set5([Protocol(s, "bicubic") for s in (2, 3, 4)], ["×2", "×3", "×4"], TITLES)}

## The MCA paper's noise curve

Set5 at ×2 after bicubic shrinking. The paper's text gives no figures for its curve, only that \
PSNR falls with the noise and that MCA stays ahead.

{set5([Protocol(2, "bicubic", n) for n in noises], [f"Noise {n}" for n in noises], ["Bicubic", "Yang", "MCA"])}

## The effect of each stage

The change in dB against the method's default, at ×3 after the Gaussian. A stage whose row is \
above −0.03 dB earns nothing on that set.

{stages()}
"""  # noqa: E501


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
