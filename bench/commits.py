#!/usr/bin/env python3
"""Times opening a lake, and a small run, after 5 commits and after 5,000.

It fails if either takes more than twice as long on the older lake, or if a total is wrong."""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PIPELINE = """
pipeline: commits
tables:
  bronze.payments:
    stages: [read_csv: {path: "landing/*.csv"}, append]
  silver.payments:
    stages:
      - read: {table: bronze.payments, rows: new}
      - cast: {columns: {id: int, amount: "decimal(12,2)"}}
      - merge: {key: [id]}
  gold.total:
    stages: [sql: SELECT sum(amount) AS total FROM silver.payments, overwrite]
"""
TRIALS = 21
ALLOWED = 2


class Lake:
    """Each run loads one file, with a new payment and a restated one."""

    def __init__(self, ingot: str, folder: Path, commits: int) -> None:
        self.ingot, self.folder, self.runs = ingot, folder, 0
        (folder / "landing").mkdir(parents=True)
        (folder / "pipeline.yaml").write_text(PIPELINE)
        for _ in range(commits):
            self.small_run()

    def call(self, *words: str) -> tuple[float, str]:
        started = time.perf_counter()
        output = subprocess.check_output([self.ingot, *words], cwd=self.folder, text=True)
        return time.perf_counter() - started, output

    def small_run(self) -> float:
        self.runs += 1
        file = self.folder / f"landing/{self.runs}.csv"
        file.write_text(f"id,amount\n0,{self.runs}\n{self.runs},1\n")
        seconds, _ = self.call("run", "-q", "pipeline.yaml")
        file.unlink()
        return seconds

    def opening(self) -> float:
        seconds, output = self.call("sql", "--format", "csv", "SELECT total FROM gold.total")
        if output.split() != ["total", f"{2 * self.runs}.00"]:
            sys.exit(f"wrong total after {self.runs} runs: {output}")
        return seconds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ingot", default="ingot", help="the command, on the PATH or absolute")
    parser.add_argument("--commits", type=int, default=5000)
    args = parser.parse_args()
    ratios = []
    with tempfile.TemporaryDirectory() as folder:
        lakes = [Lake(args.ingot, Path(folder, str(count)), count) for count in (5, args.commits)]
        for work in Lake.opening, Lake.small_run:
            trials = [[work(lake) for lake in lakes] for _ in range(TRIALS)]
            young, old = (1000 * statistics.median(times) for times in zip(*trials))
            ratios.append(old / young)
            print(
                f"{work.__name__:10} {young:.1f} ms after 5 commits, "
                f"{old:.1f} ms after {args.commits}: {old / young:.2f} times"
            )
    return 1 if max(ratios) > ALLOWED else 0


if __name__ == "__main__":
    sys.exit(main())
