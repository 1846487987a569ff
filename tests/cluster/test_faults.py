"""Errors of stages, tasks that are killed or run twice, a killed driver, and wrong calls."""

# modes: default

import os
from pathlib import Path

from twins import PROCESSES, contents, ingot, require_spread, run_both, write_payments


def pipeline(*stages: str) -> str:
    listed = ", ".join(("read_csv: {path: in/*.csv, multiline: true}", *stages))
    Path("p.yaml").write_text(f"tables:\n  a.b:\n    stages: [{listed}]\n")
    return "p.yaml"


def refusal(*words: str) -> str:
    done = ingot("run", "p.yaml", "--lake", "none", *words, check=False)
    assert done.returncode == 2 and not Path("none").exists(), done
    return done.stderr


write_payments("in/1.csv", 6000, 1)
CAST = "cast: {columns: {id: int, amount: 'decimal(12,2)'}}"
run_both("zero", pipeline(CAST, "filter: 1 / (id - id) > 0", "append"), fails=True)

# What no task sees alone: a currency at each end of the file.
text = Path("in/1.csv").read_text().replace("\n", "\n1,a,EUR 1.00,2024-01-01,\n", 1)
Path("in/1.csv").write_text(text + "2,a,USD 1.00,2024-01-01,\n")
failed = run_both("currencies", pipeline(CAST, "append"), fails=True)["a.b"]
assert "two currencies" in failed["error"] and failed["partitions"] == 3

Path("in/1.csv").write_text(text + '3,a,1.00,2024-01-01,"cut')
assert "inside a quote" in run_both("cut", "p.yaml", fails=True)["a.b"]["error"]

Path("in/1.csv").write_text(text)
pipeline(CAST, "merge: {key: [id], order: [day]}")
assert "Spark Connect" in refusal("--cluster", "sc://127.0.0.1")
assert "needs PySpark" in refusal("--cluster", "local")
assert "needs --cluster" in refusal("--partitions", "2")

os.environ["PYSPARK_DRIVER_PYTHON"] = str(Path(__file__).with_name("unruly.py"))
require_spread(run_both("unruly", "p.yaml"), "a.b")

before = contents("unruly-spread")
os.environ["DIE_AT_JOB"] = "3"
killed = ingot("run", "p.yaml", "--lake=unruly-spread", "--rebuild=a.b", *PROCESSES, check=False)
assert killed.returncode == -9 and list(Path("unruly-spread").glob("*/*/*.tmp"))
ingot("vacuum", "--keep=0s", "--lake=unruly-spread")
assert not list(Path("unruly-spread").glob("*/*/*.tmp"))
assert contents("unruly-spread") == before
ingot("verify", "--lake=unruly-spread")
