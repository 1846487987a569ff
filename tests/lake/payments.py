"""Drives pipeline.yaml in the working folder, and knows what its tables must hold."""

import os
import shutil
import subprocess
from collections import defaultdict
from pathlib import Path

LAKE = Path("lake").resolve()
JOURNAL = Path("journal").resolve()
# A multiple of the quick size, for long sweeps.
EFFORT = int(os.environ.get("SWEEP_EFFORT", "1"))
QUERY = """SELECT count(*) AS n FROM bronze.payments;
SELECT id, account, amount FROM silver.payments ORDER BY id;
SELECT account, total, payments FROM gold.accounts ORDER BY account"""

shutil.copy(Path(os.environ["HERE"], "pipeline.yaml"), ".")
Path("landing").mkdir()


def sample_size(cases, share):
    return cases if EFFORT >= 100 else min(cases, share * EFFORT)


def environment(**settings):
    """With the fault library, which also spares the disk the syncs."""
    sanitizer = os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
    preload = {
        "LD_PRELOAD": f"{os.environ['BUILD']}/tests/lake/faults.so",
        "ASAN_OPTIONS": sanitizer,
    }
    return os.environ | preload | {"INGOT_LAKE": str(LAKE)} | settings


def attempt(*words, **settings):
    command = ["ingot", *map(str, words), "--format", "csv"]
    return subprocess.run(
        command, env=environment(**settings), capture_output=True, text=True, timeout=60
    )


def ingot(*words, **settings):
    done = attempt(*words, **settings)
    assert done.returncode == 0, (words, done.returncode, done.stdout, done.stderr)
    return done.stdout


RUN = ("run", "pipeline.yaml", "-q")


def money(cents):
    return f"{cents // 100}.{cents % 100:02}"


def land(name, rows):
    """Rows are (id, account, cents); with None for the cents, one is quarantined."""
    lines = [
        f"{key},{account},{'n/a' if cents is None else money(cents)}\n"
        for key, account, cents in rows
    ]
    Path("landing", f"{name}.csv").write_text("id,account,amount\n" + "".join(lines))


def silver(rows):
    return {key: (account, cents) for key, account, cents in rows if cents is not None}


def silver_lines(table):
    lines = [f"{key},{account},{money(cents)}" for key, (account, cents) in sorted(table.items())]
    return ["id,account,amount", *lines]


def expected(rows):
    """The lines of QUERY once those rows are loaded."""
    amounts = defaultdict(list)
    for account, cents in silver(rows).values():
        amounts[account].append(cents)
    gold = [f"{name},{money(sum(own))},{len(own)}" for name, own in sorted(amounts.items())]
    return ["n", str(len(rows)), *silver_lines(silver(rows)), "account,total,payments", *gold]


def state(*words):
    """The lines of QUERY; none for a lake without tables."""
    done = attempt("sql", QUERY, *words)
    if done.returncode:
        assert "there is no" in done.stderr and not done.stdout, done.stderr
    return done.stdout.split()


def put_lake(source):
    shutil.rmtree(LAKE, ignore_errors=True)
    if source.exists():
        shutil.copytree(source, LAKE)


def some_rows(first, count, day):
    return [
        (key, f"A{key % 7}", None if key % 50 == 49 else key * 37 + day)
        for key in range(first, first + count)
    ]
