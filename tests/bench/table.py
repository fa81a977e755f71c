"""Samples of ours and of a peer's, taken in turns, as rows of a table."""

import os
import random
from statistics import median

SAMPLES = int(os.environ.get("FABCHECK_BENCH_SAMPLES", 11))


def spread(values):
    middle, least, most = (f"{float(f'{pick(values):.3g}'):g}" for pick in [median, min, max])
    return f"{middle} ({least} to {most})"


def row(name, unit, ours, peers=None):
    beside = f"{spread(peers)} | {median(ours) / median(peers):.2f}" if peers else " | "
    print(f"| {name}, {unit} | {spread(ours)} | {beside} |", flush=True)


def in_turns(*measures):
    """A list of samples for each. A first round only warms the caches, and the order is random."""
    samples = [[] for _ in measures]
    for _ in range(SAMPLES + 1):
        for index in random.sample(range(len(measures)), len(measures)):
            samples[index].append(measures[index]())
    return [each[1:] for each in samples]
