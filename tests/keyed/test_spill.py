"""dedupe, merge and scd spill to a private file that has no name, so a kill leaves none behind.
One huge key, partition or set of long values takes little memory.

The model tests hold their results when they spill."""
# modes: spill

import os
import re
import resource
import stat
import subprocess
import time
from pathlib import Path

import h5py
from support import expect, query

PIPELINE = """
params: {rows: {type: int, default: 1000000000000}}
tables:
  silver.keyed:
    stages:
      - sql: SELECT id % 2 * id AS k, id % 3 AS day, id AS n FROM range(:rows)
"""
RUN = ["ingot", "run", "-q", "p.yaml"]


def spill_file(run):
    while run.poll() is None:
        for link in Path(f"/proc/{run.pid}/fd").iterdir():
            try:
                if os.readlink(link).endswith("(deleted)") and link.stat().st_size:
                    return Path(os.readlink(link)), link.stat()
            except FileNotFoundError:
                continue
        time.sleep(0.01)
    raise AssertionError("it ended without spilling")


def limit_file_size():
    resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))


for stages in (
    ["dedupe: {key: k, order: day}", "overwrite"],
    ["merge: {key: k, order: day}"],
    ["scd: {key: k, time: day}"],
):
    Path("p.yaml").write_text(PIPELINE + "".join(f"      - {stage}\n" for stage in stages))
    with subprocess.Popen(RUN) as run:
        try:
            path, status = spill_file(run)
        finally:
            run.kill()
    assert path.parent == Path("lake").resolve(), path
    assert stat.S_IMODE(status.st_mode) == 0o600 and status.st_nlink == 0, status
    assert not [*Path("lake").rglob("*spill*")]

full = subprocess.run(RUN, preexec_fn=limit_file_size, capture_output=True, text=True)
assert full.returncode == 1 and "cannot write the spill file in lake" in full.stderr, full

# Half the rows are key 0's, at three times, of which the last row counts.
subprocess.run([*RUN, "--set", "rows=30000"], check=True)
hot = query("SELECT day, n FROM silver.keyed WHERE k = 0 ORDER BY day")
assert hot == [("0", "29994"), ("1", "29998"), ("2", "29996")], hot
assert query("SELECT count(*) FROM silver.keyed") == [("15003",)]


def assert_within(megabytes, select, sink, check):
    """`bench` tells the peak of the counted memory, which a sanitizer does not change."""
    Path("p.yaml").write_text(
        f"tables:\n  x.t:\n    stages:\n      - sql: {select}\n      - {sink}\n"
        f"checks:\n  right: (SELECT {check} FROM x.t)\n"
    )
    bench = ["ingot", "bench", "p.yaml", "--threads", "2", "--batch-rows", "100"]
    done = subprocess.run(bench, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert int(re.search(r"(\d+) MB", done.stderr)[1]) <= megabytes, (select, done.stderr)


# Held in memory, each takes more than twice as much.
assert_within(
    16,
    "SELECT 0 AS k, id * 7919 % 300000 AS day, id AS n FROM range(300000)",
    "scd: {key: k, time: day, surrogate: sk}",
    "count(*) = 300000 AND count_if(sk = day + 1 AND valid_to = day + 1) = 299999",
)
assert_within(
    8,
    "SELECT DISTINCT count(DISTINCT least(id % 350000, 300000)) OVER () AS n FROM range(400000)",
    "overwrite",
    "n = 300001",
)
assert_within(
    24,
    "SELECT count(s) AS n FROM"
    " (SELECT max(lpad(cast(id AS string), 2000)) AS s FROM range(20000) GROUP BY id)",
    "overwrite",
    "n = 20000",
)

# A key with too many rows on both sides of a join: periods with gaps, and an open one at the end.
EVENTS = "(SELECT id % 2 * id AS k, nullif(id * 7 % 9001, 14) AS t FROM range(9001)) e"
PERIODS = "(SELECT 0 AS k, id * 3 AS since, nullif(id * 3 + 2, 7499) AS until FROM range(2500)) p"
ON = "ON e.k = p.k AND e.t >= p.since AND (p.until IS NULL OR e.t < p.until)"
times = [n * 7 % 9001 for n in range(0, 9001, 2) if n != 2]
starts = [min(t - t % 3, 7497) for t in times if t % 3 < 2 or t > 7497]
joined = query(
    f"SELECT count(*), count(t + since), sum(since + t - t) FROM {EVENTS} FULL JOIN {PERIODS} {ON}"
)
expect(joined, [(9001 + 2500 - len(set(starts)), len(starts), sum(starts))], "the full join")
lone = query(f"SELECT count(*) FROM {EVENTS} LEFT ANTI JOIN {PERIODS} {ON}")
expect(lone, [(9001 - len(starts),)], "the anti join")

# Enough runs for a sort in two levels, whose ties must stay in order.
RANKED = "SELECT id, row_number() OVER (ORDER BY id % 3) AS n FROM range(120000)"
misplaced = query(f"SELECT count_if(n <> id % 3 * 40000 + id DIV 3 + 1), count(*) FROM ({RANKED})")
expect(misplaced, [(0, 120000)], "the sort")

# One batch of 20 MB is stored as row groups that a reader can hold.
WIDE = "CREATE TABLE x.wide AS SELECT id, lpad(cast(id AS string), 10000) AS t FROM range(2000)"
subprocess.run(["ingot", "sql", "--batch-rows", "2000", WIDE], check=True, capture_output=True)
sizes = []
for path in Path("lake/x/wide").glob("*.h5"):
    with h5py.File(path) as file:
        sizes += [group["1_t.bytes"].size for group in file.values() if "1_t.bytes" in group]
assert sum(sizes) == 20_000_000 and max(sizes) < 8_000_000, sizes
expect(query("SELECT id, trim(t) FROM x.wide"), [(n, n) for n in range(2000)], "the wide rows")
