"""Two cores against one, and a run beside a busy process against one alone. For Linux."""

import multiprocessing
import os
import subprocess
import sys
import timeit

import numpy as np
from methods import DEGRADATION, photograph

import srengine
from srengine.methods import METHODS

ROUNDS = 7


def seconds(method):
    low = DEGRADATION.apply(photograph())
    return timeit.timeit(lambda: srengine.reconstruct(low, method, DEGRADATION), number=1)


def beside_a_busy_process(pool, method):
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as busy:
        try:
            return pool.apply(seconds, [method])
        finally:
            busy.kill()


if __name__ == "__main__":
    cores = sorted(os.sched_getaffinity(0))[:2]
    os.sched_setaffinity(0, cores)
    spawn = multiprocessing.get_context("spawn")
    print("| Method | Two cores against one | Slowed by a busy process |\n|---|---|---|")
    with spawn.Pool(1, os.sched_setaffinity, (0, cores[:1])) as one, spawn.Pool(1) as two:
        for name, method in METHODS.items():
            if method.run:
                rounds = [  # in turn, so that a drift of the machine affects all alike
                    [
                        one.apply(seconds, [name]),
                        two.apply(seconds, [name]),
                        beside_a_busy_process(two, name),
                    ]
                    for _ in range(1 + ROUNDS)
                ]
                single, double, shared = np.median(rounds[1:], axis=0)
                print(f"| {method.title} | {single / double:.2f} | {shared / double:.2f} |")
