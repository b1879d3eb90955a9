"""One method over the values of one or two parameters."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np

from srengine.arrays import Pixels
from srengine.errors import InputError
from srengine.parameters import Parameters
from srengine.study.entries import Setting
from srengine.study.experiments.axes import ASSUMED, Axis, at_point, check_size, is_assumed
from srengine.study.experiments.comparison import SCORES, setting_of
from srengine.study.experiments.conditions import Conditions
from srengine.study.experiments.experiment import METRICS, Experiment, Variant, objection
from srengine.study.experiments.selection import Selection
from srengine.study.setups import EIGHT_BITS
from srengine.tables.report import Report
from srengine.tables.table import Column, Table, highest


class Sweep(Experiment):
    """`vary` holds one or two texts for `Axis.parse`. The best point has the highest `metric`."""

    def __init__(
        self,
        selection: Selection,
        setting: Setting | str,
        vary: Sequence[str],
        conditions: Conditions = Conditions(),  # noqa: B008  (it is frozen)
        metric: str = "psnr",
    ) -> None:
        self.setting, self.metric = setting_of(setting), metric
        self.axes = [Axis.parse(text, self.setting.parameters) for text in vary]
        names = [axis.name for axis in self.axes]
        if len(names) not in (1, 2) or len(set(names)) < len(names):
            raise InputError("A sweep varies one parameter, or two different ones.")
        self.shape = tuple(len(axis.values) for axis in self.axes)
        check_size(math.prod(self.shape))
        values = product(*(axis.values for axis in self.axes))
        self.points = [dict(zip(names, each, strict=True)) for each in values]
        self._check_effect(selection, conditions)
        super().__init__(selection, conditions, [*map(self._variant, range(len(self.points)))])

    def grid(self, metric: str) -> Pixels:
        """The means, with an axis for each of `axes`. Until one image is finished, its scores."""
        sound = (n for n, m in enumerate(self.marks) if m and not any(map(objection, m.values())))
        cases = [0] if len(self.marks) == 1 else self.counted() or [*sound][:1]
        means = np.reshape(self.means(metric, cases), self.shape)
        return np.where(np.isfinite(means), means, np.nan)

    def best(self) -> int | None:
        """The index of the best point in `points` and `variants`, if any has a score."""
        scores = self.grid(self.metric)
        return None if np.isnan(scores).all() else int(np.nanargmax(scores))

    def report(self) -> Report:
        names = [axis.name for axis in self.axes]
        plain = {axis.name: list(map(axis.parameter.plain, axis.values)) for axis in self.axes}
        labels = [
            {"method": self.setting.method, **dict(zip(names, values, strict=True))}
            for values in product(*plain.values())
        ]
        means = self._mean_records(labels)
        protocol = self._protocol([self.setting], names)
        protocol["Varied"] = "; ".join(axis.text for axis in self.axes)
        best = self.best() if self.counted() else None
        if best is not None:
            column = METRICS[self.metric]
            score = f"{column.name} {column.format(means[best][self.metric])} {column.unit}".strip()
            protocol["Best"] = (
                f"{self.variants[best].title}, with {score}; chosen on these images, so confirm "
                "it on others"
            )
        # A lone image needs no mean, so its scores are shown even if some are missing.
        cases = [0] if len(self.marks) == 1 else self.counted()
        scores = {metric: self.means(metric, cases) for metric in METRICS}
        table = Table(
            f"{self.setting.title} over {' and '.join(names)}",
            [*map(Column, names), *METRICS.values()],
            [
                [*words, *(scores[name][row] for name in METRICS)]
                for row, words in enumerate(product(*(axis.labels for axis in self.axes)))
            ],
            best={
                (row, column)
                for column, metric in enumerate(SCORES, start=len(names))
                for row in highest(scores[metric])
            },
        )
        details = {**self._details([self.setting]), "varied": plain}
        records = {"images": self._image_records(labels), "means": means}
        records["best"] = [] if best is None else [means[best]]
        return Report(protocol, [table], details, records, self.problems())

    def figures(self, path: Path) -> list[Path]:
        return [path]

    def write_figures(self, path: Path) -> None:
        from srengine.study.experiments.chart import write_chart  # matplotlib is slow to import

        write_chart(path, self)

    def _variant(self, number: int) -> Variant:
        point = self.points[number]
        own, changes = (
            {axis.name: point[axis.name] for axis in self.axes if axis.degrades == degrades}
            for degrades in (False, True)
        )
        title = ", ".join(f"{a.name}={a.parameter.format(point[a.name])}" for a in self.axes)
        parameters = self.setting.parameters.replace(**own)
        return Variant(title, replace(self.setting, parameters=parameters), changes)

    def _check_effect(self, selection: Selection, conditions: Conditions) -> None:
        """Refuse an axis that would draw a flat line."""
        real, variants = bool(selection.low), list(map(self._variant, range(len(self.points))))
        setups = [at_point(conditions, each.changes, EIGHT_BITS, real) for each in variants]
        for axis in self.axes:
            name, assumed = axis.name.removeprefix(ASSUMED), is_assumed(axis.name, real)
            used: Sequence[Parameters]
            if not axis.degrades:
                name, used = (
                    axis.name,
                    [each.setting.parameters for each in variants if each.setting],
                )
            elif assumed:
                used = [setup.assumption(real=real) for setup in setups]
            elif real:
                raise InputError(f"{name} has no effect on real low-resolution images.")
            else:
                used = true = [setup.degradation_at() for setup in setups]
                if name in ("seed", "noise_kind") and not any(each.noise for each in true):
                    raise InputError(f"{name} has no effect unless noise is above 0.")
            if axis.parameter.only_if and not any(each.applies(name) for each in used):
                other, needed = axis.parameter.only_if
                wanted = "auto" if needed is None else needed
                raise InputError(f"{axis.name} has no effect unless {other} is {wanted}.")
