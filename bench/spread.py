"""What spreading the first load costs, and how it compares with PySpark on the same executors."""

import json
import os
import resource
import subprocess
from pathlib import Path

from engines import BENCH, PIPELINES, Ingot


def children_cpu() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def compare_partitions(ingot: Ingot, landing: Path) -> None:
    """With tasks as plain processes. The driver's share has their scheduler in it."""
    ingot.reset()
    local = ingot.load(landing).cpu_seconds
    print(f"\nA local run takes {local:.2f} s of CPU\n")
    print("| Partitions | CPU (s) | Against local | Driver's share | Exchanged (MB) | Jobs |")
    print("|--:|--:|--:|--:|--:|--:|")
    for count in (2, 8, 64):
        ingot.reset()
        words = [f"--set=landing={landing}", "--cluster=processes", f"--partitions={count}"]
        command = ingot.command("run", PIPELINES / "lakehouse", *words, "--format=json")
        before = children_cpu()
        summary = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
        cpu = children_cpu() - before
        micros, sent, jobs = (
            sum(table.get("cluster", {}).get(key, 0) for table in summary["tables"])
            for key in ("micros", "bytes", "jobs")
        )
        print(
            f"| {count} | {cpu:.2f} | {cpu / local:.2f}x | {1 - micros / 1e6 / cpu:.1%} "
            f"| {sent / 1e6:.0f} | {jobs} |"
        )


def race_on_spark(python: str, build: Path, landing: Path, folder: Path) -> None:
    variables = {
        "PYTHONPATH": f"{build}/lib/.libs/ingot/python",
        "PYSPARK_PYTHON": python,
        "SPARK_LOCAL_IP": "127.0.0.1",
    }
    command = [python, str(BENCH / "cluster_spark.py"), str(landing), str(folder)]
    done = subprocess.run(command, env=os.environ | variables, stdout=subprocess.PIPE, check=True)
    print("\n| On two executors | Seconds |\n|---|--:|")
    for name, seconds in json.loads(done.stdout.splitlines()[-1]).items():
        print(f"| {name} | {seconds:.2f} |")
