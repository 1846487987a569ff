"""Opening a lake, and a small run, after 5 commits and after thousands."""

import statistics
import subprocess
from pathlib import Path

from engines import Cost, Failure, Ingot, measure

PIPELINE = """
pipeline: commits
tables:
  bronze.payments:
    stages: [read_csv: {path: "landing/*.csv"}, append]
  silver.payments:
    stages:
      - read: {table: bronze.payments, rows: new}
      - cast: {columns: {id: int, day: int, amount: "decimal(12,2)"}}
      - merge: {key: [id]}
  gold.history:
    stages: [read: {table: silver.payments, rows: new}, scd: {key: [id], time: day}]
  gold.total:
    stages: [sql: SELECT sum(amount) AS total FROM silver.payments, overwrite]
"""
TRIALS = 21


class AgeingLake:
    """Each run loads one file, with a new payment and the last one restated."""

    def __init__(self, ingot: Ingot, folder: Path, commits: int) -> None:
        self.ingot, self.folder, self.runs = ingot, folder, 0
        (folder / "landing").mkdir(parents=True)
        (folder / "pipeline.yaml").write_text(PIPELINE)
        for _ in range(commits):
            self.small_run()

    def small_run(self) -> Cost:
        day = self.runs = self.runs + 1
        file = self.folder / f"landing/{day}.csv"
        file.write_text(f"id,day,amount\n{day - 1},{day},2\n{day},{day},1\n")
        cost = measure(self.ingot.command("run", self.folder / "pipeline.yaml"))
        file.unlink()
        return cost

    def opening(self) -> Cost:
        return measure(self.ingot.sql("SELECT total FROM gold.total"))

    def check(self) -> None:
        query = "SELECT total, (SELECT count(*) FROM gold.history) AS versions FROM gold.total"
        found = subprocess.check_output(self.ingot.sql(query), text=True).split()[-1]
        if found != f"{2 * self.runs + 1}.00,{2 * self.runs}":
            raise Failure(f"after {self.runs} runs the total and the versions are {found}")


def compare_ages(young: AgeingLake, old: AgeingLake) -> None:
    print(f"\n### After {young.runs} commits and after {old.runs:,}\n")
    print("| | Young, ms | Old, ms | Ratio | Ratio of CPU time |\n|---|--:|--:|--:|--:|")
    for name, work in ("Opening", AgeingLake.opening), ("A small run", AgeingLake.small_run):
        trials = list(zip(*([work(young), work(old)] for _ in range(TRIALS))))
        wall = [1000 * statistics.median(cost.seconds for cost in costs) for costs in trials]
        cpu = [statistics.median(cost.cpu_seconds for cost in costs) for costs in trials]
        ratios = f"{wall[1] / wall[0]:.2f} | {cpu[1] / cpu[0]:.2f}"
        print(f"| {name} | {wall[0]:.1f} | {wall[1]:.1f} | {ratios} |", flush=True)
    young.check()
    old.check()
