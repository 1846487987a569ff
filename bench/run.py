#!/usr/bin/env python3
"""Times Ingot beside its peers in one run, and fails if any of their results differ."""

import argparse
import csv
import hashlib
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

import serve
import tpc
from commits import AgeingLake, compare_ages
from engines import (
    BENCH,
    Command,
    Cost,
    DuckDB,
    Engine,
    Failure,
    Ingot,
    ParquetPeer,
    measure,
    quoted,
    require_same,
)
from spread import compare_partitions, race_on_spark
from stores import compare_stores
from tables import compare_sizes

TABLES = [
    "bronze.raw_transactions",
    "bronze.raw_customers",
    "silver.quarantine_transactions",
    "silver.transactions",
    "silver.customers",
    "gold.fact_daily_transactions",
    "gold.dim_customer",
    "gold.fact_customer_transactions",
]
LOAD_STAMPS = {"_source_file", "_batch_id", "_ingested_at", "processed_at"}
BANK_REPORTS = BENCH.parent / "pipelines/bank/layers/platinum.yaml"

# For each table: the columns that are compared, and their digest.
Digests = dict[str, tuple[list[str], dict[str, str]]]


@dataclass(frozen=True)
class Result:
    name: str
    cost: Cost
    disk_bytes: int


def report(title: str, results: Sequence[Result]) -> None:
    """Prints a Markdown table, in which each time is also a multiple of the first."""
    print(f"\n### {title}\n\n| | Seconds | Ratio | Peak MB | Disk MB |\n|---|--:|--:|--:|--:|")
    for result in results:
        cost = result.cost
        ratio = cost.seconds / results[0].cost.seconds
        sizes = f"{cost.peak_bytes / 1e6:.0f} | {result.disk_bytes / 1e6:.0f}"
        print(f"| {result.name} | {cost.seconds:.3f} | {ratio:.3f} | {sizes} |", flush=True)


class Bench:
    def __init__(self, options: argparse.Namespace, work: Path) -> None:
        self.options = options
        self.work = work
        self.rows: int = options.rows
        self.duckdb = DuckDB(
            "DuckDB", work / "duckdb", options.duckdb, options.reference, options.cores
        )

    def ingot(self, name: str = "Ingot", *options: str, threads: int = 0) -> Ingot:
        options += ("--threads", str(threads or self.options.cores))
        return Ingot(name, self.work / re.sub(r"\W+", "_", name), self.options.build, options)

    def parquet_peer(self, name: str) -> list[Engine]:
        """The peer, or nothing where it is not installed."""
        module = name.lower()
        peer = ParquetPeer(name, self.work / module, self.options.python, f"lakehouse_{module}.py")
        if peer.installed(module):
            return [peer]
        print(f"{name} is left out: {peer.python} cannot import {module}", file=sys.stderr)
        return []

    def generated(self, program: str, *arguments: str) -> Path:
        """A folder of extracts, which is kept for later runs."""
        # With `=` in its name it would be a partition, whose next day's files raise a question.
        folder: Path = self.options.scratch / "".join([program, *arguments]).replace("=", "_")
        if not folder.exists():
            measure([self.options.build / "bench" / program, *arguments, self.work / "new"])
            (self.work / "new").rename(folder)
        return folder

    def extracts(self, rows: int, day: int = 0) -> Path:
        arguments = [f"--rows={rows}", f"--accounts={min(100_000, max(1, rows // 10))}"]
        arguments += [f"--day={day}", f"--day-rows={min(100_000, rows)}"] if day else []
        arguments += ["--ordered"] if self.options.ordered else []
        return self.generated("generate_extracts", *arguments)

    def timed(self, engine: Engine, step: Callable[[], Cost], name: str = "") -> Result:
        """The median of --repeat tries, each from the state that the engine is in now."""
        before = self.work / "before"
        engine.folder.mkdir(exist_ok=True)
        engine.folder.rename(before)
        costs = []
        for _ in range(self.options.repeat):
            engine.reset(like=before)
            costs.append(step())
        shutil.rmtree(before)
        return Result(name or engine.name, statistics.median_low(costs), engine.disk_bytes())

    def loaded(self, engine: Engine, landing: Path, name: str = "") -> Result:
        return self.timed(engine, lambda: engine.load(landing), name)

    def duckdb_digests(self) -> Digests:
        digests = {}
        for table in TABLES:
            columns = [name for name in self.duckdb.columns(table) if name not in LOAD_STAMPS]
            digests[table] = (columns, self.duckdb.digest(table, columns))
        return digests

    def digests_after(self, landings: Sequence[Path]) -> Digests:
        """Of DuckDB's tables after these loads. They are kept, as a large one takes it minutes."""
        version = subprocess.check_output([self.options.duckdb, "-version"], text=True)
        inputs = [version, self.options.reference.read_text(), TABLES, sorted(LOAD_STAMPS)]
        name = hashlib.sha256(repr(inputs + [path.name for path in landings]).encode()).hexdigest()
        kept = landings[0] / f"{name}.json"
        if not kept.exists():
            self.duckdb.reset()
            for landing in landings:
                self.duckdb.load(landing)
            kept.write_text(json.dumps(self.duckdb_digests()))
        self.duckdb.reset()
        digests: Digests = json.loads(kept.read_text())
        return digests

    def verify(self, engines: Sequence[Engine], digests: Digests) -> None:
        for table, (columns, expected) in digests.items():
            for engine in engines:
                if isinstance(engine, Ingot):
                    query = engine.sql(f"SELECT {', '.join(columns)} FROM {table}")
                    actual = self.duckdb.digest_of_csv(query, columns)
                elif isinstance(engine, ParquetPeer):
                    actual = self.duckdb.digest(engine.relation(table), columns)
                require_same(f"{engine.name}'s {table}", actual, expected)

    def race(self, title: str, engines: Sequence[Engine], landing: Path) -> None:
        report(title, [self.loaded(engine, landing) for engine in [*engines, self.duckdb]])
        self.verify(engines, self.duckdb_digests())


def first_load(bench: Bench, peers: Sequence[Engine] = ()) -> None:
    engines = [bench.ingot(), *peers]
    bench.race(f"First load of {bench.rows:,} rows", engines, bench.extracts(bench.rows))


def cluster(bench: Bench) -> None:
    landing = bench.extracts(bench.rows)
    spread = bench.ingot()
    compare_partitions(spread, landing)
    engines: list[Engine] = [spread]
    for peer in bench.parquet_peer("PySpark"):
        race_on_spark(bench.options.python, bench.options.build, landing, peer.folder)
        engines += [peer, Ingot("Ingot on Spark", peer.folder / "ingot", spread.build, ())]
    bench.verify(engines, bench.digests_after([landing]))


def day(bench: Bench) -> None:
    peers = bench.parquet_peer("Polars")
    first_load(bench, peers)
    bench.race("Then a day", [bench.ingot(), *peers], bench.extracts(bench.rows, day=1))


def threads(bench: Bench) -> None:
    engines = [bench.ingot(f"Ingot, --threads {count}", threads=count) for count in (2, 1)]
    bench.race(f"Threads, {bench.rows:,} rows", engines, bench.extracts(bench.rows))


def scale(bench: Bench) -> None:
    sizes = [bench.rows, 10 * bench.rows]
    lakes = [bench.ingot(f"{rows:,} rows", "--memory", bench.options.memory) for rows in sizes]
    results = [
        bench.loaded(ingot, bench.extracts(rows, day=number), name)
        for rows, ingot in zip(sizes, lakes)
        for number, name in enumerate([ingot.name, "then a day"])
    ]
    report(f"Ten times the rows, with --memory {bench.options.memory}", results)
    for rows, ingot in zip(sizes, lakes):
        landings = [bench.extracts(rows, day=number) for number in range(2)]
        bench.verify([ingot], bench.digests_after(landings))


def bank(bench: Bench) -> None:
    size = f"--transactions={bench.rows}"
    initial = bench.generated("generate_bank", size)
    daily = bench.generated("generate_bank", size, "--day=2025-01-01")
    landing = bench.work / "landing"
    ingot, at_once = bench.ingot(), bench.ingot("at once")

    def run(name: str, arrivals: Path, date: str) -> Result:
        for path in arrivals.glob("*/*.csv"):
            link = landing / path.relative_to(arrivals)
            link.parent.mkdir(parents=True, exist_ok=True)
            if not link.exists():
                link.hardlink_to(path)
        return bench.timed(
            ingot, lambda: ingot.run("bank", landing=landing, processing_date=date), name
        )

    results = [
        run("Initial load", initial, "2024-12-31"),
        run("Daily run", daily, "2025-01-01"),
        run("Nothing new", daily, "2025-01-01"),
    ]
    report(f"The bank, {bench.rows:,} transactions", results)
    at_once.run("bank", landing=landing, processing_date="2025-01-01")
    bench.duckdb.reset()
    for table in re.findall(r"platinum\.\w+(?=:)", BANK_REPORTS.read_text()):
        header = subprocess.check_output(ingot.sql(f"SELECT * FROM {table} LIMIT 0"), text=True)
        actual, expected = (
            bench.duckdb.digest_of_csv(
                lake.sql(f"SELECT * FROM {table}"), header.strip().split(",")
            )
            for lake in (ingot, at_once)
        )
        require_same(f"{table}, day by day and at once,", actual, expected)


def queries(bench: Bench) -> None:
    pieces = re.split(r"^-- name: (.*)\n", (BENCH / "queries.sql").read_text(), flags=re.MULTILINE)
    statements = dict(zip(pieces[1::2], pieces[2::2]))
    setup = statements.pop("setup")
    ingot, duckdb = bench.ingot(), bench.duckdb
    for engine in (ingot, duckdb):
        engine.reset()
        engine.load(bench.extracts(bench.rows))
    measure(ingot.sql(setup))
    measure(duckdb.sql(setup))
    print(f"\n### Queries on {bench.rows:,} rows\n")
    print("| | Ingot, seconds | DuckDB, seconds | Ingot / DuckDB |\n|---|--:|--:|--:|")
    ratios = []
    for name, query in statements.items():
        columns = duckdb.columns(f"({query})")
        actual = duckdb.digest_of_csv(ingot.sql(query), columns)
        require_same(f'query "{name}"', actual, duckdb.digest(f"({query})", columns))
        ours, theirs = (
            statistics.median(measure(command).seconds for _ in range(bench.options.repeat))
            for command in (ingot.sql(query), duckdb.sql(query))
        )
        ratios.append(ours / theirs)
        print(f"| {name} | {ours:.3f} | {theirs:.3f} | {ratios[-1]:.2f} |", flush=True)
    print(f"| Geometric mean | | | {statistics.geometric_mean(ratios):.2f} |")


def tpc_queries(bench: Bench, suite: str, title: str) -> None:
    options = bench.options
    generated = options.scratch / f"{suite}-{options.scale:g}"
    if not generated.exists():
        new = bench.work / "new"
        measure([options.generator, BENCH / "tpc_data.py", suite, str(options.scale), new])
        new.rename(generated)
    ingot = bench.ingot()
    bench.duckdb.reset()
    tpc.load(generated, ingot, bench.duckdb)
    title += f" at scale {options.scale:g}"
    tpc.race(title, generated, ingot, bench.duckdb, options.repeat)
    if options.scale >= 10:
        cramped = bench.ingot("Ingot", "--memory", options.memory)
        title += f", Ingot with --memory {options.memory}"
        tpc.race(title, generated, cramped, bench.duckdb, options.repeat)


def commits(bench: Bench) -> None:
    def lake(name: str, count: int) -> AgeingLake:
        return AgeingLake(bench.ingot(name), bench.work / f"{name}_pipeline", count)

    compare_ages(lake("young", 5), lake("old", bench.options.commits))


def tables(bench: Bench) -> None:
    compare_sizes(bench.ingot, bench.work, [50, 500, 2000])


def stores(bench: Bench) -> None:
    landings = [bench.extracts(bench.rows, day) for day in range(31)]
    digests = bench.digests_after(landings)
    with compare_stores(bench.ingot(), landings, bench.options.repeat) as engines:
        bench.verify(engines, digests)


def python(bench: Bench) -> None:
    ingot = bench.ingot()
    ingot.load(bench.extracts(bench.rows))
    bench.duckdb.reset()

    def run(table: str, result: str) -> Cost:
        settings = [f"--set=python={bench.options.python}", f"--set=table={table}"]
        pipeline = BENCH / "pass_through.yaml"
        return measure(ingot.command("run", pipeline, *settings, "--select", result, "--force"))

    def lines(statement: str) -> list[str]:
        return subprocess.check_output(ingot.sql(statement), text=True).splitlines()

    print("\n### A pass-through on pyarrow, with the scan and Python's start\n")
    print("| | Rows | Seconds | Million rows a second |\n|---|--:|--:|--:|")
    for table in ("silver.transactions", "bronze.raw_transactions"):
        costs = [run(table, "bench.counted") for _ in range(bench.options.repeat)]
        seconds = statistics.median_low(costs).seconds
        rows = int(lines("SELECT * FROM bench.counted")[1])
        print(f"| {table} | {rows:,} | {seconds:.3f} | {rows / seconds / 1e6:.1f} |", flush=True)
        run(table, "bench.stored")
        columns = lines(f"SELECT * FROM {table} LIMIT 0")[0].split(",")
        actual, expected = (
            bench.duckdb.digest_of_csv(ingot.sql(f"SELECT * FROM {name}"), columns)
            for name in ("bench.stored", table)
        )
        require_same(f"{table} after the pass-through", actual, expected)


def trace(bench: Bench) -> None:
    ingot = bench.ingot()
    load = bench.loaded(ingot, bench.extracts(bench.rows), "The load")
    table = "gold.fact_daily_transactions"
    days = ingot.sql(
        f"SELECT transaction_date, total_transactions, total_amount FROM {table} ORDER BY 1"
    )
    rows = subprocess.check_output(days, text=True).splitlines()[1:]
    date, count, total = rows[len(rows) // 2].split(",")
    command = ingot.command(
        "trace", table, "--where", f"transaction_date = '{date}'", "--format", "csv"
    )
    cost = statistics.median_low(measure(command) for _ in range(bench.options.repeat))
    report(f"Tracing one day among {bench.rows:,} rows", [load, Result("The trace", cost, 0)])
    records = list(csv.DictReader(subprocess.check_output(command, text=True).splitlines()))
    traced = (len(records), sum(Decimal(record["amount"]) for record in records))
    if traced != (int(count), Decimal(total)):
        raise Failure(f"{date} has {count} rows and {total}, but its records have {traced}")


def parquet(bench: Bench) -> None:
    ingot, duckdb, table = bench.ingot(), bench.duckdb, "silver.transactions"
    ingot.load(bench.extracts(bench.rows))
    ours, theirs = bench.work / "ingot.parquet", bench.work / "duckdb.parquet"
    export = ingot.command("export", table, ours)
    measure(export)
    duckdb.reset()
    measure(duckdb.sql(f"CREATE TABLE t AS FROM {quoted(ours)}"))

    def written(name: str, command: Command, path: Path) -> Result:
        cost = statistics.median_low(measure(command) for _ in range(bench.options.repeat))
        return Result(name, cost, path.stat().st_size)

    copy = duckdb.sql(f"COPY t TO {quoted(theirs)} (COMPRESSION zstd)")
    results = [written("Ingot", export, ours), written("DuckDB", copy, theirs)]
    report(f"Writing {table} as Parquet with zstd", results)

    pipeline = bench.work / "parquet.yaml"
    stages = f"[read_parquet: {theirs.name}, append]"
    pipeline.write_text(f"pipeline: parquet\ntables:\n  bench.loaded: {{stages: {stages}}}\n")
    load = duckdb.sql(f"CREATE TABLE t AS FROM {quoted(theirs)}")
    ingot.reset()
    duckdb.reset()
    results = [
        bench.timed(ingot, lambda: measure(ingot.command("run", pipeline))),
        bench.timed(duckdb, lambda: measure(load)),
    ]
    report("Loading DuckDB's Parquet file into a table", results)
    columns = [name for name in duckdb.columns("t") if not name.startswith("_source")]
    measure(ingot.command("export", "bench.loaded", ours))
    digests = duckdb.digest(quoted(ours), columns), duckdb.digest("t", columns)
    require_same("The table, out and in and out again,", *digests)


def server(bench: Bench) -> None:
    options, ingot = bench.options, bench.ingot()
    ingot.load(bench.extracts(bench.rows))
    served = serve.Served(ingot, bench.work)
    with served.serving(options.connections) as ours:
        with serve.postgres(bench.work, options.cores) as theirs:
            serve.copy_tables(ours, theirs)
            print(f"\n### Served to pgbench, {bench.rows:,} rows\n")
            serve.race(ours, theirs, options.repeat)
        serve.soak(served, ours, options.connections, options.soak)


BENCHMARKS: dict[str, Callable[[Bench], None]] = {
    "load": first_load,
    "polars": lambda bench: first_load(bench, bench.parquet_peer("Polars")),
    "pyspark": lambda bench: first_load(bench, bench.parquet_peer("PySpark")),
    "day": day,
    "threads": threads,
    "scale": scale,
    "bank": bank,
    "queries": queries,
    "tpch": lambda bench: tpc_queries(bench, "tpch", "TPC-H"),
    "tpcds": lambda bench: tpc_queries(bench, "tpcds", "TPC-DS"),
    "trace": trace,
    "commits": commits,
    "tables": tables,
    "stores": stores,
    "cluster": cluster,
    "python": python,
    "parquet": parquet,
    "serve": server,
}


def absolute(text: str) -> Path:
    return Path(text).resolve()


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    peers = f"{os.environ['PEERS']}/bin/" if "PEERS" in os.environ else ""
    reference = BENCH.parent.parent / "shared/reference/lakehouse.duckdb.sql"
    scratch = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "ingot-bench"
    add = parser.add_argument
    add("names", nargs="*", default=["load"], help=f"all, or some of: {', '.join(BENCHMARKS)}")
    add("--rows", type=int, default=10_000_000, help="transactions in the first load")
    add("--ordered", action="store_true", help="ids in order, not scrambled")
    add("--cores", type=int, default=2, help="the cores that every engine may use")
    add("--memory", default="1G", help="Ingot's limit in `scale`, and from --scale 10")
    add("--scale", type=float, default=1, help="the scale factor of `tpch` and `tpcds`")
    add("--generator", default="python3", help="for their data: a Python with DuckDB 1.0.0")
    add("--commits", type=int, default=5000, help="the age of the old lake in `commits`")
    add("--connections", type=int, default=100, help="those of the soak in `serve`")
    add("--soak", type=int, default=600, help="its seconds")
    add("--repeat", type=int, default=3, help="tries, of which the median is shown")
    add("--build", type=absolute, default=BENCH.parent / "build", help="the build folder")
    add("--scratch", type=absolute, default=scratch, help="for generated extracts and results")
    add("--reference", type=absolute, default=reference, help="the pipeline as a DuckDB script")
    add("--duckdb", default=f"{peers}duckdb", help="DuckDB's command")
    add("--python", default=f"{peers}python3", help="a Python with Polars, PySpark or pyarrow")
    options = parser.parse_args()
    options.names = list(BENCHMARKS) if options.names == ["all"] else options.names
    needs = [
        (set(options.names) <= set(BENCHMARKS), f"the benchmarks are {', '.join(BENCHMARKS)}"),
        (min(options.rows, options.cores, options.repeat) > 0, "counts must be above 0"),
        ((options.build / ".libs/ingot").exists(), f"no build in {options.build}: use --build"),
        (options.reference.exists(), f"{options.reference} is missing: use --reference"),
        (shutil.which(options.duckdb), f"{options.duckdb} is not installed: use --duckdb"),
    ]
    for met, message in needs:
        if not met:
            parser.error(message)
    return options


def main() -> int:
    options = parse_options()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: options.cores])
    options.scratch.mkdir(parents=True, exist_ok=True)
    try:
        for name in options.names:
            with tempfile.TemporaryDirectory(prefix="work-", dir=options.scratch) as work:
                BENCHMARKS[name](Bench(options, Path(work)))
    except Failure as failure:
        print(failure, file=sys.stderr)
        return 1
    print("\nAll results agree.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
