"""Runs pipelines over CSV loads, for the model tests."""

import csv
import io
import os
import subprocess
from pathlib import Path

ROUNDS = int(os.environ.get("SWEEP_EFFORT", "1"))


def ingot(*arguments):
    done = subprocess.run(["ingot", *arguments], capture_output=True, text=True, check=False)
    assert done.returncode == 0, f"{arguments}: {done.stderr}"
    return done.stdout


def text(value):
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(value)


def write_csv(path, header, rows):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    lines = [header] + [",".join(map(text, row)) for row in rows]
    Path(path).write_text("\n".join(lines) + "\n")


def query(statement, lake="lake"):
    output = ingot("sql", "--lake", lake, "--format", "csv", statement)
    return [tuple(row) for row in csv.reader(io.StringIO(output))][1:]


def expect(actual, expected, what, ordered=False):
    expected = [tuple(map(text, row)) for row in expected]
    if not ordered:
        actual, expected = sorted(actual), sorted(expected)
    for got, wanted in zip(actual, expected):
        assert got == wanted, f"{what}: got {got}, expected {wanted}"
    assert len(actual) == len(expected), f"{what}: {len(actual)} rows, expected {len(expected)}"
