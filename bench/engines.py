"""Runs and measures Ingot and its peers, and compares what they hold."""

import json
import os
import shutil
import subprocess
import tempfile
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

BENCH = Path(__file__).resolve().parent
PIPELINES = BENCH.parent / "pipelines"

Command = Sequence[str | Path]


class Failure(Exception):
    """A program failed, or two results differ."""


@dataclass(frozen=True, order=True)
class Cost:
    seconds: float
    peak_bytes: int
    cpu_seconds: float


def measure(command: Command, env: dict[str, str] | None = None) -> Cost:
    with tempfile.TemporaryFile("w+") as errors:
        started = time.perf_counter()
        process = subprocess.Popen(
            command, env=os.environ | (env or {}), stdout=subprocess.DEVNULL, stderr=errors
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            errors.seek(0)
            raise Failure(f"{command[0]} ended with status {process.returncode}:\n{errors.read()}")
    return Cost(seconds, usage.ru_maxrss * 1024, usage.ru_utime + usage.ru_stime)


def quoted(text: str | Path) -> str:
    return "'" + str(text).replace("'", "''") + "'"


@dataclass
class Engine(ABC):
    """A program, and the folder in which it keeps the lakehouse tables."""

    name: str
    folder: Path

    @abstractmethod
    def load(self, landing: Path) -> Cost:
        """Takes a folder of extracts through the lakehouse pipeline."""

    def reset(self, like: Path | None = None) -> None:
        """Empties the folder, or makes it a copy of `like`, and waits for the disk."""
        shutil.rmtree(self.folder, ignore_errors=True)
        if like:
            shutil.copytree(like, self.folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        os.sync()

    def disk_bytes(self) -> int:
        return sum(path.stat().st_size for path in self.folder.rglob("*") if path.is_file())


@dataclass
class Ingot(Engine):
    build: Path
    options: Sequence[str]

    def command(self, *arguments: str | Path) -> Command:
        # Past libtool's wrapper script, which would be much of a short query's time.
        libraries = f"LD_LIBRARY_PATH={self.build}/lib/.libs"
        program = self.build / ".libs/ingot"
        return ["env", libraries, program, *arguments, "--lake", self.folder, *self.options]

    def run(self, pipeline: str, **parameters: str | Path) -> Cost:
        settings = [f"--set={name}={value}" for name, value in parameters.items()]
        return measure(self.command("run", PIPELINES / pipeline / "pipeline.yaml", *settings))

    def load(self, landing: Path) -> Cost:
        return self.run("lakehouse", landing=landing)

    def sql(self, statement: str) -> Command:
        return self.command("sql", statement, "--format", "csv")


@dataclass
class ParquetPeer(Engine):
    """A script that keeps each table as a folder of Parquet files."""

    python: str
    script: str

    def installed(self, module: str) -> bool:
        probe = [self.python, "-c", f"import {module}"]
        return subprocess.run(probe, stderr=subprocess.DEVNULL).returncode == 0

    def load(self, landing: Path) -> Cost:
        return measure([self.python, BENCH / self.script, landing, self.folder])

    def relation(self, table: str) -> str:
        return f"read_parquet({quoted(self.folder / table / '*.parquet')})"


@dataclass
class DuckDB(Engine):
    program: str
    reference: Path
    threads: int

    def command(self, *arguments: str) -> Command:
        database = self.folder / "lakehouse.duckdb"
        return [self.program, "-bail", database, "-cmd", f"SET threads={self.threads}", *arguments]

    def load(self, landing: Path) -> Cost:
        return measure(self.command("-f", str(self.reference)), {"LANDING": str(landing)})

    def sql(self, statement: str) -> Command:
        return self.command("-csv", "-c", statement)

    def rows(self, query: str, feed: Command | None = None) -> list[dict[str, str]]:
        """The query's result. It may read what the command `feed` prints as /dev/stdin."""
        with subprocess.Popen(feed or ["true"], stdout=subprocess.PIPE) as feeder:
            command = self.command("-json", "-c", query)
            done = subprocess.run(command, stdin=feeder.stdout, capture_output=True, text=True)
        if done.returncode or feeder.returncode:
            raise Failure(f"cannot compare by: {query}\n{done.stderr}")
        result: list[dict[str, str]] = json.loads(done.stdout)
        return result

    def columns(self, relation: str) -> list[str]:
        described = self.rows(f"SELECT column_name FROM (DESCRIBE FROM {relation})")
        return [row["column_name"] for row in described]

    def digest(
        self, relation: str, columns: Sequence[str], feed: Command | None = None
    ) -> dict[str, str]:
        """The row count, and sums of the hashes of each column's text and of whole rows."""
        texts = [f'"{column}"::VARCHAR' for column in columns]
        sums = [f'sum(hash({text})) AS "{column}"' for text, column in zip(texts, columns)]
        sums += ['count(*) AS "row count"', f'sum(hash([{", ".join(texts)}])) AS "whole rows"']
        return self.rows(f"SELECT {', '.join(sums)} FROM {relation}", feed)[0]

    def digest_of_csv(self, feed: Command, columns: Sequence[str]) -> dict[str, str]:
        types = ", ".join(f"{quoted(column)}: 'VARCHAR'" for column in columns)
        options = "header = true, auto_detect = false, allow_quoted_nulls = false, escape = '\"'"
        relation = f"read_csv('/dev/stdin', columns = {{{types}}}, {options})"
        return self.digest(relation, columns, feed)


def require_same(what: str, actual: dict[str, str], expected: dict[str, str]) -> None:
    different = [part for part in expected if actual[part] != expected[part]]
    if different:
        counts = f"{actual['row count']} rows against {expected['row count']}"
        raise Failure(f"{what} differs in {', '.join(different)} ({counts})")
