"""What comparisons and sweeps share: a grid of marks, images by variants, and its protocol."""

import math
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple, Self

from srengine import __version__, methods
from srengine.degradation import Degradation
from srengine.errors import InputError
from srengine.learning.store import fetch
from srengine.problem import LearningParameters
from srengine.study.assumption import Basis
from srengine.study.entries import Setting
from srengine.study.experiments.axes import ASSUMED, at_point, is_assumed
from srengine.study.experiments.conditions import Conditions
from srengine.study.experiments.running import Scored, run
from srengine.study.experiments.selection import Selection
from srengine.study.experiments.task import Mark
from srengine.study.setups import EIGHT_BITS
from srengine.study.trial import Original, Trial, as_simulated
from srengine.tables.report import Record, Report
from srengine.tables.table import Column

MOST_RUNS = 1_000_000
METRICS = {
    "psnr": Column("PSNR", "dB", 2),
    "ssim": Column("SSIM", "", 4),
    "seconds": Column("Time", "s", 3),
}


class Variant(NamedTuple):
    title: str
    setting: Setting | None  # without one, the selection's images of this title
    changes: Mapping[str, Any] = {}  # to the degradation


class Experiment(ABC):
    """Making one reads the files' headers and refuses what cannot work. `run` fills `marks`."""

    def __init__(
        self, selection: Selection, conditions: Conditions, variants: Sequence[Variant]
    ) -> None:
        self.selection, self.conditions, self.variants = selection, conditions, variants
        self.images = selection.gather()
        self.size = len(self.images.cases) * len(variants)
        if self.size > MOST_RUNS:
            raise InputError(f"{self.size:,} runs are beyond the limit of {MOST_RUNS:,}.")
        self.marks: list[dict[int, Mark]] = [{} for _ in self.images.cases]  # by variant
        self.done = 0
        used = (variant.setting.parameters for variant in variants if variant.setting)
        self.parameter_files = {path for each in used for path in each.files().values()}
        self._check_dictionaries()

    def run(self, *, jobs: int = 1, scheduler: str = "", fresh: bool = False) -> Self:
        """`jobs` processes share the work, or with 0 as many as suit. They import the main script,
        so it needs `if __name__ == "__main__"`. `fresh` ignores the results of earlier runs."""
        with closing(run(self, jobs, scheduler, fresh)) as arriving:
            for scored in arriving:
                self.record(scored)
        return self

    def record(self, scored: Scored) -> None:
        self.done += scored.variant not in self.marks[scored.case]
        self.marks[scored.case][scored.variant] = scored.mark

    def trial(self, original: Original, changes: Mapping[str, Any]) -> Trial:
        low = self.images.low
        setup = at_point(self.conditions, changes, original.value_range, real=bool(low))
        pair = low.find(original.series, original.index) if low else None
        trial = replace(setup, pair=pair).trial(original)
        assert isinstance(trial, Trial)
        return trial

    def assumption(self, changes: Mapping[str, Any]) -> Degradation:
        """What the methods are told of an 8-bit image, but for the scale of a real one."""
        real = bool(self.images.low)
        return at_point(self.conditions, changes, EIGHT_BITS, real).assumption(real=real)

    def counted(self) -> list[int]:
        """The images that every variant has scored. All means are over these."""
        return [
            case
            for case, marks in enumerate(self.marks)
            if len(marks) == len(self.variants) and not any(map(objection, marks.values()))
        ]

    def means(self, metric: str, cases: Sequence[int] | None = None) -> list[float]:
        """Each variant's mean over `cases`, by default the counted ones; NaN without any."""
        cases = self.counted() if cases is None else cases
        return [
            fmean(getattr(self.marks[case].get(variant, Mark()), metric) for case in cases)
            if cases
            else math.nan
            for variant in range(len(self.variants))
        ]

    def problems(self) -> list[str]:
        """Whatever was passed over, left out of the means or remarked on."""
        found = list(self.images.problems)
        for case, marks in zip(self.images.cases, self.marks, strict=True):
            causes: dict[str, list[str]] = {}
            for variant, mark in sorted(marks.items()):
                if cause := objection(mark):
                    causes.setdefault(cause, []).append(self.variants[variant].title)
                if mark.remark:
                    found.append(f"{case.name}: {mark.remark}")
            for cause, titles in causes.items():
                which = f" ({titles[0]})" if len(titles) == 1 < len(self.variants) else ""
                found.append(f"{case.name} is left out of all means{which}. {cause}")
        return list(dict.fromkeys(found))

    @abstractmethod
    def report(self) -> Report:
        """The tables and the protocol of what is finished so far."""

    @abstractmethod
    def figures(self, path: Path) -> list[Path]:
        """The files that `write_figures` makes."""

    @abstractmethod
    def write_figures(self, path: Path) -> None: ...

    def _protocol(
        self, settings: Sequence[Setting], varied: Collection[str] = ()
    ) -> dict[str, str]:
        counted, count = len(self.counted()), len(self.images.cases)
        images = f"means over {counted} of {count}"
        if self.done < self.size:
            images += f"; unfinished, with {self.done} of {self.size} runs"
        return {
            "Images": images,
            "Degradation": self._degradation(varied),
            "Assumed": self._assumed(varied),
            "Scoring": self._scoring(),
            "Parameters": "; ".join(self._parameters(each, varied) for each in settings),
            "Time": self._timing(),
            "Version": f"SRViewer {__version__}",
        }

    def _details(self, settings: Sequence[Setting]) -> dict[str, Any]:
        """The protocol for programs to read."""
        return {
            "version": __version__,
            "protocol": self.conditions.protocol or None,
            "degradation": None if self.images.low else self.conditions.degradation_at().plain(),
            "assumed": self.assumption({}).plain(),
            "noise_in_255ths_of_range": bool(self.conditions.protocol),
            "real_low_resolution": bool(self.images.low),
            "scoring": self.conditions.scoring.format(),
            "methods": {
                each.title: {"method": each.method, "parameters": self._values(each)}
                for each in settings
            },
        }

    def _image_records(self, labels: Sequence[Record]) -> list[Record]:
        counted = set(self.counted())
        return [
            {
                "image": case.name,
                **labels[variant],
                **{metric: getattr(mark, metric) for metric in METRICS},
                "threads": mark.threads or None,
                "assumed": mark.assumed,
                "scoring": mark.scoring,
                "counted": number in counted,
                "note": objection(mark) or mark.remark,
            }
            for number, case in enumerate(self.images.cases)
            for variant, mark in sorted(self.marks[number].items())
        ]

    def _mean_records(self, labels: Sequence[Record]) -> list[Record]:
        counted = self.counted()
        means = {metric: self.means(metric, counted) for metric in METRICS}
        return [
            {**label, **{metric: means[metric][variant] for metric in METRICS}, "n": len(counted)}
            for variant, label in enumerate(labels)
        ]

    def _degradation(self, varied: Collection[str]) -> str:
        if self.images.low:
            return "none; real low-resolution images, with the scale from their sizes"
        degradation, protocol = (
            as_simulated(self.conditions.degradation_at()),
            self.conditions.protocol,
        )
        value = {name: degradation.find(name).format(v) for name, v in degradation.values().items()}
        gaussian = "blur" in varied or degradation.applies("sigma")
        unit = "/255 of each image's range" if protocol and degradation.noise else ""
        words = {
            "scale": f"×{value['scale']}",
            "blur": f"{value['blur']} blur",
            "sigma": f"σ {value['sigma']}" if gaussian else "",
            "bandwidth": f"bandwidth {value['bandwidth']}" if degradation.bandwidth else "",
            "noise": f"noise {degradation.noise or 0:g}{unit}",
            "noise_kind": "" if degradation.noise_kind == "white" else degradation.noise_kind,
            "seed": f"seed {degradation.seed}",
            "same_noise": "the same on every slice" if degradation.same_noise else "",
        }
        text = ", ".join(filter(None, (f"{k} varied" if k in varied else words[k] for k in words)))
        return f"{text} ({protocol})" if protocol else text

    def _assumed(self, varied: Collection[str]) -> str:
        """Say whether the methods were told the truth, and what else they were told."""
        assumed, real = self.conditions.assumed, bool(self.images.low)
        names = [n.removeprefix(ASSUMED) for n in varied if is_assumed(n, real)]
        stated = [
            word for word in assumed._replace(basis=None).words() if word.split("=")[0] not in names
        ]
        basis = "the true degradation"
        if self.conditions.basis(real) == Basis.ESTIMATED:
            basis = "blur and noise estimated from each image"
        elif real:
            basis = self.assumption({}).assumption().partition(", ")[2]
        changes = ", ".join([*stated, *(f"{name} varied" for name in names)])
        return f"{basis}, but {changes}" if changes else basis

    def _values(self, setting: Setting) -> dict[str, Any]:
        """The setting's parameters, with each file named without its folders."""
        return setting.parameters.map_files(lambda path: self.images.discreet(path.name)).values()

    def _parameters(self, setting: Setting, varied: Collection[str]) -> str:
        defaults = methods.find(setting.method).defaults
        changed = [
            f"{name}={defaults.find(name).format(value)}"
            for name, value in self._values(setting).items()
            if name not in varied and value != getattr(defaults, name)
        ]
        return f"{setting.title} = {setting.method} with {', '.join(changed) or 'defaults'}"

    def _scoring(self) -> str:
        """Describe the scoring, with its range in numbers if every image has the same."""
        used = {mark.scoring for each in self.marks for mark in each.values() if mark.scoring}
        return used.pop() if len(used) == 1 else str(self.conditions.scoring)

    def _timing(self) -> str:
        marks = [mark for each in self.marks for mark in each.values() if mark.threads]
        threads = " or ".join(map(str, sorted({mark.threads for mark in marks}))) or "0"
        recalled = sum(mark.recalled for mark in marks)
        noun = "thread" if threads == "1" else "threads"
        text = (
            f"elapsed for each reconstruction on {threads} {noun}, without compiling, training, "
            "estimating or scoring"
        )
        return f"{text}; {recalled} from identical earlier runs" if recalled else text

    def _check_dictionaries(self) -> None:
        """The user's own must suit every variant that uses them."""
        needed = {
            (recipe(self.assumption(changes), p), p.dictionary)
            for _, setting, changes in self.variants
            if setting and isinstance(p := setting.parameters, LearningParameters) and p.dictionary
            if (recipe := methods.find(setting.method).recipe)
        }
        if not self.images.low:  # whose scale is known only image by image
            for each in needed:
                fetch(*each)


def objection(mark: Mark) -> str:
    """Why a mark cannot enter a mean, or nothing if it can."""
    if mark.fault:
        return mark.fault
    if mark.psnr == math.inf:
        return "The result equals the original, so its PSNR is infinite."
    if math.isnan(mark.psnr):
        return "The result has no score: it holds NaN, or no pixels are left to score."
    return "The image is too small for SSIM." if math.isnan(mark.ssim) else ""
