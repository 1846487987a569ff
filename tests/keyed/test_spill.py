"""dedupe, merge and scd spill to a private file that has no name, so a kill leaves none behind.

The model tests hold their results when they spill."""
# modes: spill

import os
import resource
import stat
import subprocess
import time
from pathlib import Path

from support import query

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
    assert os.listdir("lake") == ["log"]

full = subprocess.run(RUN, preexec_fn=limit_file_size, capture_output=True, text=True)
assert full.returncode == 1 and "cannot write the spill file in lake" in full.stderr, full

# Half the rows are key 0's, at three times, of which the last row counts.
subprocess.run([*RUN, "--set", "rows=30000"], check=True)
hot = query("SELECT day, n FROM silver.keyed WHERE k = 0 ORDER BY day")
assert hot == [("0", "29994"), ("1", "29998"), ("2", "29996")], hot
assert query("SELECT count(*) FROM silver.keyed") == [("15003",)]
