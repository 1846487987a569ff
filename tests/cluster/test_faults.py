"""Errors of stages, tasks that are killed or run twice, a killed driver, and wrong calls."""

# modes: default

import json
import os
import zipfile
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

# The first record is judged as such, however far down it is.
rows = "".join(f"{i},2024-01-01,payee {i % 50},1.50\n" for i in range(1, 1500))
HEADER = "id,day,payee,amount\n"
Path("in/1.csv").write_text(HEADER + "\n" * 60000 + "HDR,2024-01-01,,\n" + rows)
assert run_both("blank", pipeline("append"))["a.b"]["quarantined"] == 1

# Tasks would have to bind a source that they cannot read, to work on the join's right side.
with zipfile.ZipFile("in/1.zip", "w") as archive:
    archive.writestr("1.csv", HEADER + rows)
Path("zip.yaml").write_text("""
tables:
  a.b: {stages: [read_csv: in/1.csv, append]}
  a.c:
    stages:
      - read_csv: in/1.zip/*.csv
      - join: {query: "SELECT payee, count(*) AS n FROM a.b GROUP BY payee", using: [payee]}
      - append
""")
assert "unpacked first" in run_both("zip", "zip.yaml")["a.c"]["on_driver"]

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

# A larger file takes the place of one whose cuts have been found.
del os.environ["DIE_AT_JOB"]
Path("in/1.csv").write_text(HEADER + rows)
Path("next.csv").write_text(HEADER + rows.replace("payee", "the payee"))
swapped = ingot("run", pipeline("append"), "--lake=swapped", "--format=json", *PROCESSES)
assert "1.csv changed" in json.loads(swapped.stdout)["tables"][0]["on_driver"]
ingot("run", "p.yaml", "--lake=swapped")
found = ingot("sql", "SELECT count(*), sum(id::int) FROM a.b", "--lake=swapped", "--format=csv")
assert found.stdout.splitlines()[1] == f"1499,{sum(range(1500))}"
