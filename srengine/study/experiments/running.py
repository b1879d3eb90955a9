"""Scoring every variant on every image, wherever that is done and however often it is stopped."""

from collections.abc import Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import AbstractContextManager, closing
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from srengine import methods
from srengine.compute.parallel import thread_count
from srengine.errors import InputError
from srengine.imaging.colour import luma
from srengine.monitor import check_cancelled
from srengine.study.experiments import pools
from srengine.study.experiments.fingerprint import Fingerprint, fingerprint
from srengine.study.experiments.journal import Journal
from srengine.study.experiments.selection import Case
from srengine.study.experiments.task import Mark, Task
from srengine.study.trial import Original

if TYPE_CHECKING:
    from srengine.study.experiments.experiment import Experiment

# Processes take seconds to start, and each needs memory. A large image fills all cores by itself.
FEWEST_TASKS, MOST_PIXELS = 24, 1024**2


class Scored(NamedTuple):
    case: int
    variant: int
    mark: Mark


class Circumstances(NamedTuple):
    """The words that go with a mark. They stay out of tasks and of the journal."""

    remark: str = ""
    scoring: str = ""
    assumed: str = ""


def run(
    experiment: "Experiment", jobs: int = 0, scheduler: str = "", fresh: bool = False
) -> Generator[Scored]:
    """Yields each mark as it arrives. `jobs` is the number of processes, or 0 for what suits."""
    pending: dict[Future[Mark], tuple[int, int, Task, str]] = {}
    circumstances: dict[tuple[int, int], Circumstances] = {}
    with _pool(experiment, jobs, scheduler) as pool, closing(Journal()) as journal:

        def arrivals() -> Iterator[Scored]:
            check_cancelled()
            for future in wait(pending, 0.05, FIRST_COMPLETED).done:
                case, variant, task, key = pending.pop(future)
                mark = pool.collect(future)
                if not mark.fault and task.key() == key:  # a file may have been replaced
                    journal.keep(key, mark)
                yield finished(case, variant, mark)

        def finished(case: int, variant: int, mark: Mark) -> Scored:
            known = circumstances.pop((case, variant))
            said = mark.fault, f"{known.remark} {mark.remark}".strip()
            fault, remark = map(experiment.images.discreet, said)
            mark = mark._replace(
                fault=fault, remark=remark, scoring=known.scoring, assumed=known.assumed
            )
            return Scored(case, variant, mark)

        used = {variant.setting.method for variant in experiment.variants if variant.setting}
        fingerprints = {method: fingerprint(method) for method in used}
        for case, image in enumerate(experiment.images.cases):
            for variant, (work, known) in enumerate(_work(experiment, image, fingerprints)):
                check_cancelled()
                circumstances[case, variant] = known
                if isinstance(work, Mark):
                    yield finished(case, variant, work)
                    continue
                key = work.key()
                if not fresh and (mark := journal.recall(key)):
                    yield finished(case, variant, mark)
                    continue
                pending[pool.submit(work)] = case, variant, work, key
                while len(pending) >= pool.room() or any(each.done() for each in pending):
                    yield from arrivals()
        while pending:
            pool.room()  # notices a lost scheduler
            yield from arrivals()


def _pool(
    experiment: "Experiment", jobs: int, scheduler: str
) -> AbstractContextManager[pools.Pool]:
    if scheduler:
        return pools.on_cluster(scheduler)
    if not jobs:
        cases = experiment.images.cases
        slow = [v for v in experiment.variants if v.setting and methods.find(v.setting.method).run]
        largest = max(np.prod(case.series.pixels.shape[1:3]) for case in cases)
        tasks = len(cases) * len(slow)
        jobs = min(thread_count(), tasks) if tasks >= FEWEST_TASKS and largest <= MOST_PIXELS else 1
    return pools.in_processes(jobs) if jobs > 1 else pools.in_this_process()


def _work(
    experiment: "Experiment", case: Case, fingerprints: dict[str, Fingerprint]
) -> Iterator[tuple[Task | Mark, Circumstances]]:
    """Yield a task for each variant, or its mark at once if nothing has to be run."""
    try:
        original = Original(case.series, case.number)
        if not np.ptp(luma(original.image)):
            raise InputError("The image is constant, so its scores mean nothing.")
    except InputError as error:
        yield from [(Mark(fault=str(error)), Circumstances())] * len(experiment.variants)
        return
    prepared_for = None
    for variant in experiment.variants:
        try:
            if variant.changes != prepared_for:
                prepared_for = None
                trial = experiment.trial(original, variant.changes)
                scorer, prepared_for = experiment.conditions.scoring.scorer(trial), variant.changes
            if setting := variant.setting:
                work: Task | Mark = Task(
                    trial.low,
                    trial.degradation,
                    setting.method,
                    setting.parameters.values(),
                    trial.truth,
                    scorer.value_range,
                    scorer.border,
                    scorer.region,
                    fingerprints[setting.method],
                )
            else:
                supplied = experiment.images.others[variant.title].find(case.series, case.number)
                outcome = supplied.result(trial)
                work = Mark(*scorer(outcome.image), remark=outcome.remark)
        except InputError as error:
            yield Mark(fault=str(error)), Circumstances()
        else:
            yield work, Circumstances(trial.remark, str(scorer), trial.degradation.assumption())
