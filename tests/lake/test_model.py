"""Random runs, failures, merges, restores, tags, compactions and vacuums, against lists of rows.

SWEEP_EFFORT sets the number of steps, and with the mode the seed."""
# modes: default tiny

import os
import random
from pathlib import Path

from payments import EFFORT, RUN, attempt, expected, ingot, land, silver, silver_lines, state

chooser = random.Random(EFFORT + int(os.environ.get("INGOT_BATCH_ROWS", "0")))
files = {}  # in the landing folder
loaded = []  # the names of those in the lake, in order of arrival
commits = {}  # what `loaded` was at each commit that is still readable
tags = {}
versions = {}  # of silver.payments


def rows_of(names):
    return [row for name in names for row in files[name]]


def head():
    return int(ingot("verify").split()[1].split(",")[0])


def version_of(table):
    return next(
        int(line.split(",")[1]) for line in ingot("tables").split() if line.startswith(table + ",")
    )


def run():
    ingot(*RUN)
    loaded.extend(
        name
        for name in sorted(files)
        if name not in loaded and Path(f"landing/{name}.csv").exists()
    )


def arrive():
    name = f"{len(files):04}"
    keys = chooser.sample(range(60), chooser.choice([1, 1, 3, 20]))
    files[name] = [(key, f"A{chooser.randrange(4)}", chooser.randrange(10**6)) for key in keys]
    files[name].append((100 + len(files), "A0", None))
    land(name, files[name])


def load():
    arrive()
    run()


def fail():
    """Leaves tables staged, for a later run to resume from or to discard."""
    arrive()
    assert 'the check "approved" failed' in attempt(*RUN, "--set", "approved=false").stderr


def withdraw_later_files(names):
    for name in set(loaded) - set(names):
        if chooser.random() < 0.5:
            Path(f"landing/{name}.csv").unlink(missing_ok=True)
    loaded[:] = names


def restore_lake():
    at, names = chooser.choice([*commits.items(), *tags.items()])
    ingot("restore", "--at", at)
    withdraw_later_files(names)


def restore_bronze():
    at, names = chooser.choice([*commits.items(), *tags.items()])
    ingot("restore", "bronze.payments", "--at", at)
    withdraw_later_files(names)
    run()


def restore_silver():
    at, names = chooser.choice([*commits.items(), *tags.items()])
    ingot("restore", "silver.payments", "--at", at)
    shown = ingot("sql", "SELECT id, account, amount FROM silver.payments ORDER BY id")
    assert shown.split() == silver_lines(silver(rows_of(names)))
    run()


def tag():
    name = f"close-{head()}"
    ingot("tag", name)
    tags[name] = list(loaded)


def compact():
    ingot("compact")


def vacuum():
    ingot("vacuum", "--keep", "0")
    commits.clear()
    for version in versions:
        versions[version] = (versions[version][0], False)


def check():
    assert state() == expected(rows_of(loaded))
    quarantined = ingot("sql", "SELECT count(*) AS n FROM silver.payments_quarantine")
    assert quarantined.split() == ["n", str(len(loaded))]
    commits[head()] = list(loaded)
    versions[version_of("silver.payments")] = (list(loaded), True)
    at, names = chooser.choice([*commits.items(), *tags.items()])
    assert state("--at", at) == expected(rows_of(names)), at
    version, (names, kept) = chooser.choice([*versions.items()])
    query = f"SELECT id, account, amount FROM silver.payments VERSION AS OF {version} ORDER BY id"
    done = attempt("sql", query)
    if kept or "removed by a vacuum" not in done.stderr:
        assert done.stdout.split() == silver_lines(silver(rows_of(names))), done


STEPS = [load] * 4 + [fail, run, restore_lake, restore_bronze, restore_silver, tag, compact, vacuum]
for step in [load] + [step for _ in range(EFFORT) for step in chooser.sample(STEPS, len(STEPS))]:
    print(step.__name__)
    step()
    check()
