"""Methods side by side over a set of images."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path

from srengine import methods
from srengine.errors import InputError
from srengine.monitor import announce, check_cancelled
from srengine.study.entries import Entry, Setting
from srengine.study.experiments.conditions import Conditions
from srengine.study.experiments.experiment import METRICS, Experiment, Variant
from srengine.study.experiments.selection import Selection
from srengine.study.experiments.statistics import CONFIDENCE, paired
from srengine.study.experiments.task import Mark
from srengine.study.publishing.figure import write_comparison
from srengine.study.trial import Original
from srengine.tables.report import Record, Report
from srengine.tables.table import Column, Table, highest

MOST_FIGURES = 100
SCORES = ("psnr", "ssim")


class Comparison(Experiment):
    """A method's name stands for that method with its defaults."""

    def __init__(
        self,
        selection: Selection,
        settings: Sequence[Setting | str],
        conditions: Conditions = Conditions(),  # noqa: B008  (it is frozen)
    ) -> None:
        self.settings = [setting_of(each) for each in settings]
        variants = [Variant(each.title, each) for each in self.settings]
        variants += (Variant(title, None) for title in selection.others)
        if not variants:
            raise InputError("Choose at least one method to compare.")
        [(title, uses)] = Counter(variant.title for variant in variants).most_common(1)
        if uses > 1:
            raise InputError(f"Two columns are titled {title!r}; give each its own title.")
        super().__init__(selection, conditions, variants)

    def differences(self) -> list[Record]:
        """Each variant less each earlier one."""
        counted, (groups, _) = self.counted(), self._groups()
        found: list[Record] = []
        for first, second in combinations(range(len(self.variants)) if counted else (), 2):
            pairs = [(self.marks[case][second], self.marks[case][first]) for case in counted]
            record = {**self._label(second), "baseline": self.variants[first].title}
            numbers: dict[str, float] = {"n": len(counted)}
            for metric in SCORES:
                gains = [getattr(a, metric) - getattr(b, metric) for a, b in pairs]
                names = (metric + part for part in ("", "_low", "_high", "_p"))
                numbers.update(zip(names, paired(gains, groups), strict=True))
            found.append({**record, **numbers})
        return found

    def report(self) -> Report:
        labels = [self._label(variant) for variant in range(len(self.variants))]
        means, differences = self._mean_records(labels), self.differences()
        tables = [self._by_image(metric) for metric in METRICS if len(self.marks) > 1]
        tables.append(self._means(means))
        protocol = self._protocol(self.settings)
        if differences:
            protocol["Intervals"] = self._groups()[1]
            tables.append(_differences(differences))
        records = {"images": self._image_records(labels), "means": means}
        records["differences"] = differences
        return Report(protocol, tables, self._details(self.settings), records, self.problems())

    def figures(self, path: Path) -> list[Path]:
        """`path` for the first image, and beside it one for each further image."""
        if (count := len(self.images.cases)) > MOST_FIGURES:
            raise InputError(
                f"Figures of {count:,} images are beyond the limit of {MOST_FIGURES}; "
                "choose fewer images or slices."
            )
        names = (re.sub(r"\W+", "-", case.name)[:60].strip("-") for case in self.images.cases)
        beside = [path.with_stem(f"{path.stem}-{n}-{name}") for n, name in enumerate(names, 1)]
        return [path, *beside[1:]]

    def write_figures(self, path: Path) -> None:
        """Runs the methods again, since their images are not kept. An image on which all of them
        failed has no figure."""
        scored = [
            (
                target,
                case,
                [self.variants[v] for v, mark in sorted(marks.items()) if not mark.fault],
            )
            for target, case, marks in zip(
                self.figures(path), self.images.cases, self.marks, strict=True
            )
        ]
        for done, (target, case, variants) in enumerate(each for each in scored if each[2]):
            check_cancelled()
            announce("Drawing the figures", done / len(scored))
            trial = self.trial(Original(case.series, case.number), {})
            trial.scorer = self.conditions.scoring.scorer(trial)
            entries: dict[str, Entry] = {
                title: setting or self.images.others[title].find(case.series, case.number)
                for title, setting, _ in variants
            }
            results = {title: entry.result(trial) for title, entry in entries.items()}
            write_comparison(target if done else path, trial, results)

    def _label(self, variant: int) -> Record:
        title, setting, _ = self.variants[variant]
        return {"method": setting.method if setting else "", "title": title}

    def _groups(self) -> tuple[list[int], str]:
        """Which of the counted images are independent, and what that makes of the intervals."""
        groups = [id(self.images.cases[case].series) for case in self.counted()]
        count, series = len(groups), len(set(groups))
        level = f"{CONFIDENCE:.0%} confidence, uncorrected for multiple comparisons"
        if count == 1:
            return groups, "none, since one image has no spread"
        if series == count:
            return groups, f"paired t-test over {count} images; {level}"
        if series > 1:
            return groups, (
                f"the slices of a series are not independent, so t-test with the jackknife over "
                f"{series} series; {level}"
            )
        return list(range(count)), (
            f"paired t-test over {count} slices of one series, which are not independent, so the "
            f"intervals are too narrow and say nothing of other scans; {level}"
        )

    def _by_image(self, metric: str) -> Table:
        column, counted = METRICS[metric], self.counted()
        variants, kept = range(len(self.variants)), set(counted)
        names = [
            f"{case.name} (left out)"
            if len(marks) == len(variants) and number not in kept
            else case.name
            for number, (case, marks) in enumerate(zip(self.images.cases, self.marks, strict=True))
        ]
        scores = [[getattr(marks.get(v, Mark()), metric) for v in variants] for marks in self.marks]
        means = self.means(metric, counted)
        return Table(
            str(column),
            [Column("Image"), *(Column(each.title, "", column.decimals) for each in self.variants)],
            [[name, *values] for name, values in zip(names, scores, strict=True)],
            means=[[f"Mean of {len(counted)}", *means]],
            best={
                (row, 1 + place)
                for row, values in enumerate([*scores, means])
                for place in highest(values)
                if metric in SCORES
            },
        )

    def _means(self, means: Sequence[Record]) -> Table:
        count = means[0]["n"]
        title = "Mean of 1 image" if count == 1 else f"Mean of {count} images"
        if len(self.marks) == 1:  # shown even if it cannot enter a mean
            title = self.images.cases[0].name
            marks = [self.marks[0].get(variant, Mark()) for variant in range(len(means))]
            means = [{**mean, **mark._asdict()} for mean, mark in zip(means, marks, strict=True)]
        return Table(
            title,
            [Column("Method"), *METRICS.values()],
            [[mean["title"], *(mean[metric] for metric in METRICS)] for mean in means],
            best={
                (row, column)
                for column, metric in enumerate(SCORES, start=1)
                for row in highest([mean[metric] for mean in means])
            },
        )


def setting_of(chosen: Setting | str) -> Setting:
    if isinstance(chosen, Setting):
        return replace(chosen, title=" ".join(chosen.title.split()))
    method = methods.find(chosen)
    return Setting(method.title, method.name, method.defaults)


def _differences(records: Sequence[Record]) -> Table:
    columns = [Column("Difference")]
    rows: list[list[object]] = [[f"{each['title']} − {each['baseline']}"] for each in records]
    for metric in SCORES:
        gain = METRICS[metric]._replace(signed=True)
        columns += [gain, gain._replace(name=f"{CONFIDENCE:.0%} CI", unit="")]
        for row, each in zip(rows, records, strict=True):
            row += [each[metric], (each[f"{metric}_low"], each[f"{metric}_high"])]
    return Table("Paired differences", columns, rows)
