"""Fails the Nth file call, fills the disk from it on, and fails the Nth large allocation.

With SWEEP_EFFORT=100 it tries every N."""
# modes: default

import random

from payments import EFFORT, sample_size
from scenarios import scenarios

chooser = random.Random(EFFORT)
for scenario in scenarios(9000 if EFFORT > 1 else 100):
    for kind, share in ("fail", 5), ("full", 1), ("memory", 2):
        _, calls = scenario.attempt(f"{kind}:{2**60}")
        while kind == "full" and calls[-1][0] == "remove":  # which needs no room
            calls.pop()
        numbers = range(
            1, 1 + sum((call == "allocate") == (kind == "memory") for call, *_ in calls)
        )
        assert numbers or kind == "memory"
        faults = 0
        for number in chooser.sample(numbers, sample_size(len(numbers), share)):
            done, calls = scenario.attempt(f"{kind}:{number}")
            what = (kind, number, done.returncode, done.stderr)
            faults += any(call == "fault" for call, *_ in calls)
            assert done.returncode in (0, 1), what
            cause = {"fail": "Input/output error", "full": "No space left", "memory": "memory"}[
                kind
            ]
            assert done.returncode == 0 or cause in done.stderr, what
            scenario.check(what, done.returncode == 0)
        assert faults or not numbers, kind
